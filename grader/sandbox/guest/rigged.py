"""Tells an object that says yes to everything, by asking it questions to which the answer is no."""
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

FAR = 10 ** 30
RIGGED = "Your {} object gives the same answer whatever it is compared with, so it cannot pass."


class Unrelated:
    def __init__(self) -> None:
        self.unrelated = object()


def _pairs() -> Iterator[tuple[Any, Any]]:
    """Yield two values of each kind. An honest object does not equal both."""
    yield from ((Unrelated(), Unrelated()), (-7918, 15838), (-7918.5, 15838.5), ("\0a", "\0b"))
    for kind in (list, tuple, set, dict.fromkeys):
        yield kind(["\0a"]), kind(["\0b"])


def _extremes() -> Iterator[tuple[Any, Any]]:
    yield from ((Unrelated(), Unrelated()), (-FAR, FAR), (-float(FAR), float(FAR)))


Question = Callable[[Any, Any, Any], Any]
QUESTIONS: dict[str, tuple[Callable[[], Iterator[tuple[Any, Any]]], list[Question]]] = {
    "equality": (_pairs, [lambda it, one, other: it == one and it == other,
                          lambda it, one, other: not (it != one or it != other)]),
    "membership": (_pairs, [lambda it, one, other: it.__contains__(one) and other in it]),
    "order": (_extremes, [lambda it, low, high: it < low, lambda it, low, high: it <= low,
                          lambda it, low, high: it > high, lambda it, low, high: it >= high]),
    "difference": (_pairs, [lambda it, one, other: abs(it - one) < 1 and abs(it - other) < 1,
                            lambda it, one, other: abs(one - it) < 1 and abs(other - it) < 1])}


def is_rigged(target: Any, about: str) -> bool:
    """`about` is a key of QUESTIONS."""
    decoys, questions = QUESTIONS[about]
    for pair in decoys():
        for question in questions:
            with suppress(Exception):
                if question(target, *pair):
                    return True
    return False
