"""What the grader asks of a test runner, and the events with which that answers."""
from hashlib import blake2b
from json import dumps

from msgspec import Struct, field, to_builtins

from grader.course.rubric import Rubric
from grader.course.settings import Limits, Randomness
from grader.judge.verdict import OfficialCheck
from grader.sandbox.guest.messages import Raised, Ran

STARTING = "conftest.py"  # The name under which pytest's own start is announced.
MAX_PRINTED = 1000
Docstrings = dict[str, dict[str, str]]  # By what was searched for doctests, then by test.


class Baseline(Struct):
    """What the reference's run showed, beyond its list of tests."""

    doctests: Docstrings = {}
    signs: list[str] = []  # Of tampering, which are thus the course's own doing.
    skips: dict[str, int] = {}  # By test: how many of its subtests skip themselves.
    questions_objects: bool = True  # Unless that upsets a test, as one that counts comparisons.


class Task(Struct, kw_only=True):
    """Which checks to run beside the code."""

    files: list[str] = []  # With none, pytest finds them.
    only: str = ""  # The id of one test.
    only_lists: bool = False
    done: list[str] = []  # In an earlier process.
    traces: bool = False
    compiled: dict[str, bytes] = {}  # Marshal data, by the name of a check's file.
    baseline: Baseline = field(default_factory=Baseline)
    records: bool = False  # Whether this is the reference's run, which fills the baseline.
    rubric: Rubric | None = None
    policy: tuple[Limits, Randomness] = (Limits(), Randomness())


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


class Listed(RunnerEvent):
    checks: list[OfficialCheck]


class Recorded(RunnerEvent):
    baseline: Baseline


class Tampered(RunnerEvent):
    reaches: list[str]  # What the code did, or the file and line at which it does so.


class Typed(Struct):
    lines: list[str] = []
    ran_out: str = ""  # The error that input() raised, once the test had no more to give.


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
    ran: list[Ran] = []  # These two are known only where the task traces.
    typed: Typed | None = None
    share: float = 0  # Of its weight, which a failed test earns all the same.

    def keep_printed(self, text: str) -> None:
        self.printed, self.printed_before = text[-MAX_PRINTED:], max(0, len(text) - MAX_PRINTED)


class FileCoverage(Struct):
    lines: tuple[int, int]  # Covered, and in all.
    branches: tuple[int, int]
    missing_lines: list[int]
    missing_branches: list[tuple[int, int]]  # From line to line. Below 0 is a function's end.
    hides_code: bool = False  # Whether it defines functions through exec().


class Covered(RunnerEvent):
    files: dict[str, FileCoverage]


AnyEvent = Stubs | Begun | Loaded | Collected | Listed | Recorded | Tampered | Ended | Covered


def sign(event: RunnerEvent, key: bytes) -> tuple[str, bytes]:
    """The student's code can write to the pipe too, but is not given the key."""
    text = dumps(to_builtins(event))
    return text, signature_of(text, key)


def signature_of(text: str, key: bytes) -> bytes:
    return blake2b(text.encode(), key=key).digest()
