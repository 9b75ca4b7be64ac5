"""What crosses the pipe: one line of JSON, holding plain data and references to objects.

A value is copied out of its container, so a subclass arrives as the plain type and none of its
comparisons come along. A JSON object is always a tag, such as {"set": [...]}.
"""
import json
import sys
from collections.abc import Callable, Mapping, MutableSequence, Set
from functools import lru_cache
from typing import Any

SCALARS = {type(None), bool, int, float, str}
Hook = Callable[[Any], Any]


class Wire:
    def __init__(self, refer: Hook, resolve: Hook) -> None:
        """`refer` gives a plain reference to anything that is not data. `resolve` undoes that."""
        self._refer, self._resolve = refer, resolve
        self._encoder = json.JSONEncoder(check_circular=False)
        self._decoder = json.JSONDecoder(object_hook=self._untag)

    def dumps(self, message: Any) -> bytes:
        return self._encoder.encode(self._flatten(message)).encode() + b"\n"

    def loads(self, line: bytes) -> Any:
        return self._decoder.raw_decode(line.decode())[0]

    def _untag(self, tagged: dict[str, Any]) -> Any:
        (tag, body), = tagged.items()
        return self._resolve(body) if tag == "object" else BUILDERS[tag](body)

    def _flatten(self, value: Any) -> Any:
        type_: Any = type(value)
        kind = _kind_of(type_)
        if kind == "scalar":
            return value  # json writes the underlying value, and asks a subclass nothing.
        if kind == "list":
            return self._flatten_all(value)
        if kind in ("tuple", "set"):
            return {kind: self._flatten_all(value)}
        if kind == "dict":
            return {kind: [self._flatten_all(value.keys()), self._flatten_all(value.values())]}
        if kind == "bytes":
            return {kind: value.hex()}
        if kind == "array" and value.ndim and value.dtype.kind in "biuf":
            return {kind: [value.dtype.name, value.shape, value.tobytes().hex()]}
        if kind == "array":
            return self._flatten(value.tolist())
        return {"object": self._refer(value)}

    def _flatten_all(self, values: Any) -> list[Any]:
        items = list(values)
        if SCALARS.issuperset(map(type, items)):  # The common case, at the speed of C.
            return items
        return [item if type(item) in SCALARS else self._flatten(item) for item in items]


@lru_cache(maxsize=256)
def _kind_of(type_: Any) -> str:
    numpy = sys.modules.get("numpy")  # It may be absent, or half imported by another thread.
    kinds: dict[str, Any] = {
        "scalar": tuple(SCALARS), "bytes": (bytes, bytearray), "tuple": tuple, "dict": Mapping,
        "list": MutableSequence, "set": Set,
        "array": (getattr(numpy, "ndarray", ()), getattr(numpy, "generic", ()))}
    return next((kind for kind, bases in kinds.items() if issubclass(type_, bases)), "object")


def _array(body: list[Any]) -> Any:
    import numpy

    kind, shape, content = body
    if numpy.dtype(str(kind)).kind not in "biuf":
        raise ValueError("only arrays of numbers cross the pipe")
    return numpy.frombuffer(bytearray.fromhex(content), str(kind)).reshape(shape)


BUILDERS: dict[str, Hook] = {"bytes": bytes.fromhex, "tuple": tuple, "set": set,
                             "dict": lambda body: dict(zip(*body)), "array": _array}
