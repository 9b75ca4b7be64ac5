"""Lets a notebook be graded as a module, and points the report back to the notebook's cells."""
import re
from collections.abc import Iterable

from msgspec.structs import replace

from grader.course.rubric import Rubric
from grader.read.submission import Submission
from grader.record import Check, Report, Revealed, plain
from grader.source.inspector import Inspector
from grader.source.reader import TOO_TANGLED

MAX_NOTES = 5
CELL_AND_LINE = re.compile(r"(\.ipynb, cell \d+):(\d+)")
UNDEFINED = ("A notebook is graded without your own data files and extra libraries. A function "
             "must get its data through its parameters.")


class Notebooks:
    """`submission` is the one given, with each notebook cut down to its definitions."""

    def __init__(self, submission: Submission, rubrics: Iterable[Rubric],
                 inspector: Inspector) -> None:
        self.submission = replace(submission, files=dict(submission.files),
                                  faults=dict(submission.faults))
        self.notes: list[str] = []
        self._origins: dict[str, list[tuple[int, int]]] = {}  # Each line's cell, and line there.
        for rubric in rubrics:
            for name in submission.notebooks.keys() & set(rubric.files):
                if name.endswith(".py"):
                    self._extract(name, rubric.names_required_in(name), inspector)

    def point_to_cells(self, report: Report, revealed: Revealed | None = None) -> Report:
        checks = [check for part in report.parts for criterion in part.criteria
                  for check in criterion.checks]
        checks += [check for part in (revealed or {}).values() for criterion in part.values()
                   for check in criterion.values()]
        for check in checks:
            self.point(check)
        return report

    def point(self, check: Check) -> None:
        for name in self._origins:
            self._point(check, name)
        # In a notebook that runs whole, each cell is compiled as a file of its own.
        check.message = CELL_AND_LINE.sub(r"\1, line \2", check.message)
        if check.file and ", cell " in check.file:
            if check.status == "failed":
                check.cause = f"{check.file}, line {check.line}"
            check.file, check.line = check.file.rpartition(", cell ")[0], None

    def in_cells(self, message: str) -> str:
        """Turn each module's line that a message names into its notebook's cell and line."""
        for name in self._origins:
            message = re.sub(rf"{re.escape(name)}:(\d+)(?::\d+)?",
                             lambda found: self._place(name, int(found[1])), message)
        return message

    def without_imports(self, calls: str) -> str:
        """A notebook cannot be imported. Its calls are pasted into one of its own cells."""
        for name in self._origins:
            calls = re.sub(rf"from {re.escape(name[:-3])} import [\w, ]+(; )?", "", calls)
        return re.sub(r"\A(set-up: +)?\n", "", calls)

    def _extract(self, name: str, wanted: list[str], inspector: Inspector) -> None:
        notebook = self.submission.notebooks[name]
        found = inspector.ask({}, "definitions:extract", [notebook.cells, wanted])
        if found is None:
            found, self.submission.faults[name] = ([], []), TOO_TANGLED
        lines, experiments = found
        self.notes += [plain(f"{notebook.name}, cell {cell}, sets {variable} again. Your functions "
                             "are graded with the value that it has above them.", 400)
                       for variable, cell in experiments[:MAX_NOTES]]
        module = "".join(f"{text}\n" for text, _, _ in lines)
        self.submission.files[name] = module.encode(errors="replace")
        self._origins[name] = [(cell, line) for _, cell, line in lines]

    def _point(self, check: Check, name: str) -> None:
        notebook = self.submission.notebooks[name].name
        message = self.without_imports(self.in_cells(check.message))
        check.cause = check.cause.replace(name, notebook)
        if check.file == name:
            # A stub's message stays as it is, so that the report can tell it once.
            if check.status == "failed" and check.line and (
                    check.function or notebook not in message):
                message += f"\n{'look at:':<10}{self._place(name, check.line)}"
                message = message.strip() + (f", in {check.functions}" if check.function else "")
            if "NameError" in message:
                check.hint = UNDEFINED
            check.file, check.line = notebook, None
        check.message = message
        if check.name == name:
            check.name = notebook

    def _place(self, name: str, line: int) -> str:
        notebook, origins = self.submission.notebooks[name].name, self._origins[name]
        if not 0 < line <= len(origins):
            return notebook
        return "{}, cell {}, line {}".format(notebook, *origins[line - 1])
