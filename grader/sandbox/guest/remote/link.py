"""One end of a link: turns values into messages and back, and answers the other end's requests.

Plain data is copied. Any other object stays where it is, and the other end gets a proxy for it.
In a message, a value is either a scalar or a list that starts with a word: a key of FORMS, or
"object", "class", "error", "coroutine", "same" (sent before) or "cycle".
"""
import sys
import types
from collections.abc import Callable, Iterable, Mapping
from itertools import count
from typing import Any, NamedTuple, NoReturn

from grader.sandbox.guest.messages import Raised, Reply, Request, Update
from grader.sandbox.guest.remote.containers import UNHELD, Containers, holders
from grader.sandbox.guest.remote.errors import build_error, split_error
from grader.sandbox.guest.remote.operations import OPERATIONS, plain_value
from grader.sandbox.guest.remote.proxies import IMMUTABLE, Mirror, Proxy, make_mirror
from grader.sandbox.guest.remote.values import FORMS, SCALARS, form_name, is_plain, type_named

Handle = int | str  # A number, or "module:name" for what can be found again by its name.
UNNAMED_TYPES = {kind.__name__: kind for kind in vars(types).values() if isinstance(kind, type)}


class Named(NamedTuple):
    """Names something at the other end that has not been fetched."""

    handle: str


