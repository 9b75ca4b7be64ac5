"""Names the student's function that returned the wrong kind of value, before ours fails on it."""
import reprlib
from collections.abc import Collection, Iterable, Sequence
from typing import Any, NoReturn

_short = reprlib.Repr()
_short.maxother = _short.maxstring = 60


def refuse(function: str, value: Any, wanted: str) -> NoReturn:
    raise TypeError(f"{function} returned {_short.repr(value)}, but should return {wanted}.")


def is_a(value: Any, kind: Any) -> bool:
    """Say whether a value is of a kind. Text is not a sequence here, or letters would be words."""
    return isinstance(value, kind) and (kind is str or not isinstance(value, str))


def are_all(values: Iterable[Any], kind: Any) -> bool:
    return all(issubclass(each, kind) for each in set(map(type, values)))


def is_words(value: Any) -> bool:
    return is_a(value, Sequence) and are_all(value, str)


def is_run(value: Any, length: int) -> bool:
    return isinstance(value, tuple) and len(value) == length and are_all(value, str)


def expect(value: Any, kind: Any, function: str, wanted: str) -> Any:
    if not is_a(value, kind):
        refuse(function, value, wanted)
    return value


def expect_each(values: Any, kind: Any, function: str, wanted: str) -> Any:
    if not (is_a(values, Collection) and are_all(values, kind)):
        refuse(function, values, wanted)
    return values


def expect_words(value: Any, function: str) -> list[str]:
    if not is_words(value):
        refuse(function, value, "a list of strings")
    return list(value)


def sentence_words(sentence: Any, function: str) -> list[str]:
    return str(expect(sentence, str, function, "one string")).split()
