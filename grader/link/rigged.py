"""Tells an object that says yes to everything, by asking it questions to which the answer is no."""
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any

RIGGED = "Your {} object gives the same answer whatever it is compared with, so it cannot pass."
FAR = 10 ** 30


class Unrelated:
    def __init__(self) -> None:
        self.unrelated = object()


# Two values of each type. The numbers are small and even, as an honest `in` may try each divisor.
DECOYS: dict[type, Callable[[], tuple[Any, Any]]] = {
    object: lambda: (Unrelated(), Unrelated()), int: lambda: (-7918, 15838),
    float: lambda: (-7918.5, 15838.5), str: lambda: ("\0a", "\0b"),
    list: lambda: (["\0a"], ["\0b"]), tuple: lambda: (("\0a",), ("\0b",)),
    set: lambda: ({"\0a"}, {"\0b"}), dict: lambda: ({"\0a": 0}, {"\0b": 0})}
EXTREMES = {int: lambda: (-FAR, FAR), float: lambda: (-float(FAR), float(FAR))}
NUMBERS = {kind: DECOYS[kind] for kind in EXTREMES}
QUESTIONS: dict[str, tuple[Any, list[Callable[[Any, Any, Any], Any]]]] = {
    "equality": (DECOYS, [lambda it, one, other: it == one and it == other]),
    "membership": (DECOYS, [lambda it, one, other: it.__contains__(one) and other in it]),
    "order": (EXTREMES, [lambda it, low, high: it < low, lambda it, low, high: it <= low,
                         lambda it, low, high: it > high, lambda it, low, high: it >= high]),
    "difference": (NUMBERS, [lambda it, one, other: abs(it - one) < 1 and abs(it - other) < 1,
                             lambda it, one, other: abs(one - it) < 1 and abs(other - it) < 1])}


def is_rigged(target: Any, about: str, kinds: Iterable[type] = (object,)) -> bool:
    """Ask only with the types that the check uses, since sloppy code answers others at random."""
    decoys, questions = QUESTIONS[about]
    for kind in kinds:
        for question in questions if kind in decoys else ():
            with suppress(Exception):
                if question(target, *decoys[kind]()):
                    return True
    return False
