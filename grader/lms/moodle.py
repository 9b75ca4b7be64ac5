"""Moodle: Download All Submissions, the grading worksheet, and feedback files in a zip."""
import re
from collections.abc import Sequence

from grader.lms.base import Column, Feedback, Grade, Lms, Person, Roster, labels_of
from grader.lms.comments import with_our_comment
from grader.lms.download import Item
from grader.lms.sheets import Cell, as_csv
from grader.lms.text import label_of
from grader.read.lms_names import LmsName, parse_moodle

GROUP_WORDS = re.compile(r"\b(?:team|group|pair)|\d$", re.IGNORECASE)


class Moodle(Lms):
    name = "Moodle"
    has_own_numbers = numbers_groups = lists_download_ids = True
    takes_comments = takes_feedback_files = True
    grade_header = "(?i)grade"
    new_header = ""  # A worksheet belongs to one assignment.

    def parse(self, item: Item) -> LmsName | None:
        return parse_moodle(item.name, item.is_folder)

    def exported(self, header: list[str]) -> bool:
        return {"identifier", "grade"} <= labels_of(header)

    def time_text(self, roster: Roster, person: Person) -> str:
        place = roster.sheet.column("lastmodifiedsubmission")
        return "" if place is None else person.cells[place].strip("-")

    def maximum_text(self, roster: Roster, place: int) -> str:
        if (maximum := roster.sheet.column("maximumgrade")) is None:
            return ""
        return next(filter(None, (person.cells[maximum] for person in roster.people)), "")

    def upload(self, header: list[str], column: Column, grades: Sequence[Grade]) -> bytes:
        labels = {place: label for place, cell in enumerate(header) if (label := label_of(cell))}

        def cell(grade: Grade, place: int) -> Cell:
            if labels[place] == "feedbackcomments":
                return with_our_comment(grade.cells[place], grade.comment)
            return grade.points if place == column.place else grade.cells[place]

        return as_csv([[header[place] for place in labels],
                       *([cell(grade, place) for place in labels] for grade in grades)])

    def feedback_files(self, feedback: Feedback) -> dict[str, bytes]:
        # Moodle goes by the number alone, and a group's may be that of some other participant.
        if not feedback.number.isdigit() or (not feedback.is_listed
                                             and GROUP_WORDS.search(feedback.name)):
            return {}
        name = re.sub(r'[_/\\:*?"<>|]', " ", feedback.name).lstrip(".~ ") or "Participant"
        return {f"{name}_{feedback.number}_assignsubmission_file/feedback.html": feedback.page}


class MoodleGradebook(Lms):
    """The export of Moodle's gradebook, which has no participant numbers."""

    name = "Moodle gradebook"

    def exported(self, header: list[str]) -> bool:
        return {"idnumber", "emailaddress"} <= labels_of(header)
