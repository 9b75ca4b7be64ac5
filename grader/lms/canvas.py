"""Canvas: Download Submissions, the gradebook's export and import, and Re-Upload Submissions."""
import io
import json
import re
import tarfile
import zipfile
from collections.abc import Sequence
from typing import Literal

from grader.lms.base import (Column, Download, Feedback, Grade, Lms, Roster, graded_rows,
                             labels_of)
from grader.lms.documents import WRITERS
from grader.lms.download import Item
from grader.lms.sheets import as_csv, number_in
from grader.lms.text import label_of
from grader.read.lms_names import parse_canvas

# Its importer goes by position.
NAMING = ("student", "lastname", "firstname", "id", "sisuserid", "sisloginid", "integrationid",
          "rootaccount", "section")
TAR_MODES: dict[str, Literal["w", "w:gz", "w:bz2", "w:xz"]] = {
    ".tar": "w", ".tgz": "w:gz", ".gz": "w:gz", ".tbz": "w:bz2", ".tbz2": "w:bz2", ".bz2": "w:bz2",
    ".txz": "w:xz", ".xz": "w:xz"}
CARRIERS = (".zip", ".py", ".ipynb", ".md", ".txt", *TAR_MODES, *WRITERS)  # The best comes first.
RULE = "Your file starts below this line. The line numbers above count from there."


class Canvas(Lms):
    name = "Canvas"
    id_kind = "id"
    has_own_numbers = files_groups_under_a_member = numbers_each_upload = True
    lists_download_ids = repeats_feedback = True
    grade_header = r".+ \(\d+\)"
    excused = "EX"
    how_to_import = "under Grades, choose Import."
    if_late = ("If Canvas's own late policy is on, they would pay twice. Turn it off in the "
               "gradebook's settings, or set percent_per_day = 0 in course.toml and run again.")
    how_to_send_feedback = "on the assignment's page, choose Re-Upload Submissions."

    def read_download(self, items: list[Item]) -> Download:
        download = super().read_download(items)
        for submitter in download.submitters:
            if submitter.name == "anon":  # An anonymous id holds for one assignment.
                submitter.number = submitter.ids.pop(self.id_kind)
        return download

    def group_key(self, name: str) -> str:
        return label_of(name)

    def exported(self, header: list[str]) -> bool:
        labels = labels_of(header)
        return {"id", "section"} <= labels and bool(labels & {"student", "lastname"})

    def grade_columns(self, roster: Roster) -> list[int]:
        with_points = [place for place in range(len(roster.sheet.header))
                       if number_in(self.maximum_text(roster, place)) is not None]
        return sorted({*super().grade_columns(roster), *with_points})

    def maximum_text(self, roster: Roster, place: int) -> str:
        return next((cells[place] for _, cells in roster.sheet.rows[:3]
                     if "pointspossible" in labels_of(cells)), "")

    def upload(self, header: list[str], column: Column, grades: Sequence[Grade]) -> bytes:
        labels = [label_of(cell) for cell in header]
        places = [labels.index(label) for label in NAMING if label in labels]
        rows = graded_rows(header, places, column, grades)
        if column.maximum is not None:  # This row sets the maximum.
            rows.insert(1, ["Points Possible", *[""] * (len(places) - 1), f"{column.maximum:.15g}"])
        return as_csv(rows, bom=False)  # Canvas would take a BOM for part of the first header.

    def feedback_files(self, feedback: Feedback) -> dict[str, bytes]:
        """The student gets a file under one of their own files' names, so it is of that kind."""
        for suffix in CARRIERS:
            for name in sorted(feedback.item_names, key=lambda name: "_test_" in name):
                if name.lower().endswith(suffix) and (parsed := parse_canvas(name, False)):
                    file = parsed.file or ""
                    return {_name_for_upload(name, file): _carrier(suffix, file, feedback)}
        return {}


def _name_for_upload(name: str, file: str) -> str:
    """Keep the download's name, but for the pieces between underscores that Canvas misreads.

    It takes the first two numbers for the ids of the student and the file, and it drops a file
    whose last piece starts with "link". The student sees none of this name.
    """
    *owner, user, attachment, _ = name.removesuffix(file).split("_")
    return "_".join([*(f"no{piece}" if piece.isdigit() else piece for piece in owner), user,
                     attachment, re.sub(r"(?<![^_])(?=link[^_]*$)", "feedback-", file)])


def _carrier(suffix: str, name: str, feedback: Feedback) -> bytes:
    if suffix in WRITERS:
        return WRITERS[suffix](feedback.text.splitlines())
    stream = io.BytesIO()
    if suffix == ".zip":
        with zipfile.ZipFile(stream, "w") as archive:
            archive.writestr(zipfile.ZipInfo("feedback.html"), feedback.page, zipfile.ZIP_DEFLATED)
    elif suffix in TAR_MODES:
        with tarfile.open(fileobj=stream, mode=TAR_MODES[suffix]) as tar:
            member = tarfile.TarInfo("feedback.html")
            member.size = len(feedback.page)
            tar.addfile(member, io.BytesIO(feedback.page))
    elif suffix == ".ipynb":
        cell = {"cell_type": "raw", "metadata": {}, "source": feedback.text}
        stream.write(json.dumps({"cells": [cell], "metadata": {}, "nbformat": 4,
                                 "nbformat_minor": 4}).encode())
    else:
        margin = {".py": "# ", ".md": "    ", ".txt": ""}[suffix]
        source = feedback.source_of(name)
        lines = feedback.text.splitlines() + (["", RULE] if source else [])
        stream.write("".join(f"{margin}{line}".rstrip() + "\n" for line in lines).encode() + source)
    return stream.getvalue()
