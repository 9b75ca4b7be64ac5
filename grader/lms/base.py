"""The shape that every LMS has: a download, a roster, an upload and feedback.

The defaults describe a plain list of students. Each LMS's module overrides what it does otherwise.
"""
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple
from unicodedata import normalize

from grader.errors import UsageError
from grader.lms.download import Item
from grader.lms.sheets import Cell, Sheet, as_csv
from grader.lms.submitter import HandIn, Submitter
from grader.lms.text import label_of, one_line
from grader.read.lms_names import PARSERS, LmsName

# Header labels. The first id that a roster has is the one that the gradebook shows.
IDS = ("identifier", "id", "username", "orgdefinedid", "idnumber", "sid", "studentid", "userid",
       "sisuserid", "sisloginid", "emailaddress", "email", "rosteridentifier", "githubusername")
GROUPS = ("group", "groupname", "team")
PARTICIPANT = "participant"  # The label for Moodle's identifier, which holds for one assignment.
FULL_NAMES = ("student", "fullname", "name", "studentname")
GIVEN_NAMES, FAMILY_NAMES = ("firstname", "givenname"), ("lastname", "surname", "familyname")


class Download(NamedTuple):
    lms: "Lms"
    submitters: list[Submitter]
    strays: list[str]  # Files that belong to nobody.


class Person(NamedTuple):
    """A row of a roster."""

    name: str
    ids: dict[str, str]  # By the column's label.
    name_keys: set[str]
    group: str
    cells: list[str]

    @property
    def id(self) -> str:
        return next(iter(self.ids.values()))

    @property
    def lasting_ids(self) -> dict[str, str]:
        """Return, by kind, the ids that hold all term."""
        return {label.replace("emailaddress", "email"): text for label, text in self.ids.items()
                if label != PARTICIPANT
                and ("@" in text or "email" not in label and label_of(text))}


class Roster(NamedTuple):
    lms: "Lms"
    sheet: Sheet
    people: list[Person]


class Column(NamedTuple):
    header: str
    points: float  # What the totals are scaled to.
    place: int | None = None  # None for one that the LMS does not have yet.
    maximum: float | None = None  # None where the roster does not say.


class Grade(NamedTuple):
    name: str
    cells: list[str]  # The student's row of the roster.
    points: Cell
    comment: str


class Feedback(NamedTuple):
    """What one student, or one group, is to get."""

    name: str
    number: str  # The student's, in this assignment.
    item_names: list[str]  # Of their work, in the download.
    page: bytes
    text: str
    source_of: Callable[[str], bytes]  # Returns a file that they handed in, or else no bytes.


class Lms:
    name = "folders"

    # The download.
    id_kind = ""  # The roster's label for the download's ids, if they last all term.
    has_own_numbers = False  # Its ids would match another system's only by chance.
    numbers_groups = False  # A group's id looks like a student's.
    files_groups_under_a_member = False
    numbers_each_upload = False  # An item's name is never used again.

    def parse(self, item: Item) -> LmsName | None:
        return PARSERS[self.name](item.name, item.is_folder)

    def owns(self, item: Item) -> bool:
        return bool(self.parse(item))

    def read_download(self, items: list[Item]) -> Download:
        return self.sort_items([(item, self.parse(item)) for item in items])

    def sort_items(self, named: list[tuple[Item, LmsName | None]]) -> Download:
        by_owner = defaultdict(list)
        for item, parsed in named:
            if parsed:
                by_owner[parsed.owner].append((item, parsed))
        return Download(self, [self._submitter(theirs) for theirs in by_owner.values()],
                        [item.name for item, parsed in named if not parsed])

    def _submitter(self, theirs: list[tuple[Item, LmsName]]) -> Submitter:
        hand_ins: dict[str, HandIn] = {}
        for item, parsed in theirs:
            hand_in = hand_ins.setdefault(parsed.attempt, HandIn(time=parsed.time))
            hand_in.marked_late |= parsed.late
            if parsed.file or item.is_folder:
                hand_in.items.append(replace(item, name=parsed.file or item.name))
                hand_in.names.append(one_line(item.name))
        if len(hand_ins) > 1 and not all(each.time for each in hand_ins.values()):
            raise UsageError(f"Cannot read the dates of {parsed.name}'s attempts, as in "
                             f"{item.name!r}, so the newest is in doubt. Set the LMS to English "
                             "and download again, or remove the older attempts.")
        submitter = Submitter(parsed.name, parsed.id,
                              sorted(hand_ins.values(), key=lambda each: each.time or datetime.min))
        if self.id_kind:
            submitter.ids[self.id_kind] = submitter.id
        else:
            submitter.number = submitter.id
        return submitter

    def group_key(self, name: str) -> str:
        """Spell a group's name without what the LMS drops to make a file name of it."""
        return re.sub(r"""amp;|[\s_&<>"'`|:\\/*?]""", "", normalize("NFKC", name).casefold())

    # The roster.
    lists_download_ids = False  # Its first id is the one in the download's names.

    def exported(self, header: list[str]) -> bool:
        """Say whether a roster with this header is this LMS's."""
        return False

    def time_text(self, roster: Roster, person: Person) -> str:
        """Return when the roster says that someone handed in, or else no text."""
        return ""

    def deadline_texts(self, roster: Roster, person: Person) -> list[str] | None:
        """Return someone's own due date and extension, or None if the roster cannot show them."""
        return None

    # The upload.
    grade_header = "$^"  # Matches the header of a column of grades.
    new_header = "{name}"  # Empty where the LMS takes no new column.
    excused = ""  # What the LMS reads as excused.
    takes_comments = False
    before_import = ""  # These steps are printed for the instructor.
    how_to_import = ""
    if_late = ""  # What to do where the totals have lost points for lateness.

    def grade_columns(self, roster: Roster) -> list[int]:
        return [place for place, header in enumerate(roster.sheet.header)
                if re.fullmatch(self.grade_header, header)]

    def maximum_text(self, roster: Roster, place: int) -> str:
        return ""

    def upload_notices(self, header: list[str], column: Column,
                       grades: Sequence[Grade]) -> list[str]:
        """Return what the instructor must know before importing the upload."""
        return []

    def upload(self, header: list[str], column: Column, grades: Sequence[Grade]) -> bytes:
        return as_csv(graded_rows(header, naming_columns(header), column, grades))

    def comments_upload(self, header: list[str], column: Column, grades: Sequence[Grade]) -> bytes:
        """Return a second file to import, where the first cannot hold our comments."""
        return b""

    # The feedback.
    how_to_send_feedback = ""  # Empty where the LMS takes no files.
    repeats_feedback = False  # Each upload adds a comment, and replaces none.

    def why_no_feedback_files(self, header: list[str], has_strangers: bool) -> str:
        """Say why a file could reach the wrong student. With no roster, the header is empty."""
        return ""

    def feedback_files(self, feedback: Feedback) -> dict[str, bytes]:
        """Return what goes in feedback.zip, by path."""
        return {}


def labels_of(header: list[str]) -> set[str]:
    return set(map(label_of, header))


def naming_columns(header: list[str],
                   labels: Iterable[str] = (*FULL_NAMES, *FAMILY_NAMES, *GIVEN_NAMES, *IDS),
                   ) -> list[int]:
    return [place for place, cell in enumerate(header) if label_of(cell) in labels]


def graded_rows(header: list[str], places: list[int], column: Column,
                grades: Sequence[Grade]) -> list[list[Cell]]:
    """Return a header and a row per grade: these columns of the roster, and then the points."""
    return [[*(header[place] for place in places), column.header],
            *([*(grade.cells[place] for place in places), grade.points] for grade in grades)]
