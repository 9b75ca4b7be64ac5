"""Questions each object of the student's that a check compares, before it is compared."""
from collections.abc import Callable, Iterator
from contextlib import redirect_stdout
from io import StringIO
from itertools import islice
from typing import Any
from unittest import mock

import pytest

from grader.link.rigged import DECOYS, RIGGED, is_rigged
from grader.link.values import SCALARS
from grader.sandbox.guest.messages import Place, Raised

MAX_VALUES = 100  # Looked at in one operand.
CONTAINERS = (list, tuple, set, frozenset, dict)
APPROX = type(pytest.approx(0)).__bases__
EACH_TYPE = [kind() for kind in DECOYS]  # What a mock's calls may be compared with.
# `in` compares a list's items, and approx subtracts.
ALSO_ASKED = {"equality": ["difference"], "membership": ["equality"]}


class Questioner:
    def __init__(self, is_suspect: Callable[[type], bool],
                 is_a_sign: Callable[[str], bool] = bool) -> None:
        """`is_a_sign` says no to a place at which the reference, too, says yes to everything."""
        self._is_suspect, self._is_a_sign = is_suspect, is_a_sign
        self.begin()

    def begin(self) -> None:
        self.found: Raised | None = None
        self._waiting: dict[tuple[Any, ...], Any] = {}  # By comparison: its operand so far.
        self._asked: set[tuple[Any, ...]] = set()

    def show(self, operand: Any, about: str, goes_on: bool, *place: Any) -> Any:
        """Compiled checks call this. See operands.py."""
        if about:
            before = self._waiting.pop(place, EACH_TYPE)
            if not (type(before) in SCALARS and type(operand) in SCALARS or self.found):
                self._question(about, [list(_values_in(each)) for each in (before, operand)], place)
        if goes_on:
            self._waiting[place] = operand
        elif not about:
            self._waiting.pop(place, None)
        return operand

    def _question(self, about: str, sides: list[list[Any]], place: tuple[Any, ...]) -> None:
        file, line, _ = place
        for side, values in enumerate(sides):
            for kind, value in {type(value): value for value in values}.items():
                if kind not in SCALARS and (kind, side, place) not in self._asked:
                    self._asked.add((kind, side, place))
                    if self._is_suspect(kind) and _says_yes(value, about, sides[1 - side]) \
                            and self._is_a_sign(f"{file}:{line}:{side}"):
                        self.found = Raised(text=RIGGED.format(kind.__name__),
                                            calls=[Place(file, line, "")])


def _says_yes(value: Any, about: str, others: list[Any]) -> bool:
    kinds = {float if issubclass(type(other), APPROX) else type(other) for other in others}
    kinds = {kind if kind in DECOYS else object for kind in kinds}
    with redirect_stdout(StringIO()):
        return any(is_rigged(value, each, kinds) for each in (about, *ALSO_ASKED.get(about, ())))


def _values_in(operand: Any) -> Iterator[Any]:
    """Yield an operand and the first of what it holds, and run none of the student's code."""
    values = [operand]
    for value in islice(values, MAX_VALUES):
        yield value
        kind = type(value)
        if issubclass(kind, mock.NonCallableMock):
            values += [list(call) for call in value.call_args_list[-MAX_VALUES:]]
        elif len(values) < MAX_VALUES and issubclass(kind, CONTAINERS):
            base: Any = next(base for base in CONTAINERS if issubclass(kind, base))
            values += islice(dict.values(value) if base is dict else base.__iter__(value),
                             MAX_VALUES)
