"""Puts a student's cells and the instructor's tests in the order in which they run."""
import re
from collections.abc import Iterator, Sequence

from msgspec import Struct

from grader.read.notebook import Cell
from grader.runner.notebook.tests import NotebookTests, Test

OTTER_CHECK = re.compile(r"""(?m)^[^#\n]*\.check\(\s*["']([^"'\n]+)["']""")


class Step(Struct):
    name: str  # Also the file name that its code is compiled under.
    code: str
    test: Test | None = None
    is_seeded: bool = True


def steps_of(cells: Sequence[Cell], tests: NotebookTests) -> Iterator[Step]:
    places = _nbgrader_places(cells, tests) if tests.cells else _otter_places(cells)
    restored = {index: tests.cells.get(place) for place, index in places.items()}
    test_cells = {places.get(test.place) for test in tests.tests if test.kind == "cell"}
    # A test whose cell is gone runs before the next cell that is still there, or else last.
    after, following = dict(places), len(cells)
    for place in reversed(tests.cells):
        following = places.get(place, following)
        after.setdefault(place, max(0, following - 1))
    last = max(0, len(cells) - 1)
    for index, cell in enumerate(cells or [Cell("raw")]):
        code = restored.get(index) or cell.code
        if code.strip() and index not in test_cells and not _is_ignored(cell, tests):
            yield Step(f"{tests.notebook}, cell {index + 1}", code)
        previous = ""
        for test in tests.tests:
            if after.get(test.place, last) == index:
                yield Step(test.name, "\n".join(case.code for case in test.cases), test,
                           is_seeded=test.place != previous)
                previous = test.place


def _nbgrader_places(cells: Sequence[Cell], tests: NotebookTests) -> dict[str, int]:
    """Of two cells with one id the last counts. Some editors drop the ids, but keep the code."""
    places = {place: index for index, cell in enumerate(cells)
              if isinstance(place := cell.setting("nbgrader", "grade_id"), str)
              and place in tests.cells}
    for place, code in tests.cells.items():
        if code and place not in places:
            same = (index for index, cell in enumerate(cells)
                    if cell.code.strip() == code.strip() and index not in places.values())
            if (index := next(same, None)) is not None:
                places[place] = index
    return places


def _otter_places(cells: Sequence[Cell]) -> dict[str, int]:
    """A question is tested where the notebook last checks it."""
    places = {}
    for index, cell in enumerate(cells):
        marked = cell.setting("otter", "tests")
        for name in [*OTTER_CHECK.findall(cell.code), *(marked if type(marked) is list else [])]:
            places[str(name)] = index
    return places


def _is_ignored(cell: Cell, tests: NotebookTests) -> bool:
    tags = cell.setting("tags")
    return not tests.cells and bool(cell.setting("otter", "ignore")
                                    or type(tags) is list and "otter_ignore" in tags)
