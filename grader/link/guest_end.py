"""The sandbox's end of the link. It answers the judge, and can ask nothing of it."""
import sys
from contextlib import suppress
from importlib import import_module
from types import FunctionType, ModuleType
from typing import Any

from grader.link.ends import Handle, Link
from grader.link.operations import OPERATIONS, plain_value
from grader.link.values import ERROR_FIELDS, IMMUTABLE
from grader.sandbox.guest import failure, seeding
from grader.sandbox.guest.console import Console
from grader.sandbox.guest.messages import Reply, Request, Update


class GuestLink(Link):
    def __init__(self, folder: str, console: Console, observers: dict[str, Any]) -> None:
        super().__init__(step=1)
        self._folder, self._console, self._observers = folder, console, observers
        self._operations = OPERATIONS | {"get": self._get}
        self._fetching = (0, "")  # The id and the name of what was last read from a module.
        self._unsent: list[Handle] = []  # Given out for the reply that is being written.

    def serve(self, request: Request) -> Reply:
        self._unsent = []
        try:
            operands = self.read(request.operands, request.update)
            self.forget(request.update.released)
            return Reply(self.write([self._operations[request.operation](*operands)])[0],
                         self.update())
        except BaseException as error:
            raised = failure.describe(error, self._folder)
            self.forget(self._unsent)
            try:
                written = self.write([error])
            except Exception:  # Something in it cannot cross, so only its text does.
                self.forget(self._unsent)
                written = self.write([RuntimeError(raised.text)])
            return Reply(written[0], self.update(), raised)

    def update(self) -> Update:
        update = super().update()
        update.printed, update.errors = self._console.take()
        return update

    def forget_names(self) -> None:
        """Drop what came from modules that are no longer loaded."""
        self.forget([handle for handle in self.objects if isinstance(handle, str)
                     and handle.partition(":")[0] not in sys.modules])

    def _get(self, target: Any, name: str) -> Any:
        value = getattr(target, name)
        if type(target) is ModuleType:
            self._fetching = id(value), f"{target.__name__}:{name}"
        return value

    def _new_handle(self, value: Any) -> Handle:
        """Prefer a name, by which the same proxy still works after the module is imported anew."""
        name = self._fetching[1] if self._fetching[0] == id(value) else ""
        if type(value) is ModuleType:
            name = f"{value.__name__}:"
        elif isinstance(value, type) or type(value) is FunctionType:
            module, own_name = str(value.__module__), value.__qualname__
            if getattr(sys.modules.get(module), "__dict__", {}).get(own_name) is value:
                name = f"{module}:{own_name}"
        self._unsent.append(name if name and name not in self.objects else next(self._numbers))
        return self._unsent[-1]

    def _encode_object(self, value: Any) -> list[Any]:
        kind, handle = type(value), self._new_handle(value)
        if issubclass(kind, type):
            bases = [self._encode(base) for base in value.__bases__ if base is not object]
            self.register(handle, value)
            names = [name for name, member in vars(value).items()
                     if isinstance(name, str) and member is not None]
            return ["class", handle, str(value.__module__), value.__qualname__, bases, names]
        if issubclass(kind, BaseException):
            described = [self._encode(kind), self._encode_all(_parts_of(value))]
            self.register(handle, value)
            return ["error", handle, *described]
        self.register(handle, value)
        return ["object", handle, self._encode(kind),
                self._encode(plain_value(value)) if issubclass(kind, IMMUTABLE) else None]

    def _decode_object(self, word: str, handle: Handle, *body: Any) -> Any:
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
        return getattr(sys.modules[module], name) if name else sys.modules[module]


def _parts_of(error: BaseException) -> list[Any]:
    text = ""
    with suppress(Exception):  # It may be the student's own class, with a broken __str__.
        text = str.__str__(str(error))
    fields = {name: value for name in ERROR_FIELDS
              if isinstance(error, (OSError, ImportError, NameError, AttributeError))
              and isinstance(value := getattr(error, name, None), str)}
    return [text, tuple(error.args), tuple((fields | vars(error)).items()), error.__cause__]
