"""Brightspace: an assignment's download, the export and import of grades, and feedback files."""
import re
from collections.abc import Sequence

from grader.lms.base import (Column, Download, Feedback, Grade, Lms, Roster, graded_rows,
                             labels_of, naming_columns)
from grader.lms.download import Item
from grader.lms.sheets import as_csv
from grader.read.lms_names import parse_brightspace


class Brightspace(Lms):
    name = "Brightspace"
    has_own_numbers = True
    grade_header = r".+ Points Grade(?: <.*>)?"
    new_header = "{name} Points Grade"
    how_to_import = "under Grades, choose Enter Grades, then Import."
    how_to_send_feedback = ("among the assignment's submissions, choose Add Feedback Files. Then "
                            "publish the feedback.")

    def read_download(self, items: list[Item]) -> Download:
        return super().read_download([item for item in items if item.name != "index.html"])

    def exported(self, header: list[str]) -> bool:
        return bool(labels_of(header) & {"orgdefinedid", "endoflineindicator"})

    def maximum_text(self, roster: Roster, place: int) -> str:
        found = re.search(r"MaxPoints:([\d.,]+)", roster.sheet.header[place])
        return found[1] if found else ""

    def upload(self, header: list[str], column: Column, grades: Sequence[Grade]) -> bytes:
        first, *rows = graded_rows(header, naming_columns(header, ("orgdefinedid", "username")),
                                   column, grades)
        return as_csv([[*first, "End-of-Line Indicator"], *([*row, "#"] for row in rows)])

    def feedback_files(self, feedback: Feedback) -> dict[str, bytes]:
        for name in feedback.item_names:
            if parsed := parse_brightspace(name, True):
                return {f"{name.removesuffix(f' - {parsed.file}')}/feedback.html": feedback.page}
        return {}
