"""Plain data: the types that cross by value, each taken apart into simpler values."""
import sys
from collections.abc import Callable, Iterable
from functools import lru_cache
from importlib import import_module
from itertools import chain
from operator import attrgetter
from typing import Any, NamedTuple

SCALARS = frozenset({type(None), bool, int, float, str, bytes})
IMMUTABLE = (tuple, str, bytes, int, float, complex, frozenset)
ERROR_FIELDS = ("filename", "filename2", "name")  # Built-in exceptions keep these outside vars().


class Form(NamedTuple):
    split: Callable[[Any], Iterable[Any]]
    build: Callable[[Any, list[Any]], Any]  # From the type and the parts.
    refill: Callable[[Any, Any], None] | None = None  # For one that can change in place.


def _fields(*names: str) -> Form:
    return Form(attrgetter(*names), lambda kind, parts: kind(*parts))


def _with_fold(*names: str) -> Form:
    return Form(attrgetter("fold", *names), lambda kind, parts: kind(*parts[1:], fold=parts[0]))


def _pairs(mapping: Any) -> Iterable[Any]:
    return chain(mapping.keys(), mapping.values())


def _as_dict(parts: list[Any]) -> dict[Any, Any]:
    half = len(parts) // 2
    return dict(zip(parts[:half], parts[half:]))


def _refill_sequence(old: Any, new: Any) -> None:
    old.clear()
    old.extend(new)


def _refill_dict(old: Any, new: Any) -> None:
    if list(old) != list(new):  # Clearing would upset a loop over it, so only when need be.
        old.clear()
    for key, value in new.items():
        old[key] = value


def _refill_set(old: Any, new: Any) -> None:
    if old != new:
        old.clear()
        old.update(new)


def _split_array(array: Any) -> list[Any]:
    content = tuple(array.flat) if array.dtype.hasobject else array.tobytes()
    return [array.dtype.str, array.shape, content]


def _build_array(_: Any, parts: list[Any]) -> Any:
    numpy, (dtype, shape, content) = import_module("numpy"), parts
    if isinstance(content, bytes):
        return numpy.frombuffer(bytearray(content), str(dtype)).reshape(shape)
    return numpy.fromiter(content, object).reshape(shape)


def _refill_array(old: Any, new: Any) -> None:
    if old.shape != new.shape:
        old.shape = new.shape
    if old.flags.writeable:
        old[...] = new


_ITEMS = Form(iter, lambda kind, parts: kind(parts))
_TEXT = Form(lambda value: [str(value)], lambda kind, parts: kind(str(*parts)))
_DICT = Form(_pairs, lambda kind, parts: kind(_as_dict(parts)), _refill_dict)
_CLOCK = ("hour", "minute", "second", "microsecond", "tzinfo")
FORMS = {
    "builtins.list": _ITEMS._replace(refill=_refill_sequence),
    "builtins.tuple": _ITEMS,
    "builtins.dict": _DICT,
    "builtins.set": _ITEMS._replace(refill=_refill_set),
    "builtins.frozenset": _ITEMS,
    "builtins.bytearray": Form(lambda value: [bytes(value)],
                               lambda kind, parts: kind(b"".join(parts)), _refill_sequence),
    "builtins.memoryview": Form(lambda view: [bytes(view)], lambda kind, parts: kind(*parts)),
    "builtins.complex": _fields("real", "imag"),
    "builtins.range": _fields("start", "stop", "step"),
    "builtins.slice": _fields("start", "stop", "step"),
    "types.EllipsisType": Form(lambda _: [], lambda *_: ...),
    "types.NotImplementedType": Form(lambda _: [], lambda *_: NotImplemented),
    "_collections_abc.dict_keys": Form(iter, lambda _, parts: dict.fromkeys(parts).keys()),
    "_collections_abc.dict_values": Form(iter, lambda _, parts: dict(enumerate(parts)).values()),
    "_collections_abc.dict_items": Form(iter, lambda _, parts: dict(parts).items()),
    "collections.Counter": _DICT,
    "collections.OrderedDict": _DICT,
    "collections.defaultdict": Form(lambda table: [table.default_factory, *_pairs(table)],
                                    lambda kind, parts: kind(parts[0], _as_dict(parts[1:])),
                                    _refill_dict),
    "collections.deque": Form(lambda queue: [queue.maxlen, *queue],
                              lambda kind, parts: kind(parts[1:], parts[0]), _refill_sequence),
    "datetime.date": _fields("year", "month", "day"),
    "datetime.time": _with_fold(*_CLOCK),
    "datetime.datetime": _with_fold("year", "month", "day", *_CLOCK),
    "datetime.timedelta": _fields("days", "seconds", "microseconds"),
    "datetime.timezone": Form(lambda zone: zone.__getinitargs__(), lambda kind, args: kind(*args)),
    "zoneinfo.ZoneInfo": _TEXT,
    "decimal.Decimal": _TEXT,
    "fractions.Fraction": _fields("numerator", "denominator"),
    "uuid.UUID": _TEXT,
    "numpy.ndarray": Form(_split_array, _build_array, _refill_array),
    "numpy.generic": Form(_split_array, lambda kind, parts: _build_array(kind, parts)[()]),
}
# Their subclasses cross by value too, as the base.
WITH_SUBCLASSES = ("numpy.", "_collections_abc.")


@lru_cache(maxsize=64)  # Small, since a mirrored class keeps its whole submission alive.
def form_name(kind: type) -> str | None:
    """Return the key in FORMS under which a value of this type crosses, if it is plain data."""
    for name in FORMS:
        module, _, attribute = name.partition(".")
        base = getattr(sys.modules.get(module), attribute, None)
        if kind is base or base and name.startswith(WITH_SUBCLASSES) and base in kind.__mro__:
            return name
    return None


@lru_cache(maxsize=None)
def type_named(name: str) -> Any:
    module, _, attribute = name.partition(".")
    return getattr(import_module(module), attribute)


def is_plain(kind: type) -> bool:
    return kind in SCALARS or form_name(kind) is not None
