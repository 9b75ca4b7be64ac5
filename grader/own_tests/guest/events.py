"""What the test runner tells the grader, which checks each one's shape as it arrives."""
from msgspec import Struct

from grader.sandbox.guest.messages import Raised


class Event(Struct, tag=True):
    pass


class Stubs(Event):
    stubs: list[tuple[str, int, str]]


class Begun(Event):
    name: str  # Of a test, or of a test file that is being imported.


class Loaded(Event):
    pass


class Collected(Event):
    names: list[str]


class Tampered(Event):
    pass


class Ended(Event):
    name: str
    outcome: str = "failed"  # One of passed, failed and skipped.
    ran_code: bool = False
    stub: str = ""
    drew: bool = False  # Whether it used random numbers.
    raised: Raised | None = None


class FileCoverage(Struct):
    lines: tuple[int, int]  # Covered, and in all.
    branches: tuple[int, int]
    missing_lines: list[int]
    missing_branches: list[tuple[int, int]]  # From line to line. Below 0 is a function's end.
