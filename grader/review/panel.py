"""What opens when staff pick a student: each part's report, beside the files that were graded."""
import re
from pathlib import PurePosixPath
from typing import NamedTuple

from grader.gradebook.decisions.base import EVERY_PART
from grader.gradebook.decisions.ruling import Ruling, Tally
from grader.gradebook.folder import ESSAYS
from grader.gradebook.gradebook import Gradebook
from grader.gradebook.mistakes import for_staff
from grader.gradebook.records import Cells, Student, Work
from grader.gradebook.tally import report_from
from grader.gradebook.work import load_file
from grader.read.essays import is_document
from grader.record import Check, Part
from grader.review.notebooks import Piece, pieces_of
from grader.review.shown_text import text_of
from grader.review.templating import render


class ShownFile(NamedTuple):
    name: str
    text: str
    link: str  # To a document, from the class page.
    cells: Cells | None
    pieces: list[Piece]  # Of a notebook.


class Pane(NamedTuple):
    part: Part  # With the hidden checks revealed.
    tally: Tally
    rulings: list[Ruling]  # In a review, with those that were undone.
    work: Work
    files: list[ShownFile]
    team: list[Student]

    def line_of(self, check: Check) -> tuple[str, int] | None:
        """Return the file and line to open for a check. In a notebook, its message says."""
        for name, cells in self.work.cells.items():
            if check.file == cells.notebook:
                found = re.search(r", cell (\d+), line (\d+)", check.message)
                return name, cells.starts.get(int(found[1]), 1) + int(found[2]) - 1 if found else 1
        if check.file and check.file in self.work.files:
            return check.file, check.line or 1
        return None


def panel_of(gradebook: Gradebook, student: Student, can_mark: bool) -> bytes:
    parts = [gradebook.tally(student, part_id) for part_id in gradebook.parts]
    report, panes = report_from(parts), []
    rulings = gradebook.ledger.of(student.key, with_undone=can_mark)
    for tally in parts:
        part_id, work = tally.part.id, student.work(tally.part.id)
        files = [_shown(gradebook, student, work, name) for name in work.files]
        panes.append(Pane(for_staff(tally.result), tally,
                          [each for each in rulings if each.part in (part_id, EVERY_PART)], work,
                          files, gradebook.team_of(student, part_id)[1:] if can_mark else []))
    return render("panel", student=student, report=report, panes=panes, can_mark=can_mark,
                  undone=gradebook.ledger.undone)


def _shown(gradebook: Gradebook, student: Student, work: Work, name: str) -> ShownFile:
    text, cells = text_of(name, load_file(gradebook.term, work.files[name])), work.cells.get(name)
    pieces = pieces_of(load_file(gradebook.term, cells.saved)) if cells and cells.saved else []
    return ShownFile(name, text, document_path(student, work, name), cells, pieces)


def document_path(student: Student, work: Work, name: str) -> str:
    if not is_document(name):
        return ""
    return f"{ESSAYS}/{student.file_name}-{work.files[name][:8]}{PurePosixPath(name).suffix}"
