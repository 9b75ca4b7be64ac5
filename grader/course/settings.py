"""The shape of assignment/course.toml, and its defaults. docs/course.md explains each key."""
from datetime import datetime
from typing import Annotated

from msgspec import Meta, field

from grader.course.rubric import ImportName, InnerPath, Percent, Points, Table

MB = 1_000_000
Positive = Annotated[float, Meta(gt=0)]
Chance = Annotated[float, Meta(gt=0, lt=1)]


class Submissions(Table, kw_only=True, frozen=True):
    free: Annotated[int, Meta(ge=0)] = 10
    penalty: Points = 0


class Deadline(Table, kw_only=True, frozen=True):
    due: datetime | None = None
    extensions: dict[str, datetime] = {}


class Late(Deadline, kw_only=True, frozen=True):
    time_zone: str = ""
    grace_minutes: Annotated[float, Meta(ge=0)] = 0
    percent_per_day: Percent = 10
    max_percent: Percent = 100
    parts: dict[str, Deadline] = {}

    def __post_init__(self) -> None:
        if self.time_zone:
            from zoneinfo import ZoneInfo

            try:
                ZoneInfo(self.time_zone)
            except (KeyError, ValueError, OSError):
                raise ValueError(f"there is no time_zone {self.time_zone!r}. Name one such as "
                                 "Europe/Berlin or America/New_York") from None
        elif any(moment and not moment.tzinfo for table in (self, *self.parts.values())
                 for moment in (table.due, *table.extensions.values())):
            raise ValueError("a datetime needs its offset from UTC, unless time_zone is set")


class Style(Table, kw_only=True, frozen=True):
    max_line_length: int = 100
    ignore_in_tests: list[str] = field(default_factory=lambda: ["E711", "E712"])
    only_in_notebooks: list[str] = field(default_factory=lambda: ["F63", "F7", "F82"])


class Randomness(Table, kw_only=True, frozen=True):
    tolerance: Chance = 0.05
    false_failure_rate: Chance = 1e-9


class Limits(Table, kw_only=True, frozen=True):
    call_seconds: Positive = 2
    test_seconds: Positive = 6
    part_seconds: Positive = 50
    memory_mb: Positive = 200
    file_mb: Positive = 16
    disk_mb: Positive = 64
    answer_mb: Positive = 16
    tests: int = 20_000


class Uploads(Table, kw_only=True, frozen=True):
    entries: int = 100_000
    depth: int = 20
    archive_depth: int = 3
    archive_mb: Positive = 1000
    kept_files: int = 1000
    kept_mb: Positive = 50
    source_kb: Positive = 200
    suffixes: list[str] = []  # Further types of file to read. Those of the rubrics are added.


class Lab(Table, kw_only=True, frozen=True):
    """The shape of a lab.toml. Each key that it gives takes the place of the course's."""

    limits: Limits = Limits()
    uploads: Uploads = Uploads()


class Policy(Table, kw_only=True, frozen=True):
    name: str  # By default the folder's, and `parts` are all that have a rubric.
    parts: list[str]
    checks: InnerPath = "checks"
    solution: str = "solution"
    data: list[InnerPath] = field(default_factory=lambda: ["test_files"])
    add_ons: list[ImportName] = []
    default_submission: str = "solution"
    libraries: list[ImportName] = []
    packages: list[str] = []
    submissions: Submissions = Submissions()
    late: Late = Late()
    style: Style = Style()
    randomness: Randomness = Randomness()
    limits: Limits = Limits()
    uploads: Uploads = Uploads()
