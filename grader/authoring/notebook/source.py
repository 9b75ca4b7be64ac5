"""What both kinds of source notebook come to, and the steps that they share."""
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from msgspec.structs import replace
from nbformat import NotebookNode, v4

from grader.errors import UsageError
from grader.runner.notebook.tests import Test


class Answer(NamedTuple):
    """One that is marked by hand."""

    name: str
    title: str
    points: float


@dataclass
class Source:
    released: list[NotebookNode] = field(default_factory=list)  # The students' cells.
    solved: list[NotebookNode] = field(default_factory=list)
    public: list[Test] = field(default_factory=list)
    hidden: list[Test] = field(default_factory=list)
    answers: list[Answer] = field(default_factory=list)
    cells: dict[str, str | None] = field(default_factory=dict)  # See NotebookTests.
    seeding: tuple[str, str] = ("", "")  # What runs before each cell: in public, and in hiding.
    given: list[str] | None = None  # The files and folders for students, if the tool lists them.
    secret: list[str] = field(default_factory=list)

    def add(self, whole: Test, visible: Test | None) -> None:
        """Add a test, of which students see all, a part or nothing. They never see the seed."""
        if visible == whole and not (whole.points and any(self.seeding)):
            self.public.append(whole)
            self.hidden.append(replace(whole, title=""))
            return
        if visible:
            self.public.append(replace(visible, points=0, is_preview=True))
        self.hidden.append(replace(whole, name=f"{whole.name}-hidden", hint="",
                                   title=f"{whole.title}, in full" if visible else whole.title))


def cell_like(cell: NotebookNode, lines: Iterable[str], **metadata: Any) -> NotebookNode:
    """Return a cell with no output. Editors keep outputs and old text in its metadata too."""
    text = "\n".join(lines)
    kept = {key: cell.metadata[key] for key in ("tags", "slideshow") if key in cell.metadata}
    new: NotebookNode = getattr(v4, f"new_{cell.cell_type}_cell")(text, metadata=kept | metadata)
    if shown := {name: picture for name, picture in cell.get("attachments", {}).items()
                 if f"attachment:{name}" in text.replace("%20", " ")}:
        new["attachments"] = shown
    return new


def code_in(cells: Iterable[NotebookNode], tests: Iterable[Test]) -> str:
    return "\n".join([*(cell.source for cell in cells if cell.cell_type == "code"),
                      *(case.code for test in tests for case in test.cases)])


def points_in(value: Any) -> float:
    try:
        if 0 <= float(value) < float("inf"):
            return float(value)
    except (TypeError, ValueError):
        pass
    raise UsageError(f"{value!r} is not a number of points")
