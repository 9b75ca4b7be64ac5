"""The judge's end of the link to the student's code. It only asks, and trusts no answer."""
import sys
import types
from functools import partial
from typing import TYPE_CHECKING, Any, NoReturn

from grader.errors import GraderError
from grader.judge import comparisons
from grader.judge.placeholder import Placeholder, may_be_starred
from grader.judge.proxies import Mirror, ModuleProxy, Proxy, copy_error, is_dunder, make_mirror
from grader.sandbox.guest.messages import Reply, Request, Update
from grader.sandbox.guest.remote.containers import UNHELD, holders
from grader.sandbox.guest.remote.link import Handle, Link, Named
from grader.sandbox.guest.remote.values import IMMUTABLE, SCALARS, form_name, is_plain
from grader.sandbox.guest.tracer import is_describing
from grader.sandbox.host.failure import Failure, StudentError
from grader.sandbox.host.sandbox import GARBLED, TOO_LARGE, Sandbox

if TYPE_CHECKING:
    from grader.judge.student import StudentCode

MAX_RANGE = 10_000_000  # A check that made a list of a longer one would use up the judge's memory.
TOO_DEEP = "Your code returned data that is nested far more deeply than any right answer."
# A student who raised these would skip a test, or end the run.
NOT_SHARED = ("unittest", "bdb", "doctest", "pytest")
UNNAMED_TYPES = {kind.__name__: kind for kind in vars(types).values() if isinstance(kind, type)}


