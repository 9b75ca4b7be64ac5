"""The judge's end of the link to the student's code. It trusts nothing that comes over it."""
import os
import sys
import threading
from pathlib import PurePath
from types import CodeType, FrameType, ModuleType
from typing import TYPE_CHECKING, Any, NoReturn

from grader.errors import GraderError
from grader.judge import comparisons, handed_over
from grader.judge.part_checks import asker
from grader.judge.placeholder import may_be_starred
from grader.judge.surroundings import Surroundings
from grader.sandbox.guest.messages import Raised, Reply, Request, Update
from grader.sandbox.guest.remote.link import Handle, Link, Named
from grader.sandbox.guest.remote.proxies import Mirror, ModuleProxy, Proxy, is_dunder
from grader.sandbox.host.failure import Failure, StudentError
from grader.sandbox.host.sandbox import GARBLED, TOO_LARGE, Sandbox

if TYPE_CHECKING:
    from grader.judge.student import StudentCode

MAX_RANGE = 10_000_000  # A check that made a list of a longer one would use up the judge's memory.
TOO_DEEP = "Your code returned data that is nested far more deeply than any right answer."
# A student who raised these would skip a test, or end the run.
NOT_SHARED = ("unittest", "bdb", "doctest")
NOT_COPIED = ("__module__", "__qualname__", "__classcell__", "__classdictcell__", "__orig_bases__")


