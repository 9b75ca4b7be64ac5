"""A notebook's tests, as `slm new` stores them among a part's checks."""
from typing import Literal

from msgspec import Struct

# cell: passes unless it raises, and its last value may be a score, as in nbgrader.
# doctest and function are Otter's two formats.
Kind = Literal["cell", "doctest", "function"]


class Case(Struct, omit_defaults=True):
    code: str
    output: str = ""  # What a doctest must print.


class Test(Struct, kw_only=True, omit_defaults=True):
    place: str  # nbgrader's id of the cell, or the name of Otter's question.
    name: str
    title: str = ""  # One with no title is no check of this file. It runs for its effects.
    kind: Kind
    cases: list[Case]  # All must pass.
    points: float = 0
    hint: str = ""
    is_preview: bool = False  # The visible part of a test, whose points go with the whole.


class NotebookTests(Struct, kw_only=True, omit_defaults=True):
    notebook: str
    tests: list[Test]
    # By nbgrader's id, in order: each cell's code as students get it, or None if it is theirs.
    cells: dict[str, str | None] = {}
    before_each: str = ""  # Code that seeds the random numbers.