class JudgeLink(Link):
    def __init__(self, student: "StudentCode", sandbox: Sandbox) -> None:
        super().__init__(step=-1)
        self.student, self.sandbox = student, sandbox
        self.failures: dict[Handle, Failure] = {}  # For each exception that the sandbox raised.
        self.has_starred = False  # Whether a check has used `import *`.
        self._mirrors: dict[Handle, Mirror] = {}
        self._released: list[int] = []
        self._is_reading = False

    def load(self, module: str) -> Any:
        return self.quietly("importlib:import_module", module)

    def request(self, operation: str, *operands: Any) -> Any:
        if isinstance(self.student.error, StudentError) and self.student.error.failure.stopped:
            raise self.student.error  # One hang is enough for a check.
        if operation == "get" and operands[1] == "__all__" and isinstance(operands[0], ModuleProxy):
            return self._starred(operands[0])
        if operation == "get" and operands[1] == "difference" and _is_asked_by_unittest():
            return partial(comparisons.operate, self, operands[0], "difference")
        try:
            request = Request(operation, self.write(operands), self.update())
        except RecursionError:
            self.cannot_cross("data that is nested too deeply")
        step = self.student.transcript.add(request)
        reply = self._exchange(request)
        value, = self.read([reply.value], reply.update)
        self.student.note_answer(request)
        if reply.raised:
            if not isinstance(value, BaseException):
                self.stop(GARBLED)
            self.failures[self.handles[id(value)]] = Failure.of(reply.raised)
            raise value
        step.result, step.result_id = reply.value, id(value)
        return value

    def quietly(self, function: str, *args: Any) -> Any:
        """Call "module:name" in the sandbox, and keep that out of what the student is shown."""
        with self.student.transcript.paused():
            return self.request("call", Named(function), (), *args)

    def special(self, target: Any, name: str, *args: Any) -> Any:
        if self.student.traces and is_describing(sys._getframe(2)):
            return ""
        if name in comparisons.BINARY and isinstance(target, Proxy) and len(args) == 1:
            return comparisons.operate(self, target, name, *args)
        return self.request("special", target, name, *args)

    def update(self) -> Update:
        if self._is_reading:
            return Update([], [], "", "")
        released, self._released = self._released + self.containers.release(), []
        update = super().update()
        update.released = released
        return update

    def read(self, values: list[Any], update: Update) -> list[Any]:
        outer, self._is_reading = self._is_reading, True
        try:
            return super().read(values, update)
        except (StudentError, GraderError):
            raise
        except RecursionError:
            self.stop(TOO_DEEP)
        except Exception:
            self.stop(GARBLED)
        finally:
            self._is_reading = outer

    def cannot_cross(self, what: str) -> NoReturn:
        self.student.refuse(f"passes {what} to the student's code")

    def stop(self, cause: str) -> NoReturn:
        self.sandbox.close()
        self.student.fail(StudentError(Failure(stopped=cause)))

    def release_proxies(self) -> None:
        """Let the sandbox drop each object that no check holds any more."""
        self.failures.clear()
        unheld = [handle for handle in self.objects
                  if isinstance(handle, int) and holders(self.objects, handle) == UNHELD]
        self.forget(unheld)
        self._released += unheld

    def _exchange(self, request: Request) -> Reply:
        student, limit = self.student, self.student.limit()
        if student.fault or not self.sandbox.is_open:
            raise student.fault or StudentError(Failure(stopped=GARBLED))
        try:
            reply = self.sandbox.exchange(request, limit)
        except (StudentError, GraderError) as error:
            student.fail(error)
        student.transcript.note_printed(reply.update.printed)
        if limit.violation:
            student.note(StudentError(Failure.of(reply.raised, limit)))
        if reply.update.printed:
            sys.stdout.write(reply.update.printed)
        if reply.update.errors:
            sys.stderr.write(reply.update.errors)
        return reply

    def _starred(self, module: Any) -> list[str]:
        self.has_starred = True
        frame = self.student.checks.running_frame()
        interface = str(self.student.rubric.interface)
        names = self.quietly("grader.sandbox.guest.interface:public_names", module)
        return [name for name in names if not is_dunder(name) and (
            may_be_starred(name, frame.f_globals if frame else {}) or f"'{name}(" in interface)]

    def _encode_object(self, value: Any) -> list[Any]:
        """Nothing of the check's crosses but plain data, and the names of its types."""
        if type(value) is Placeholder:
            value()  # It stands for a broken module, and says so.
        if type(value) is not type or not is_plain(value) or value is type(None):
            self.cannot_cross(f"a {type(value).__name__} of its own")
        name = f"builtins.{value.__name__}" if value in SCALARS else str(form_name(value))
        return ["same", name.replace(".", ":")]

    def _decode_data(self, name: str, number: int, parts: list[Any]) -> Any:
        value = super()._decode_data(name, number, parts)
        if type(value) is range and value[MAX_RANGE:]:
            self.stop(TOO_LARGE)
        return value

    def _decode_object(self, word: str, handle: Handle, *body: Any) -> Any:
        if word == "same":
            return self.objects[handle]
        if word == "class":
            return self._decode_class(handle, *body)
        described, content = body
        kind = self._decode(*described)
        if word == "error":
            return self.register(handle, copy_error(kind, *self._decode_all(content)))
        mirror: Any = self._mirrors[described[1]]
        self.student.note_object(mirror)
        base: Any = next((base for base in IMMUTABLE if issubclass(mirror, base)), None)
        value = self._decode_all([content])
        if base or type(self.objects.get(handle)) is not mirror:
            self.forget([handle])
            self.register(handle, base.__new__(mirror, *value) if base else object.__new__(mirror))
        return self.objects[handle]

    def _decode_class(self, handle: Handle, module: str, qualname: str, described_bases: list[Any],
                      names: list[str]) -> Any:
        bases = [base if isinstance(base, type) and issubclass(base, BaseException)
                 else self._mirrors[described[1]]
                 for base, described in zip(self._decode_all(described_bases), described_bases)]
        if handle not in self._mirrors:
            library = _class_named(module, qualname)
            mirror = self._mirrors[handle] = make_mirror(self, module, qualname, bases, names,
                                                         library)
            self.register(handle, mirror)
            if library and self._is_shared(module, library):
                self.objects[handle] = library
        return self.objects[handle]

    def _is_shared(self, module: str, kind: type) -> bool:
        """Say whether the judge's own class may stand for the sandbox's class of the same name."""
        if not issubclass(kind, BaseException):
            return kind is object or is_plain(kind)
        top = module.partition(".")[0]
        return kind is not KeyboardInterrupt and top not in NOT_SHARED and (
            top in sys.stdlib_module_names or top in self.student.checks.libraries)


def _class_named(module: str, name: str) -> type | None:
    """Look only in modules that are loaded already, and run none of their code."""
    home = sys.modules.get(module)
    found = vars(home).get(name) if type(home) is types.ModuleType else None
    if found is None and module == "builtins":
        found = UNNAMED_TYPES.get(name)
    return found if isinstance(found, type) and not isinstance(found, Mirror) else None


def _is_asked_by_unittest() -> bool:
    """assertSetEqual would show the expected set to the student's own `difference`."""
    return sys._getframe(3).f_globals.get("__name__") == "unittest.case"
