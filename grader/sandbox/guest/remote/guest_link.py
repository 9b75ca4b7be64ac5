"""The sandbox's end of the link to the checks."""
import operator
import os
import sys
import threading
import types
from collections.abc import Callable
from importlib import import_module
from traceback import walk_stack
from typing import Any

from grader.sandbox.guest import failure, seeding
from grader.sandbox.guest.console import Console
from grader.sandbox.guest.messages import Raised, Reply, Request, Update
from grader.sandbox.guest.remote import operations
from grader.sandbox.guest.remote.link import Handle, Link
from grader.sandbox.guest.remote.proxies import Mirror

MAX_CALLERS = 3


class Unrelated:
    """No honest comparison says yes to one of these."""

    def __init__(self) -> None:
        self.unrelated = object()


class GuestLink(Link):
    def __init__(self, folder: str, console: Console,
                 exchange: Callable[[Request | Reply], Request | Reply],
                 observers: dict[str, Any]) -> None:
        super().__init__(step=1)
        self._observers = observers  # By handle.
        self._folder, self._console, self._exchange = folder + os.sep, console, exchange
        self._turn = threading.RLock()  # The student's threads may all call a check's function.
        self._fetching = (0, "")  # The id and the name of what was last read from a module.
        self.operations = operations.OPERATIONS | {
            "get": self._get, "finish": _finish, "subclass": self._subclass,
            "call method": operations.call_method,
            "members": lambda kind: tuple(vars(kind)),
            "member": lambda kind, name: vars(kind)[name],
            "compare": _compare, "accepts anything": _accepts_anything}

    def request(self, operation: str, *operands: Any) -> Any:
        if operation == "call" and isinstance(operands[0], Mirror) and operands[0].__library__:
            return operations.call(operands[0].__library__, *operands[1:])  # As in type(file)().
        with self._turn:
            return super().request(operation, *operands)

    def exchange(self, message: Request | Reply) -> Request | Reply:
        if isinstance(message, Request):
            codes = (frame.f_code for frame, _ in walk_stack(sys._getframe()))
            message.callers = [(code.co_filename.removeprefix(self._folder), code.co_name)
                               for code in codes
                               if code.co_filename.startswith(self._folder)][:MAX_CALLERS]
        return self._exchange(message)

    def update(self) -> Update:
        update = super().update()
        update.printed, update.errors = self._console.take()
        return update

    def describe(self, error: BaseException) -> Raised:
        return failure.describe(error, self._folder.removesuffix(os.sep))

    def is_shared_class(self, kind: type) -> bool:
        return True

    def new_handle(self, value: Any) -> Handle:
        """Prefer a name, by which the same proxy still works after the module is imported anew."""
        name = self._fetching[1] if self._fetching[0] == id(value) else ""
        if type(value) is types.ModuleType:
            name = f"{value.__name__}:"
        elif isinstance(value, type) or type(value) is types.FunctionType:
            module, own_name = str(value.__module__), value.__qualname__
            if getattr(sys.modules.get(module), "__dict__", {}).get(own_name) is value:
                name = f"{module}:{own_name}"
        return name if name and name not in self.objects else super().new_handle(value)

    def find(self, handle: Handle) -> Any:
        if handle in self.objects or isinstance(handle, int):
            return self.objects[handle]
        if handle in self._observers:
            return self._observers[handle]
        module, _, name = handle.partition(":")
        if module not in sys.modules:
            # To the check it was imported long ago, so a demo in it must not print or draw now.
            with seeding.undisturbed():
                import_module(module)
            self._console.take()
        return getattr(import_module(module), name) if name else import_module(module)

    def forget_names(self) -> None:
        """Drop what came from modules that are no longer loaded."""
        self.forget([handle for handle in self.objects if isinstance(handle, str)
                     and handle.partition(":")[0] not in sys.modules])

    def _get(self, target: Any, name: str) -> Any:
        value = operations.get(target, name)
        if type(target) is types.ModuleType:
            self._fetching = id(value), f"{target.__name__}:{name}"
        return value

    def _subclass(self, handle: int, name: str, bases: tuple[type, ...],
                  members: tuple[tuple[str, Any], ...]) -> None:
        self.register(handle, types.new_class(name, bases, exec_body=lambda namespace:
                                              namespace.update(members)))


def _finish(coroutine: Any) -> Any:
    import asyncio

    return asyncio.run(coroutine)


def _compare(left: Any, name: str, right: Any) -> bool:
    return bool(getattr(operator, name)(left, right))


def _accepts_anything(target: Any, name: str) -> bool:
    """Say whether a comparison, or a subtraction, gives its wanted answer whatever it is given."""
    try:
        answer = operations.special(target, name, Unrelated())
        if name.endswith("sub__"):
            return hasattr(answer, "__abs__")
        return answer is not NotImplemented and bool(answer) != (name == "__ne__")
    except Exception:
        return False
