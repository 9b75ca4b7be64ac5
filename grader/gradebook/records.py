"""What the folder keeps of a term. A later release may add fields, each with a default."""
from datetime import datetime

from msgspec import Struct

from grader.course.settings import Late, Submissions
from grader.lms.base import Column
from grader.record import Check, Part


class Cells(Struct):
    """Where a notebook's cells lie in the code that was kept of it."""

    notebook: str
    starts: dict[int, int]  # By the cell's number: its first line.
    saved: str = ""  # The digest of the whole notebook, which has its prose and its outputs.


class Work(Struct, kw_only=True):
    """The files of one part, as staff read them. Each digest is a key of the table of files."""

    files: dict[str, str] = {}  # By name, with what needs a mark first.
    version: str = ""  # Changes with any of them. Empty if they are not known.
    essays: dict[str, str] = {}  # By criterion marked by hand: the version of its files alone.
    is_handed_in: bool = False
    cells: dict[str, Cells] = {}  # By name, for a file that came as a notebook.

    def place_of(self, name: str, line: int) -> str:
        """Return a line's place as the student's editor shows it."""
        if not (cells := self.cells.get(name)):
            return f"{name}:{line}"
        cell = max((cell for cell, start in cells.starts.items() if start <= line), default=1)
        return f"{cells.notebook}, cell {cell}, line {line - cells.starts.get(cell, 1) + 1}"

    def version_of(self, criterion: str) -> str:
        return self.essays.get(criterion, self.version)


class Attempt(Struct, kw_only=True):
    work: Work
    submission: str = ""  # The digest of all that is needed to grade it again, if that was kept.
    result: str = ""  # With the part's id, the key of its `PartResult`.
    time: datetime | None = None  # With no zone, it is on the course's clock.
    marked_late: bool = False
    lms_deadline: datetime | None = None  # The student's own, with any extension granted there.
    submission_number: int | None = None
    source: str = ""  # Whose it was in the download. A group's members have the same.
    item_names: list[str] = []  # Of its files and folders in the download.
    upload: str = ""  # A digest of the upload that `time` and `marked_late` belong to.
    notes: list[str] = []  # For the student.
    first_failed_a_gate: bool | None = None  # When it was first graded.

    def date_from(self, earlier: "Attempt") -> None:
        """Work is no later than the first upload that held it as it is now."""
        self.time, self.marked_late, self.upload = earlier.time, earlier.marked_late, earlier.upload


class PartResult(Struct, kw_only=True):
    """What the grader made of one part, before penalties and decisions."""

    part: Part
    problem: str = ""
    notes: list[str] = []
    confined: bool = True
    revealed: dict[str, dict[int, Check]] = {}  # For staff alone. See `Revealed`.


class Student(Struct, kw_only=True):
    key: str  # Never changes. Decisions name the student by it.
    name: str
    id: str  # The first that they were seen with. No other student has it.
    file_name: str
    ids: dict[str, str] = {}  # Those that last all term, by kind.
    numbers: dict[str, str] = {}  # By part: an id that may hold for that assignment only.
    names: list[str] = []  # Every spelling that was seen.
    short_name: str = ""
    is_listed: bool = False  # On some roster.
    attempts: dict[str, list[Attempt]] = {}  # By part. The last one counts.
    notes: dict[str, list[str]] = {}  # By part, for staff.
    ungraded: list[str] = []  # Parts that they handed in, but too few others did.
    faults: dict[str, str] = {}  # By part: why the grader gave no result. The next run tries again.

    def attempt(self, part_id: str) -> Attempt | None:
        return attempts[-1] if (attempts := self.attempts.get(part_id)) else None

    def work(self, part_id: str) -> Work:
        return attempt.work if (attempt := self.attempt(part_id)) else Work()


class PartRules(Struct, kw_only=True):
    """A part as the course had it when it was last graded."""

    blank: Part  # The result of no work.
    own_files: list[str] = []
    used_files: list[str] = []  # Those of other parts that it runs on.
    official: list[str] = []  # The criteria whose checks have the same names for everyone.
    self_tests: list[str] = []
    starter: Work | None = None
    late: Late = Late()  # With this part's own deadline and extensions.
    submissions: Submissions = Submissions()


class UploadSheet(Struct, kw_only=True):
    """The roster of an assignment, from which upload.csv is made."""

    text: str  # As it was given.
    lms: str
    header: list[str]
    column: Column
    rows: dict[str, list[str]]  # By the student's key.


class Assignment(Struct, kw_only=True):
    """Parts that are graded together, and go to one column of the LMS."""

    part_ids: list[str]
    title: str
    lms: str
    sheet: UploadSheet | None = None
    strays: list[str] = []
