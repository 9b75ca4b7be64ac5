"""Writes the tables and the LMS's uploads. A file that someone has edited is first set aside."""
import hashlib
import io
import zipfile
from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import count
from pathlib import PurePosixPath

from msgspec import Struct

from grader.gradebook.gradebook import Gradebook
from grader.gradebook.folder import FEEDBACK, GRADEBOOK, HISTORY, UPLOAD, UPLOAD_COMMENTS
from grader.gradebook.history import history_rows
from grader.gradebook.records import UploadSheet
from grader.gradebook.rows import gradebook_rows
from grader.lms.base import Grade, Lms
from grader.lms.known import BY_NAME
from grader.lms.sheets import Cell, as_csv, points_text
from grader.lms.text import few_of
from grader.review.feedback import Returns
from grader.review.pauses import GiveWay, in_steps, never


class Offered(Struct):
    """An assignment's feedback as it was last written, by each file's name in the zip."""

    gists: dict[str, str]
    changed: set[str]  # Since the instructor last deleted the zip of changes.


class Exports:
    """The gradebook and the history have the whole term. The rest has the latest assignment."""

    def __init__(self, gradebook: Gradebook, give_way: GiveWay = never) -> None:
        self.gradebook, self.give_way = gradebook, give_way
        self.assignment, self.listed = gradebook.assignments[-1], gradebook.listed()
        self.returns = Returns(gradebook, self.assignment)
        self.notices: list[str] = []  # On what the files hold.
        self.steps: list[str] = []  # By which the LMS takes them, in order.
        self.copies: list[str] = []  # On what was set aside.

    def write(self) -> None:
        self._write(GRADEBOOK, self._table(gradebook_rows(self.listed, self.gradebook.parts)))
        self._write(HISTORY, self._table(history_rows(self.gradebook.history())))
        sheet = self.assignment.sheet
        self._warn_of_lateness(BY_NAME[sheet.lms if sheet else self.assignment.lms])
        uploads = self._uploads(sheet) if sheet else (b"", b"")
        for name, content in zip((UPLOAD, UPLOAD_COMMENTS), uploads):
            self._write(name, content)
        if not sheet and self.returns.lms.how_to_import:
            self.notices.append(f"For a file of grades that {self.returns.lms.name} can import, "
                                "add --roster, or ROSTER= with make.")
        self._write(FEEDBACK, self._feedback())
        if self.steps:
            self.notices += ["To hand back, in this order:",
                             *(f"  {number}. {step}" for number, step in enumerate(self.steps, 1))]

    def _table(self, rows: Iterator[list[Cell]]) -> bytes:
        return as_csv(in_steps(rows, self.give_way))

    def _warn_of_lateness(self, lms: Lms) -> None:
        late = [student.name for student, row in self.listed
                if any(part.cells.get("late") and part.status != "excused"
                       for part in row.only(self.assignment.part_ids).parts.values())]
        if late and lms.if_late:
            self.steps.append(f"Lateness is already taken off for: {few_of(late)}. {lms.if_late}")

    def _uploads(self, sheet: UploadSheet) -> tuple[bytes, bytes]:
        """Return the file of grades, and any file of comments."""
        lms, column, grades = BY_NAME[sheet.lms], sheet.column, []
        for student, whole in in_steps(self.listed, self.give_way):
            row, cells = whole.only(self.assignment.part_ids), sheet.rows.get(student.key)
            if cells and row.is_final and (column.place is None
                                           or cells[column.place].upper() != "EX"):
                points: Cell = (lms.excused if row.status == "excused"
                                else row.score * column.points / (row.max_score or 1))
                if points != "":
                    comment = self.returns.of(student).text if lms.takes_comments else ""
                    grades.append(Grade(student.name, cells, points, comment))
        self.notices.append(f"{UPLOAD} has {len(grades)} of {len(self.listed)} students, out of "
                            f"{points_text(column.points)}, in the column {column.header!r}.")
        if column.place is None:
            self.notices[-1] += " That is a new column: --column, or COLUMN= with make, picks " \
                                "another."
        self.notices += lms.upload_notices(sheet.header, column, grades)
        if strangers := self.returns.strangers:
            self.notices.append(f"Submissions that match no single row of the roster, and so are "
                                f"not in {UPLOAD}: {strangers}. The gradebook's notes say whose.")
        if grades and lms.how_to_import:
            self.steps += filter(None, [lms.before_import,
                                        f"Import {UPLOAD} into {lms.name}: {lms.how_to_import}"])
        if comments := lms.comments_upload(sheet.header, column, grades):
            self.steps.append(f"Import {UPLOAD_COMMENTS} in the same way. It has the feedback for "
                              "those on whom no teacher has commented.")
        return lms.upload(sheet.header, column, grades), comments

    def _feedback(self) -> bytes:
        lms = self.returns.lms
        if self.returns.why_no_files:
            self.notices.append(f"There is no {FEEDBACK}. {self.returns.why_no_files}")
        if self.returns.why_no_files or not lms.how_to_send_feedback:
            return b""
        returned = [self.returns.of(student) for student, _ in in_steps(self.listed, self.give_way)]
        files = {name: content for each in returned for name, content in each.files.items()}
        self.notices.append(f"{FEEDBACK} has feedback for "
                            f"{sum(bool(each.files) for each in returned)} of {len(self.listed)} "
                            f"students, for {lms.name}.")
        if lms.repeats_feedback:
            self._offer_changes(files,
                                {name: each.gist for each in returned for name in each.files})
        elif files:
            self.steps.append(f"Upload {FEEDBACK} to {lms.name}: {lms.how_to_send_feedback}")
        return self._zipped(files, files)

    def _offer_changes(self, files: dict[str, bytes], gists: dict[str, str]) -> None:
        """Gather changes until their zip is deleted, as we cannot see what has been uploaded."""
        term, lms = self.gradebook.term, self.returns.lms
        zip_name = f"feedback-changes-{'-'.join(self.assignment.part_ids)}.zip"
        before, changed = term.load("offered", zip_name, Offered), set()
        if before:
            waiting = before.changed if self.gradebook.folder.has(zip_name) else set()
            changed = {name for name in gists
                       if name in waiting or gists[name] != before.gists.get(name)}
        self._write(zip_name, self._zipped(files, sorted(changed)))
        term.save("offered", zip_name, Offered(gists, changed))
        term.commit()
        if changed:
            self.steps += [
                f"Upload {zip_name}, with the {len(changed)} of {len(files)} that changed, to "
                f"{lms.name}: {lms.how_to_send_feedback} If you have sent no feedback for this "
                f"assignment yet, upload {FEEDBACK} instead.",
                f"Then delete {zip_name}. Until you do, each run adds its changes to it."]
        elif files:
            self.steps.append(f"Upload {FEEDBACK} to {lms.name}: {lms.how_to_send_feedback} " + (
                "Skip this if you have done it: no feedback has changed, and each upload repeats "
                "everyone's comment." if before else "Later changes get a zip of their own."))

    def _zipped(self, files: dict[str, bytes], names: Iterable[str]) -> bytes:
        stream = io.BytesIO()
        with zipfile.ZipFile(stream, "w") as archive:
            for name in in_steps(names, self.give_way):
                archive.writestr(zipfile.ZipInfo(name), files[name], zipfile.ZIP_DEFLATED, 1)
        return stream.getvalue() if archive.filelist else b""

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
