"""Blackboard: an assignment's download, and the Grade Center's download and upload."""
import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import takewhile

from grader.lms.base import (Column, Download, Grade, Lms, Roster, graded_rows, labels_of,
                             naming_columns)
from grader.lms.comments import with_our_comment
from grader.lms.download import Item
from grader.lms.sheets import Verbatim, as_csv, number_in
from grader.read.entries import DAMAGE
from grader.read.lms_names import Receipts

RECEIPT_BYTES = 1_000_000
COMMENT_HEADERS = ("Grading Notes", "Notes Format", "Feedback to Learner", "Feedback Format")


class Blackboard(Lms):
    name = "Blackboard"
    id_kind = "username"
    lists_download_ids = takes_comments = True
    grade_header = r"(?!(?:Weighted )?Total \[).+ \[Total Pts: \d.*\] ?\|\d+"
    how_to_import = "in the Grade Center, choose Work Offline, then Upload."

    def read_download(self, items: list[Item]) -> Download:
        """Take names from the receipts, as a file's name cannot show where a username starts."""
        named, receipts = [(item, self.parse(item)) for item in items], Receipts()
        for item, parsed in named:
            if parsed and parsed.file is None:
                with suppress(*DAMAGE), item.open() as stream:
                    receipts.add(parsed.owner, stream.read(RECEIPT_BYTES))
        return self.sort_items([(item, parsed and receipts.corrected(parsed, item.name))
                                for item, parsed in named])

    def exported(self, header: list[str]) -> bool:
        labels = labels_of(header)
        return "username" in labels and (bool(labels & {"lastaccess", "availability"})
                                         or any("[Total Pts" in cell for cell in header))

    def maximum_text(self, roster: Roster, place: int) -> str:
        found = re.search(r"\[Total Pts: ([\d.,]+)", roster.sheet.header[place])
        return found[1] if found else ""

    def upload_notices(self, header: list[str], column: Column,
                       grades: Sequence[Grade]) -> list[str]:
        if column.place is None:
            return ["Blackboard takes a new column as text, worth 0 points. For it to count, "
                    "create the column there, export again, and name it with --column."]
        if _may_hide_comments(header, column, grades):
            return ["The upload has no feedback, as it could replace comments that this export "
                    "does not show. To send feedback, export again with the comments."]
        return []

    def upload(self, header: list[str], column: Column, grades: Sequence[Grade]) -> bytes:
        first, *rows = graded_rows(header, naming_columns(header), column, grades)
        if _may_hide_comments(header, column, grades):
            return as_csv([first, *rows], quote_all=True)
        start = len(header) if column.place is None else column.place + 1
        exported = list(takewhile(COMMENT_HEADERS.__contains__, header[start:]))
        wanted = [name for name in COMMENT_HEADERS if name in exported or "Feedback" in name]
        for row, grade in zip(rows, grades):
            cells = dict(zip(exported, grade.cells[start:]))
            before = cells.get("Feedback to Learner", "")
            if (comment := with_our_comment(before, grade.comment)) != before:
                cells |= {"Feedback to Learner": comment, "Feedback Format": "HTML"}
            row += [Verbatim(cells.get(name, "")) for name in wanted]
        return as_csv([[*first, *wanted], *rows], quote_all=True)  # Its help asks for quotes.


def _may_hide_comments(header: list[str], column: Column, grades: Sequence[Grade]) -> bool:
    """Say whether someone has been marking in this column, and the export lacks their comments."""
    if column.place is None:
        return False
    exported = takewhile(COMMENT_HEADERS.__contains__, header[column.place + 1:])
    return "Feedback to Learner" not in exported and any(
        number_in(grade.cells[column.place]) is not None for grade in grades)
