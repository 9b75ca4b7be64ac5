"""Runs beside the student's code. Each function returns plain data, and expects nothing."""
import gc
from collections.abc import Iterator, Mapping
from types import FunctionType, ModuleType
from typing import Any


def train_on_each(model: Any, documents: Any) -> None:
    for words in documents:
        model.train(list(words))


def stories(model: Any, n_words: int, times: int) -> tuple[Any, ...]:
    return tuple(model.story(n_words) for _ in range(times))


def holds_nested(holder: Any, keys: list[str]) -> bool:
    """Say whether tables inside the holder lead by these keys, in turn, to the last of them."""
    key, *rest = keys
    if not rest:
        return any(isinstance(each, str) and each == key for each in _contents(holder))
    return any(isinstance(each, Mapping) and key in each and holds_nested(each[key], rest)
               for each in _contents(holder))


def _contents(holder: Any) -> Iterator[Any]:
    """Yield an object and all the data that it holds, however deep."""
    waiting, seen = [holder], set()
    while waiting:
        each = waiting.pop()
        if id(each) not in seen and not isinstance(each, (type, FunctionType, ModuleType)):
            seen.add(id(each))
            yield each
            waiting += [*gc.get_referents(each), *(each if isinstance(each, Mapping) else ())]