class Link:
    def __init__(self, step: int) -> None:
        """One end counts its handles up, and the other down."""
        self.objects: dict[Handle, Any] = {}  # Our own, and the proxies for theirs.
        self.handles: dict[int, Handle] = {}  # By id.
        self.containers = Containers()
        self.operations: Mapping[str, Callable[..., Any]] = OPERATIONS
        self.mirrors: dict[Handle, Mirror] = {}
        self._step, self._numbers = step, count(step, step)
        self._unsent: list[Handle] = []  # Given out for the message that is being written.
        self._open: dict[int, Any] = {}  # By number: the containers being written or read.

    def request(self, operation: str, *operands: Any) -> Any:
        """Have the other end do something. It may ask things of us in the meantime."""
        return self.outcome(self.converse(Request(operation, self.write(operands), self.update())))

    def converse(self, request: Request) -> Reply:
        message = self.exchange(request)
        while isinstance(message, Request):
            message = self.exchange(self.serve(message))
        return message

    def outcome(self, reply: Reply) -> Any:
        value, = self.read([reply.value], reply.update)
        if reply.raised:
            raise value
        return value

    def serve(self, request: Request) -> Reply:
        operands = self.read(request.operands, request.update)
        try:
            return Reply(self.write([self.perform(request, operands)])[0], self.update())
        except BaseException as error:
            raised = self.describe(error)
            try:
                written = self.write([error])
            except Exception:  # Something in it cannot cross, so only its text does.
                written = self.write([RuntimeError(raised.text)])
            return Reply(written[0], self.update(), raised)

    def perform(self, request: Request, operands: list[Any]) -> Any:
        return self.operations[request.operation](*operands)

    def special(self, target: Any, name: str, *args: Any) -> Any:
        return self.request("special", target, name, *args)

    def update(self) -> Update:
        changed = self.containers.changed()
        return Update(changed and self.write(changed), [], "", "")

    def write(self, values: Iterable[Any]) -> list[Any]:
        outer, self._unsent, self._open = (self._unsent, self._open), [], {}
        try:
            return [self._encode(value) for value in values]
        except BaseException:
            self.forget(self._unsent)
            raise
        finally:
            self._unsent, self._open = outer

    def read(self, values: list[Any], update: Update) -> list[Any]:
        outer, self._open = self._open, {}
        try:
            decoded = self._decode_all(values)
            if update.changed:
                self._decode_all(update.changed)
        finally:
            self._open = outer
        if update.released:
            self.forget(update.released)
        return decoded

    def register(self, handle: Handle, value: Any) -> Any:
        self.objects[handle], self.handles[id(value)] = value, handle
        return value

    def forget(self, handles: Iterable[Handle]) -> None:
        for handle in handles:
            if handle in self.objects:
                self.handles.pop(id(self.objects.pop(handle)), None)
            elif isinstance(handle, int):
                self.containers.forget(handle)

    def unheld(self) -> list[int]:
        """Return the handles of the other end's objects that only this link still holds."""
        return [handle for handle in self.objects if isinstance(handle, int)
                and handle * self._step < 0 and holders(self.objects, handle) == UNHELD]

    def make_subclass(self, mirror: Mirror, namespace: dict[str, Any]) -> None:
        self.cannot_cross("a subclass")

    def local_attribute(self, proxy: Proxy, name: str) -> Any:
        return object.__getattribute__(proxy, name)

    def cannot_cross(self, what: str) -> NoReturn:
        raise TypeError(f"{what} cannot cross between the checks and your code")

    def exchange(self, message: Request | Reply) -> Request | Reply:
        raise NotImplementedError

    def describe(self, error: BaseException) -> Raised:
        raise NotImplementedError

    def is_shared_class(self, kind: type) -> bool:
        """Say whether this end's own class may stand for the other's class of the same name."""
        raise NotImplementedError

    def new_handle(self, value: Any) -> Handle:
        return next(self._numbers)

    def find(self, handle: Handle) -> Any:
        return self.objects[handle]

    def _encode(self, value: Any) -> Any:
        kind: Any = type(value)
        if kind in SCALARS:
            return value
        if kind is Named:
            return ["same", value.handle]
        if name := form_name(kind):
            return self._encode_data(value, name)
        if id(value) in self.handles:
            return ["same", self.handles[id(value)]]
        if kind is types.TracebackType:
            return None  # It leads to frames, and `with` passes one to every __exit__.
        return self._encode_object(value)

    def _encode_all(self, parts: list[Any]) -> list[Any]:
        if SCALARS.issuperset(map(type, parts)):  # The common case, at the speed of C.
            return parts
        return [self._encode(part) for part in parts]

    def _encode_data(self, value: Any, name: str) -> list[Any]:
        form = FORMS[name]
        parts = list(form.split(value))
        if not form.refill:
            return [name, 0, self._encode_all(parts)]
        number = self.containers.numbers.setdefault(id(value), next(self._numbers))
        if number in self._open:
            return ["cycle", number]
        self._open[number] = value
        try:
            return [name, number, self._encode_all(parts)]
        finally:
            del self._open[number]
            self.containers.remember(number, value, name, parts)

    def _encode_object(self, value: Any) -> list[Any]:
        kind = type(value)
        handle = self.new_handle(value)
        self._unsent.append(handle)
        if issubclass(kind, type):
            bases = [self._encode(base) for base in value.__bases__ if base is not object]
            self.register(handle, value)
            names = [name for name, member in vars(value).items()
                     if isinstance(name, str) and member is not None]
            return ["class", handle, str(value.__module__), value.__qualname__, bases, names]
        if issubclass(kind, BaseException):
            described = [self._encode(kind), self._encode_all(split_error(value))]
            self.register(handle, value)
            return ["error", handle, *described]
        self.register(handle, value)
        return ["coroutine" if kind is types.CoroutineType else "object", handle,
                self._encode(kind),
                self._encode(plain_value(value)) if issubclass(kind, IMMUTABLE) else None]

    def _decode_all(self, parts: list[Any]) -> list[Any]:
        if SCALARS.issuperset(map(type, parts)):
            return parts
        return [part if type(part) in SCALARS else self._decode(*part) for part in parts]

    def _decode(self, word: str, handle: Any, *body: Any) -> Any:
        if word in FORMS:
            return self._decode_data(word, handle, *body)
        if word == "same":
            return self.find(handle)
        if word == "cycle":
            return self._open[handle]
        if word == "class":
            return self._decode_class(handle, *body)
        described, content = body
        kind = self._decode(*described)
        if word == "error":
            return self.register(handle, build_error(kind, *self._decode_all(content)))
        mirror: Any = self.mirrors[described[1]]
        base: Any = next((base for base in IMMUTABLE if issubclass(mirror, base)), None)
        value = self._decode_all([content])
        if base or type(self.objects.get(handle)) is not mirror:
            self.forget([handle])
            self.register(handle, base.__new__(mirror, *value) if base else object.__new__(mirror))
        proxy = self.objects[handle]
        return self._finished(proxy) if word == "coroutine" else proxy

    async def _finished(self, coroutine: Proxy) -> Any:
        return self.request("finish", coroutine)

    def _decode_data(self, name: str, number: int, parts: list[Any]) -> Any:
        form, kind = FORMS[name], type_named(name)
        if not form.refill:
            return form.build(kind, self._decode_all(parts))
        entry = self.containers.entries.get(number)
        old = entry.container if entry and entry.form == name else None
        if old is None and SCALARS.issuperset(map(type, parts)):
            container = form.build(kind, parts)
        else:
            if old is None and name != "numpy.ndarray":
                old = kind()  # Something inside it may refer back to it.
            self._open[number] = old
            container = form.build(kind, self._decode_all(parts))
            del self._open[number]
            if entry or kind in (list, dict):
                form.refill(old, container)
                container = old
        self.containers.remember(number, container, name, list(form.split(container)))
        return container

    def _decode_class(self, handle: Handle, module: str, qualname: str, described_bases: list[Any],
                      names: list[str]) -> Any:
        bases = [base if isinstance(base, type) and issubclass(base, BaseException)
                 else self.mirrors[described[1]]
                 for base, described in zip(self._decode_all(described_bases), described_bases)]
        if handle not in self.mirrors:
            library = _class_named(module, qualname)
            mirror = self.mirrors[handle] = make_mirror(self, module, qualname, bases, names,
                                                        library)
            self.register(handle, mirror)
            if library and (is_plain(library) or self.is_shared_class(library)):
                self.objects[handle] = library
        return self.objects[handle]


def _class_named(module: str, name: str) -> type | None:
    """Look only in modules that are loaded already, and run none of their code."""
    home = sys.modules.get(module)
    found = vars(home).get(name) if type(home) is types.ModuleType else None
    if found is None and module == "builtins":
        found = UNNAMED_TYPES.get(name)
    return found if isinstance(found, type) and not isinstance(found, Mirror) else None
