"""The shape of assignment/course.toml, where each key is explained."""
from datetime import datetime
from typing import Annotated

from msgspec import Meta

from grader.course.rubric import ImportName, Points, Table

MB = 1_000_000
Positive = Annotated[float, Meta(gt=0)]
Chance = Annotated[float, Meta(gt=0, lt=1)]
Percent = Annotated[float, Meta(ge=0, le=100)]
Moment = Annotated[datetime, Meta(tz=True)]


class Submissions(Table, kw_only=True, frozen=True):
    free: Annotated[int, Meta(ge=0)]
    penalty: Points


class Late(Table, kw_only=True, frozen=True):
    due: Moment | None = None
    grace_minutes: Annotated[float, Meta(ge=0)] = 0
    percent_per_day: Percent = 10
    max_percent: Percent = 100
    extensions: dict[str, Moment] = {}


class Style(Table, kw_only=True, frozen=True):
    max_line_length: int
    ignore_in_tests: list[str]
    only_in_notebooks: list[str]


class Randomness(Table, kw_only=True, frozen=True):
    tolerance: Chance
    false_failure_rate: Chance


class Limits(Table, kw_only=True, frozen=True):
    call_seconds: Positive
    test_seconds: Positive
    part_seconds: Positive
    memory_mb: Positive
    file_mb: Positive
    disk_mb: Positive
    answer_mb: Positive
    tests: int = 20_000


class Uploads(Table, kw_only=True, frozen=True):
    entries: int
    depth: int
    archive_depth: int
    archive_mb: Positive
    kept_files: int
    kept_mb: Positive
    source_kb: Positive


class Policy(Table, kw_only=True, frozen=True):
    parts: list[str]
    default_submission: str
    libraries: list[ImportName] = []
    packages: list[str] = []
    submissions: Submissions
    late: Late = Late()
    style: Style
    randomness: Randomness
    limits: Limits
    uploads: Uploads
