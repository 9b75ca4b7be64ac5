"""Reads a source notebook of nbgrader's."""
import re
from collections.abc import Sequence

from msgspec.structs import replace
from nbformat import NotebookNode

from grader.authoring.new.markers import without_regions
from grader.authoring.notebook.source import Answer, Source, cell_like, points_in
from grader.errors import UsageError
from grader.runner.notebook.tests import Case, Test

CODE_STUB, TEXT_STUB = ["# YOUR CODE HERE", "raise NotImplementedError()"], ["YOUR ANSWER HERE"]
AUTOTEST = re.compile(r"(?m)^\s*#+\s*(HASHED\s+)?AUTOTEST\b")
HEADING = re.compile(r"(?m)^#+ +(.*\w.*)")
MADE_UP_ID = re.compile(r"cell-[0-9a-f]+")
ROLES = ("grade", "solution", "locked", "task")


def is_source(cells: Sequence[NotebookNode]) -> bool:
    return any(cell.metadata.get("nbgrader", {}).get(role) for cell in cells
               for role in ("grade", "task"))


def read(cells: Sequence[NotebookNode]) -> Source:
    source, heading = Source(solved=list(cells)), ""
    for number, cell in enumerate(cells, 1):
        try:
            source.released.append(released := _released(cell))
            if cell.cell_type == "markdown":
                heading = [heading, *HEADING.findall(released.source)][-1].strip("#* ")[:60]
            if any(map(cell.metadata.get("nbgrader", {}).get, ROLES)):
                _note(source, cell, released.source, heading, number)
        except UsageError as error:
            raise UsageError(f"cell {number}: {error}") from None
    return source


def _released(cell: NotebookNode) -> NotebookNode:
    """A marked region goes even from the wrong kind of cell, where nbgrader would stop."""
    settings, lines = cell.metadata.get("nbgrader", {}), cell.source.split("\n")
    if settings.get("grade") and AUTOTEST.search(cell.source):
        raise UsageError("AUTOTEST is not supported. Write out its assertions, as "
                         "`nbgrader generate_assignment --source_with_tests` does")
    stub = CODE_STUB if cell.cell_type == "code" else TEXT_STUB
    if settings.get("solution") and "BEGIN SOLUTION" not in cell.source:
        lines = stub
    lines = without_regions(lines, "BEGIN SOLUTION", "END SOLUTION", stub)
    for region in ("HIDDEN TESTS", "MARK SCHEME"):
        lines = without_regions(lines, f"BEGIN {region}", f"END {region}")
    if not any(map(settings.get, ROLES)):
        return cell_like(cell, lines)
    return cell_like(cell, lines, nbgrader=settings, deletable=False,
                     editable=bool(settings.get("solution")))


def _note(source: Source, cell: NotebookNode, released: str, heading: str, number: int) -> None:
    settings = cell.metadata.nbgrader
    name, is_theirs = str(settings.get("grade_id") or ""), settings.get("solution")
    is_graded = settings.get("grade") or settings.get("task")
    if not name or name in source.cells:
        if is_graded:
            raise UsageError("it needs a grade_id of its own")
        return
    source.cells[name] = None if is_theirs or cell.cell_type != "code" else released
    if not is_graded:
        return
    label = heading if MADE_UP_ID.fullmatch(name) else name
    title = f"{label}, cell {number}" if label else f"Cell {number}"
    points = points_in(settings.get("points") or 0)
    if is_theirs or cell.cell_type != "code" or settings.get("task"):
        source.answers.append(Answer(name, title, points))
        return
    whole = Test(place=name, name=f"cell-{number}" if MADE_UP_ID.fullmatch(name) else name,
                 title=title, kind="cell", cases=[Case(cell.source)], points=points)
    has_code = re.search(r"(?m)^\s*[^#\s]", re.sub(r'(?s)\A\s*""".*?"""', "", released))
    source.add(whole, replace(whole, cases=[Case(released)])
               if has_code or released == cell.source else None)
