"""Moodle: Download All Submissions, the grading worksheet, and feedback files in a zip."""
import re
from collections.abc import Sequence

from grader.lms.base import GROUPS, Column, Feedback, Grade, Lms, Person, Roster, labels_of
from grader.lms.comments import has_teachers_words, with_our_comment
from grader.lms.sheets import Cell, as_csv
from grader.lms.text import few_of, label_of
from grader.read.lms_names import parse_moodle

EXTENSION = re.compile(r"(?i)extension\sgranted\suntil:?\s*(.*?)(?: - |$)")
COMMENTS = "feedbackcomments"


class Moodle(Lms):
    name = "Moodle"
    has_own_numbers = numbers_groups = lists_download_ids = takes_comments = True
    grade_header = "(?i)grade"
    new_header = ""  # A worksheet belongs to one assignment.
    before_import = ("If staff have graded or commented in Moodle since this worksheet was "
                     "downloaded, get a fresh one, and run again with --roster and no download. "
                     "Otherwise the import writes over their comments.")
    how_to_import = ('among the assignment\'s submissions, choose "Upload grading worksheet". Tick '
                     '"Allow updating records that have been modified more recently in Moodle", or '
                     "it skips everyone whom an earlier upload has reached.")
    how_to_send_feedback = 'choose "Upload multiple feedback files in a zip".'

    def exported(self, header: list[str]) -> bool:
        return {"identifier", "grade"} <= labels_of(header)

    def time_text(self, roster: Roster, person: Person) -> str:
        place = roster.sheet.column("lastmodifiedsubmission")
        return "" if place is None else person.cells[place].strip("-")

    def deadline_texts(self, roster: Roster, person: Person) -> list[str]:
        """Once anyone has an override, the worksheet has everyone's due date."""
        due, status = ("" if place is None else person.cells[place]
                       for place in map(roster.sheet.column, ("duedate", "status")))
        return [text for text in (due.strip("-"), *EXTENSION.findall(status)) if text]

    def maximum_text(self, roster: Roster, place: int) -> str:
        if (maximum := roster.sheet.column("maximumgrade")) is None:
            return ""
        return next(filter(None, (person.cells[maximum] for person in roster.people)), "")

    def upload_notices(self, header: list[str], column: Column,
                       grades: Sequence[Grade]) -> list[str]:
        if COMMENTS not in labels_of(header):
            return ['The worksheet has no comments. To send feedback in them, turn on "Feedback '
                    'comments" in the assignment\'s settings, and download it again.']
        if names := [grade.name for grade in grades if _is_commented(header, grade)]:
            return ["A teacher's comment is left alone, and so gets no feedback added, for: "
                    f"{few_of(names)}. Their pages are in reports/."]
        return []

    def upload(self, header: list[str], column: Column, grades: Sequence[Grade]) -> bytes:
        """A comment is exported without its formatting, so it is lost by going back as it came."""
        return _worksheet(header, column, grades,
                          not any(_is_commented(header, grade) for grade in grades))

    def comments_upload(self, header: list[str], column: Column, grades: Sequence[Grade]) -> bytes:
        others = [grade for grade in grades if not _is_commented(header, grade)]
        return _worksheet(header, column, others, True) if 0 < len(others) < len(grades) else b""

    def why_no_feedback_files(self, header: list[str], has_strangers: bool) -> str:
        """In group work, some releases read a file's number as a group's and some as a person's."""
        if not labels_of(header).isdisjoint(GROUPS):
            return ("In group work, some releases of Moodle would give a file to another group. "
                    "Feedback goes in the worksheet's comments instead.")
        if not header or has_strangers and not self.exported(header):
            return ("This could be group work, where Moodle may give a file to the wrong student. "
                    "Give the grading worksheet to --roster.")
        return ""

    def feedback_files(self, feedback: Feedback) -> dict[str, bytes]:
        # Work under another number is a group's, even if today's roster does not say so.
        numbers = {parsed.id for name in feedback.item_names
                   if (parsed := parse_moodle(name, True))}
        if not feedback.number.isdigit() or numbers - {feedback.number}:
            return {}
        name = re.sub(r'[_/\\:*?"<>|]', " ", feedback.name).lstrip(".~ ") or "Participant"
        return {f"{name}_{feedback.number}_assignsubmission_file/feedback.html": feedback.page}


class MoodleGradebook(Lms):
    """The export of Moodle's gradebook, which has no participant numbers."""

    name = "Moodle gradebook"
    how_to_import = ("under Grades, choose Import, then CSV file. Map the email address to the "
                     "user, and the last column to the grade item.")

    def exported(self, header: list[str]) -> bool:
        return {"idnumber", "emailaddress"} <= labels_of(header)


def _is_commented(header: list[str], grade: Grade) -> bool:
    return any(label_of(title) == COMMENTS and has_teachers_words(cell)
               for title, cell in zip(header, grade.cells))


def _worksheet(header: list[str], column: Column, grades: Sequence[Grade],
               with_comments: bool) -> bytes:
    labels = {place: label for place, cell in enumerate(header)
              if (label := label_of(cell)) and (with_comments or label != COMMENTS)}

    def cell(grade: Grade, place: int) -> Cell:
        if labels[place] == COMMENTS:
            return with_our_comment("", grade.comment)
        return grade.points if place == column.place else grade.cells[place]

    return as_csv([[header[place] for place in labels],
                   *([cell(grade, place) for place in labels] for grade in grades)])
