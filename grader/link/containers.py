"""Keeps the two copies of a list, dict, set or array in step, while the check holds its copy."""
import sys
from operator import is_
from typing import Any, NamedTuple

from grader.link.values import FORMS

BUFFERS = ("builtins.bytearray", "numpy.ndarray")  # Their parts are new objects every time.


class Entry(NamedTuple):
    container: Any
    form: str
    parts: list[Any]  # As the other side last knew them.

    def has_changed(self) -> bool:
        parts = list(FORMS[self.form].split(self.container))
        if self.form in BUFFERS:
            return parts != self.parts
        return len(parts) != len(self.parts) or not all(map(is_, parts, self.parts))

    @property
    def size(self) -> int:
        return len(self.parts[-1]) // 8 if self.form in BUFFERS else len(self.parts)


def holders(place: Any, key: Any) -> int:
    return sys.getrefcount(place[key])


UNHELD = holders([[]], 0)  # What Python counts for an object that is in one place only.


class Containers:
    def __init__(self) -> None:
        self.entries: dict[int, Entry] = {}  # A container comes after those inside it.
        self.numbers: dict[int, int] = {}  # By id.

    def remember(self, number: int, container: Any, form: str, parts: list[Any]) -> None:
        self.entries[number] = Entry(container, form, parts)
        self.numbers[id(container)] = number

    def forget(self, number: int) -> None:
        if entry := self.entries.pop(number, None):
            self.numbers.pop(id(entry.container), None)

    def changed(self) -> list[Any]:
        return [entry.container for entry in self.entries.values() if entry.has_changed()]

    def release(self) -> list[int]:
        """Forget those that nothing else holds, and return their numbers."""
        released = []
        for number in reversed(list(self.entries)):
            if holders(self.entries[number], 0) == UNHELD:
                self.forget(number)
                released.append(number)
        return released
