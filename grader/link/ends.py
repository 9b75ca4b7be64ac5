"""What both ends of the link do: turn plain data into messages and back, and keep it in step.

In a message, a value is either a scalar or a list that starts with a word: a key of FORMS, "cycle",
or "same" for an object that both ends know. The sandbox may also describe an "object", a "class"
or an "error" of its own.
"""
from collections.abc import Iterable
from itertools import count
from typing import Any, NamedTuple

from grader.link.containers import Containers
from grader.link.values import FORMS, SCALARS, form_name, type_named
from grader.sandbox.guest.messages import Update

Handle = int | str  # A number, or "module:name" for what can be found again by its name.


class Named(NamedTuple):
    """Names something in the sandbox that has not been fetched."""

    handle: str


class Link:
    def __init__(self, step: int) -> None:
        """One end counts its containers and objects up, and the other down."""
        self.objects: dict[Handle, Any] = {}  # The student's, or in the judge their proxies.
        self.handles: dict[int, Handle] = {}  # By id.
        self.containers = Containers()
        self._numbers = count(step, step)
        self._open: dict[int, Any] = {}  # By number: the containers being written or read.

    def update(self) -> Update:
        changed = self.containers.changed()
        return Update(changed and self.write(changed), [], "", "")

    def write(self, values: Iterable[Any]) -> list[Any]:
        outer, self._open = self._open, {}
        try:
            return [self._encode(value) for value in values]
        finally:
            self._open = outer

    def read(self, values: list[Any], update: Update) -> list[Any]:
        # A proxy that is put into a set asks for its hash, in the middle of this.
        outer, self._open = self._open, {}
        try:
            decoded = self._decode_all(values)
            self._decode_all(update.changed)
        finally:
            self._open = outer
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

    def _encode_object(self, value: Any) -> list[Any]:
        raise NotImplementedError

    def _decode_object(self, word: str, handle: Handle, *body: Any) -> Any:
        raise NotImplementedError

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

    def _decode_all(self, parts: list[Any]) -> list[Any]:
        if SCALARS.issuperset(map(type, parts)):
            return parts
        return [part if type(part) in SCALARS else self._decode(*part) for part in parts]

    def _decode(self, word: str, handle: Any, *body: Any) -> Any:
        if word in FORMS:
            return self._decode_data(word, handle, *body)
        return self._open[handle] if word == "cycle" else self._decode_object(word, handle, *body)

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
