"""The judge's end of the link to the student's code. It only asks, and trusts no answer."""
import sys
import types
from functools import partial
from typing import Any, NoReturn

from grader.errors import GraderError
from grader.link import comparisons
from grader.link.caller import Caller
from grader.link.containers import UNHELD, holders
from grader.link.ends import Handle, Link, Named
from grader.link.placeholder import Placeholder
from grader.link.proxies import Mirror, ModuleProxy, Proxy, copy_error, make_mirror
from grader.link.values import IMMUTABLE, SCALARS, form_name, is_plain
from grader.sandbox.guest.messages import Reply, Request, Update
from grader.sandbox.guest.tracer import is_describing
from grader.sandbox.host.failure import Failure, StudentError
from grader.sandbox.host.sandbox import GARBLED, TOO_LARGE, Sandbox

MAX_RANGE = 10_000_000  # A check that made a list of a longer one would use up the judge's memory.
TOO_DEEP = "Your code returned data that is nested far more deeply than any right answer."
# A student who raised these would skip a test, or end the run.
NOT_SHARED = ("unittest", "bdb", "doctest", "pytest")
UNNAMED_TYPES = {kind.__name__: kind for kind in vars(types).values() if isinstance(kind, type)}


class JudgeLink(Link):
    def __init__(self, caller: Caller, sandbox: Sandbox) -> None:
        super().__init__(step=-1)
        self.caller, self.sandbox = caller, sandbox
        self.failures: dict[Handle, Failure] = {}  # For each exception that the sandbox raised.
        self._mirrors: dict[Handle, Mirror] = {}
        self._released: list[int] = []
        self._is_reading = False

    def load(self, module: str) -> Any:
        return self.quietly("importlib:import_module", module)

    def request(self, operation: str, *operands: Any) -> Any:
        if isinstance(self.caller.error, StudentError) and self.caller.error.failure.stopped:
            raise self.caller.error  # One hang is enough for a check.
        if operation == "get" and operands[1] == "__all__" and isinstance(operands[0], ModuleProxy):
            return self.caller.starred(operands[0])
        if operation == "get" and operands[1] == "difference" and _is_asked_by_unittest():
            return partial(comparisons.operate, self, operands[0], "difference")
        try:
            request = Request(operation, self.write(operands), self.update())
        except RecursionError:
            self.cannot_cross("data that is nested too deeply")
        step = self.caller.transcript.add(request)
        reply = self._exchange(request)
        value, = self.read([reply.value], reply.update)
        self.caller.note_answer(request)
        if reply.raised:
            if not isinstance(value, BaseException):
                self.stop(GARBLED)
            self.failures[self.handles[id(value)]] = Failure.of(reply.raised)
            raise value
        step.result, step.result_id = reply.value, id(value)
        return value

    def quietly(self, function: str, *args: Any) -> Any:
        """Call "module:name" in the sandbox, and keep that out of what the student is shown."""
        with self.caller.transcript.paused():
            return self.request("call", Named(function), (), *args)

    def special(self, target: Any, name: str, *args: Any) -> Any:
        if self.caller.traces and is_describing(sys._getframe(2)):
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
        self.caller.refuse(f"passes {what} to the student's code")

    def stop(self, cause: str) -> NoReturn:
        self.sandbox.close()
        self.caller.fail(StudentError(Failure(stopped=cause)))

    def release_proxies(self) -> None:
        """Let the sandbox drop each object that no check holds any more."""
        self.failures.clear()
        unheld = [handle for handle in self.objects
                  if isinstance(handle, int) and holders(self.objects, handle) == UNHELD]
        self.forget(unheld)
        self._released += unheld

    def _exchange(self, request: Request) -> Reply:
        caller, limit = self.caller, self.caller.limit()
        if caller.fault or not self.sandbox.is_open:
            raise caller.fault or StudentError(Failure(stopped=GARBLED))
        try:
            reply = self.sandbox.exchange(request, limit)
        except (StudentError, GraderError) as error:
            caller.fail(error)
        caller.transcript.note_printed(reply.update.printed)
        if limit.violation:
            caller.note(StudentError(Failure.of(reply.raised, limit)))
        if reply.update.printed:
            sys.stdout.write(reply.update.printed)
        if reply.update.errors:
            sys.stderr.write(reply.update.errors)
        return reply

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
        self.caller.note_object(mirror)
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
            top in sys.stdlib_module_names or top in self.caller.libraries)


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