class JudgeLink(Link):
    def __init__(self, student: "StudentCode", sandbox: Sandbox) -> None:
        super().__init__(step=-1)
        self.student, self.sandbox = student, sandbox
        self.surroundings = Surroundings(self)
        self.failures: dict[Handle, Failure] = {}  # For each exception that the sandbox raised.
        self.labels: dict[Handle, str] = {}  # The attribute under which each object was read.
        self.misses = 0  # How often a check has asked for a name that the student's code lacks.
        self.has_starred = False  # Whether a check has used `import *`.
        self._module_files: dict[int, str] = {}  # By the id of a module's proxy.
        self._released: list[int] = []
        self._limit = student.limit("")  # Of the request under way, with all its callbacks.
        self._depth = 0
        self._has_served = False  # Whether the request under way has called back.
        self._is_new_request = True  # Rather than an answer to one of the sandbox's.
        self._turn = threading.RLock()  # A check may use threads.

    def load(self, name: str, reload: bool) -> Any:
        """Import one of the student's modules. To import it a second time is to start it anew."""
        stem = os.path.join(self.student.folder, *name.split("."))
        file = f"{stem}{os.sep}__init__.py" if os.path.isdir(stem) else f"{stem}.py"
        module = self.request("call", Named("grader.sandbox.guest.interface:fetch"), (), name,
                              reload, file in self._module_files.values())
        self._module_files[id(module)] = file
        return module

    def request(self, operation: str, *operands: Any) -> Any:
        if not self.sandbox.is_open and operation in ("set", "delete"):
            return None  # A patch is being undone, and that must go on to our own side's.
        if isinstance(self.student.error, StudentError) and self.student.error.failure.stopped \
                and operation not in ("set", "delete"):
            raise self.student.error  # One hang is enough for a check.
        if operation == "get" and operands[1] == "__all__" and isinstance(operands[0], ModuleProxy):
            return self._starred(operands[0])
        if operation == "get" and operands[1] == "difference":
            comparisons.refuse_in_unittest(self, operands[0])
        with self._turn:
            if not self._depth:
                self.surroundings.send_changes()
                self._has_served = False
            self._depth += 1
            try:
                return self._request(operation, operands)
            finally:
                self._depth -= 1

    def quietly(self, function: str, *args: Any) -> Any:
        """Call "module:name" in the sandbox, and keep that out of what the student is shown."""
        with self._turn, self.student.transcript.paused():
            return self._request("call", (Named(function), (), *args))

    def special(self, target: Any, name: str, *args: Any) -> Any:
        if name in comparisons.GUARDED and isinstance(target, Proxy) and len(args) == 1:
            return comparisons.compare(self, target, name, *args)
        return self.request("special", target, name, *args)

    def exchange(self, message: Request | Reply) -> Request | Reply:
        if self.student.fault or not self.sandbox.is_open:
            raise self.student.fault or StudentError(Failure(stopped=GARBLED))
        try:
            with self.surroundings.patches_lifted():
                answer = self.sandbox.exchange(message, self._limit)
        except (StudentError, GraderError) as error:
            self.student.fail(error)
        if self._limit.violation and isinstance(answer, Reply):
            stop = StudentError(Failure.of(answer.raised, self._limit.violation))
            self.student.note(stop)
            if self._has_served:  # It may have been stopped in the middle of a message.
                self.sandbox.close()
                raise stop
        self.student.transcript.note_printed(answer.update.printed)
        if answer.update.printed:
            sys.stdout.write(answer.update.printed)
        if answer.update.errors:
            sys.stderr.write(answer.update.errors)
        return answer

    def update(self) -> Update:
        update = super().update()
        is_outermost = self._depth <= 1 and self._is_new_request
        if is_outermost and (self._released or self.containers.entries):
            update.released, self._released = self._released + self.containers.release(), []
        return update

    def read(self, values: list[Any], update: Update) -> list[Any]:
        update.released = []  # Only we decide what is kept.
        try:
            return super().read(values, update)
        except (StudentError, GraderError):
            raise
        except RecursionError:
            self.stop(TOO_DEEP)
        except Exception:
            self.stop(GARBLED)

    def perform(self, request: Request, operands: list[Any]) -> Any:
        return handed_over.perform(self, request, operands)

    def describe(self, error: BaseException) -> Raised:
        if isinstance(error, (KeyboardInterrupt, StudentError, GraderError)):
            self.sandbox.close()  # It waits for an answer that will not come.
            raise error
        return Raised(text=type(error).__name__)

    def is_shared_class(self, kind: type) -> bool:
        if not issubclass(kind, BaseException):
            return kind is object
        library = kind.__module__.partition(".")[0]
        return kind is not KeyboardInterrupt and library not in NOT_SHARED and (
            library in sys.stdlib_module_names or library in self.student.checks.libraries)

    def find(self, handle: Handle) -> Any:
        found = self.objects[handle]
        if isinstance(found, type) and not handed_over.may_use_class(self, found):
            raise LookupError("It was only described, as the class of something handed over.")
        return found

    def make_subclass(self, mirror: Mirror, namespace: dict[str, Any]) -> None:
        bases = tuple(base for base in mirror.__bases__ if base.__module__ != "abc")
        if not all(isinstance(base, Mirror) or base is object for base in bases):
            self.cannot_cross("a class that extends both the student's and one of the check's")
        handle = self.new_handle(mirror)
        self.request("subclass", handle, mirror.__name__, bases,
                     tuple(item for item in namespace.items() if item[0] not in NOT_COPIED))
        self.mirrors[handle] = self.register(handle, mirror)

    def local_attribute(self, proxy: Proxy, name: str) -> Any:
        if name == "__spec__":
            return None
        if name == "__file__" and id(proxy) in self._module_files:
            return self._module_files[id(proxy)]
        return super().local_attribute(proxy, name)

    def cannot_cross(self, what: str) -> NoReturn:
        if self._is_new_request:
            self.student.refuse(f"This passes {what}, which cannot cross to the student's code.")
        super().cannot_cross(what)

    def stop(self, cause: str) -> NoReturn:
        self.sandbox.close()
        self.student.fail(StudentError(Failure(stopped=cause)))

    def release_proxies(self) -> None:
        """Let the sandbox drop each object that no check holds any more."""
        self.failures.clear()
        for handle in self.unheld():
            self.forget([handle])
            self.labels.pop(handle, None)
            self._released.append(handle)

    def serve(self, request: Request) -> Reply:
        outer, self._is_new_request, self._has_served = self._is_new_request, False, True
        try:
            return super().serve(request)
        finally:
            self._is_new_request = outer

    def _request(self, operation: str, operands: tuple[Any, ...]) -> Any:
        outer = self._is_new_request, self._limit
        self._is_new_request = True
        self._limit = self.student.limit(self._name_in(operation, operands))
        try:
            try:
                request = Request(operation, self.write(operands), self.update())
            except RecursionError:
                self.cannot_cross("data that is nested too deeply")
            step = self.student.transcript.add(request)
            reply = self.converse(request)
        finally:
            self._is_new_request, self._limit = outer
        value, = self.read([reply.value], reply.update)
        if reply.raised:
            if not isinstance(value, BaseException):
                self.stop(GARBLED)
            self.failures[self.handles[id(value)]] = Failure.of(reply.raised)
            if isinstance(value, (AttributeError, ImportError)) and "__path__" not in str(value):
                self.misses += asker().f_code.co_filename.startswith(self.student.checks.prefix)
            raise value
        step.result, step.result_id = reply.value, id(value)
        if operation == "get":
            return self._note_attribute(operands[1], value)
        return value

    def _name_in(self, operation: str, operands: tuple[Any, ...]) -> str:
        if operation != "call":
            return operands[1] if operation == "call method" else ""
        handle = operands[0].handle if type(operands[0]) is Named else self.handles.get(
            id(operands[0]), "")
        return self.labels.get(handle, str(handle))

    def _note_attribute(self, name: str, value: Any) -> Any:
        if id(value) in self.handles:
            self.labels[self.handles[id(value)]] = name
        if name == "co_filename" and not os.path.abspath(value).startswith(self.student.folder):
            return "<unknown>"  # inspect would read that file.
        return value

    def _starred(self, module: Any) -> list[str]:
        self.has_starred = True
        frame = self.student.checks.running_frame()
        interface = str(self.student.checks.rubric.interface)
        names = self.quietly("grader.sandbox.guest.interface:public_names", module)
        return [name for name in names if not is_dunder(name) and (
            may_be_starred(name, frame.f_globals if frame else {}) or f"'{name}(" in interface)]

    def _encode(self, value: Any) -> Any:
        kind = type(value)
        if kind is ModuleType and value.__name__.partition(".")[0] in sys.stdlib_module_names:
            return ["same", f"{value.__name__}:"]  # The sandbox has its own.
        if issubclass(kind, (ModuleType, FrameType, CodeType)):
            self.cannot_cross(f"a {kind.__name__}")
        if kind is str or issubclass(kind, PurePath):
            value = self.surroundings.in_sandbox(value)
        return super()._encode(value)

    def _decode_data(self, name: str, number: int, parts: list[Any]) -> Any:
        value = super()._decode_data(name, number, parts)
        if type(value) is range and value[MAX_RANGE:]:
            self.stop(TOO_LARGE)
        return value
