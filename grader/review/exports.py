"""Writes the tables and feedback.zip. A file that someone has edited is first set aside."""
import hashlib
import io
import zipfile
from collections.abc import Iterator
from datetime import datetime
from itertools import count
from pathlib import PurePosixPath

from grader.gradebook.gradebook import Gradebook
from grader.gradebook.folder import FEEDBACK, GRADEBOOK, HISTORY, UPLOAD
from grader.gradebook.history import history_rows
from grader.gradebook.records import UploadSheet
from grader.gradebook.rows import gradebook_rows
from grader.lms.base import Grade
from grader.lms.known import BY_NAME
from grader.lms.sheets import Cell, as_csv, points_text
from grader.review.feedback import Returns
from grader.review.pauses import GiveWay, in_steps, never


class Exports:
    """The gradebook and the history have the whole term. The rest has the latest assignment."""

    def __init__(self, gradebook: Gradebook, give_way: GiveWay = never) -> None:
        self.gradebook, self.give_way = gradebook, give_way
        self.assignment, self.listed = gradebook.assignments[-1], gradebook.listed()
        self.returns = Returns(gradebook, self.assignment)
        self.notices: list[str] = []  # On what the files hold.
        self.copies: list[str] = []  # On what was set aside.

    def write(self) -> None:
        self._write(GRADEBOOK, self._table(gradebook_rows(self.listed, self.gradebook.parts)))
        self._write(HISTORY, self._table(history_rows(self.gradebook.history())))
        sheet = self.assignment.sheet
        self._write(UPLOAD, self._upload(sheet) if sheet else b"")
        self._write(FEEDBACK, self._feedback() if self.returns.lms.takes_feedback_files else b"")

    def _table(self, rows: Iterator[list[Cell]]) -> bytes:
        return as_csv(in_steps(rows, self.give_way))

    def _upload(self, sheet: UploadSheet) -> bytes:
        lms, column, grades, strangers = BY_NAME[sheet.lms], sheet.column, [], 0
        for student, whole in in_steps(self.listed, self.give_way):
            row, cells = whole.only(self.assignment.part_ids), sheet.rows.get(student.key)
            if not cells:
                strangers += any(map(student.attempt, self.assignment.part_ids))
            elif row.is_final and (column.place is None or cells[column.place].upper() != "EX"):
                points: Cell = (lms.excused if row.status == "excused"
                                else row.score * column.points / (row.max_score or 1))
                if points != "":
                    comment = self.returns.of(student).text if lms.takes_comments else ""
                    grades.append(Grade(cells, points, comment))
        self.notices.append(f"{UPLOAD} has {len(grades)} of {len(self.listed)} students, out of "
                            f"{points_text(column.points)}, in the column {column.header!r}.")
        if column.place is None:
            self.notices[-1] += " That is a new column: --column, or COLUMN= with make, picks " \
                                "another."
        self.notices += lms.upload_notices(sheet.header, column, grades)
        if strangers:
            self.notices.append(f"Submissions that match no single row of the roster, and so are "
                                f"not in {UPLOAD}: {strangers}. The gradebook's notes say whose.")
        return lms.upload(sheet.header, column, grades)

    def _feedback(self) -> bytes:
        stream, reached = io.BytesIO(), 0
        written: set[str] = set()
        with zipfile.ZipFile(stream, "w") as archive:
            for student, _ in in_steps(self.listed, self.give_way):
                files = self.returns.of(student).files
                reached += bool(files)
                for name in sorted(files.keys() - written):
                    archive.writestr(zipfile.ZipInfo(name), files[name], zipfile.ZIP_DEFLATED, 1)
                    written.add(name)
        lms = self.returns.lms
        self.notices.append(f"{FEEDBACK} has feedback for {reached} of {len(self.listed)} "
                            f"students, for {lms.name}.")
        if lms.numbers_groups and not self.assignment.sheet:
            self.notices.append("If this is group work, give the roster before you upload it, as "
                                "a group's number could be taken for a student's.")
        return stream.getvalue() if written else b""

    def _write(self, name: str, content: bytes) -> None:
        """Write a file, or remove it if there is no content."""
        term, folder = self.gradebook.term, self.gradebook.folder
        old = (folder.path / name).read_bytes() if folder.has(name) else b""
        digests = [hashlib.sha256(each).hexdigest() for each in (old, content)]
        ours = term.load("written", name, list[str]) or []
        if old and old != content and digests[0] not in ours:
            copy = self._free_name(PurePosixPath(name))
            folder.write(copy, old)
            self.copies.append(f"{name} was not as this release left it, so it is kept as {copy}. "
                               "An edit there changes no grade: use --adjust.")
        if digests[1] not in ours or old != content:
            term.save("written", name, digests)  # After a kill, either may be there.
            term.commit()
        if not content:
            folder.remove(name)
        elif old != content:
            folder.write(name, content)

    def _free_name(self, name: PurePosixPath) -> str:
        names = (f"{name.stem}-{datetime.now():%Y-%m-%d}-copy{number}{name.suffix}"
                 for number in count(1))
        return next(name for name in names if not self.gradebook.folder.has(name))


def not_uploaded(gradebook: Gradebook) -> Iterator[str]:
    """Name the earlier assignments whose grades have changed in this run."""
    changed = {part for change in gradebook.changes if not change.is_first for part in change.parts}
    *earlier, latest = gradebook.assignments
    for assignment in earlier:
        if assignment.sheet and changed.intersection(assignment.part_ids) - {*latest.part_ids}:
            options = " ".join(f"--part {part}" for part in assignment.part_ids)
            yield (f"An earlier assignment's grades changed. For its {UPLOAD}, run: "
                   f"slm class --out {gradebook.folder.path} {options}")
