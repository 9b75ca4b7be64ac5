"""What the test runner tells the grader, which checks each one's shape as it arrives."""
from hashlib import blake2b
from json import dumps

from msgspec import Struct, to_builtins

from grader.sandbox.guest.messages import Raised


class RunnerEvent(Struct, tag=True):
    pass


class Stub(Struct):
    file: str
    line: int
    name: str


class Stubs(RunnerEvent):
    stubs: list[Stub]


class Begun(RunnerEvent):
    name: str  # Of a test, or of a test file that is being imported.


class Loaded(RunnerEvent):
    pass


class Collected(RunnerEvent):
    names: list[str]


class Tampered(RunnerEvent):
    reaches: list[str]  # What the code did, or the file and line at which it does so.


class Ended(RunnerEvent):
    name: str
    outcome: str = "failed"  # One of passed, failed and skipped.
    ran_code: bool = False
    asserted: bool = False  # Whether it has an assertion that could have failed it.
    stub: str = ""
    drew: bool = False  # Whether it used random numbers.
    raised: Raised | None = None
    printed: str = ""  # The end of what a failed test printed.
    printed_before: int = 0  # How many characters came before that.


class FileCoverage(Struct):
    lines: tuple[int, int]  # Covered, and in all.
    branches: tuple[int, int]
    missing_lines: list[int]
    missing_branches: list[tuple[int, int]]  # From line to line. Below 0 is a function's end.
    hides_code: bool = False  # Whether it defines functions through exec().


class Covered(RunnerEvent):
    files: dict[str, FileCoverage]


def sign(event: RunnerEvent, key: bytes) -> tuple[str, bytes]:
    """The student's code can write to the pipe too, but is not given the key."""
    text = dumps(to_builtins(event))
    return text, signature_of(text, key)


def signature_of(text: str, key: bytes) -> bytes:
    return blake2b(text.encode(), key=key).digest()
