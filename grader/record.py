"""The report: one record that feeds every output. It depends on nothing else of ours."""
from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

# not_written: it reached a stub. not_run: a check that it builds on failed, or time ran out.
# pending: still to come, as a hidden check in the kit or a criterion that is marked by hand.
Status = Literal["passed", "failed", "not_written", "not_run", "pending"]


class Check(Struct, kw_only=True):
    name: str
    passed: bool = False
    score: float = 0  # Until scoring, the part of its weight that a failed check earns.
    max_score: float = 1  # A relative weight, until scoring turns it into points.
    message: str = ""
    hint: str = ""
    status: Status = "failed"
    hidden: bool = False
    visibility: str = ""  # When Gradescope shows a hidden check, if not as its rubric says.
    file: str | None = None
    line: int | None = None
    function: str = ""  # The student's function to look at, with its class.
    suspects: list[str] = []  # That one, and up to two others that are shown with it.
    cause: str = ""  # Equal for failures that have one cause. causes.py groups them.
    id: str = ""  # The name by which `--check` runs a public check.

    @property
    def functions(self) -> str:
        """Return the suspects as they are shown. An older report has only the one function."""
        others = " or ".join(self.suspects[1:])
        return f"{self.function}, or else in {others}" if others else self.function


class Criterion(Struct, kw_only=True):
    id: str
    title: str
    passed: bool
    score: float
    max_score: float
    gate: bool = False
    manual: bool = False
    waived: str = ""  # Why staff let a failed gate pass.
    deduction: bool = False  # Its score is 0 or less, and its maximum is 0.
    checks: list[Check]


class Adjustment(Struct, omit_defaults=True):
    """Points given or taken by hand."""

    points: float
    reason: str
    bonus: bool = False  # Only a bonus can lift a part above its maximum.
    place: str = ""  # Of the line that a comment is on.
    code: str = ""  # That line.


class Bug(Struct):
    """A change to a line of the student's code, planted to see whether their tests notice."""

    line: int
    was: str
    now: str


class Strength(Struct, kw_only=True):
    """What became of the bugs planted in one file."""

    file: str
    noticed: int = 0
    unnoticed: list[Bug] = []
    untried: int = 0  # For lack of time.
    problem: str = ""  # Why none could be planted.


class Part(Struct, kw_only=True):
    id: str
    title: str
    score: float
    max_score: float
    penalty: float = 0  # For submissions past the free ones.
    late_penalty: float = 0
    adjustments: list[Adjustment] = []
    override: Adjustment | None = None  # A score set by staff, in place of criteria and penalties.
    excused: str = ""  # Why the part does not count for this student.
    handed_in: bool = True
    score_with_gates_mended: float = 0  # The same as the score, where it cannot be known.
    submission_number: int | None = None
    free_submissions_left: int | None = None
    criteria: list[Criterion]
    test_strength: list[Strength] = []  # Only where it was asked for, or earns points.
    reaches: list[str] = []  # For staff: where or how the code reached for the grader's machinery.


class Report(Struct, kw_only=True):
    format: Literal[1] = 1
    score: float
    max_score: float
    confined: bool = True
    problem: str = ""  # Why the submission could not be read at all.
    notes: list[str] = []  # What was renamed or left out.
    parts: list[Part]


# For staff alone: failed hidden checks in full, by part, criterion and place in the criterion.
Revealed = dict[str, dict[str, dict[int, Check]]]


def verdict(name: str, problem: str = "", hint: str = "", *,
            file: str | None = None, line: int | None = None) -> Check:
    """Make a check that has passed, unless there is a problem to tell."""
    if not problem:
        return Check(name=plain(name, 200), passed=True, status="passed")
    return Check(name=plain(name, 200), message=plain(problem), hint=hint,
                 file=file and plain(file, 200), line=line)


def first_few(lines: Sequence[str], most: int) -> list[str]:
    """Cut a long list short, and say how much is left out."""
    return [*lines[:most], *([f"...and {len(lines) - most} more."] if lines[most:] else [])]


def plain(text: str, limit: int = 3000) -> str:
    """Make a student's text short and inert: control characters become visible escapes."""
    if len(text) > limit:
        start, end = text[:limit * 2 // 3], text[-(limit // 3):]
        text = f"{start} [... {len(text) - len(start + end):,} characters cut ...] {end}"
    return "".join(char if char.isprintable() or char == "\n" else ascii(char)[1:-1]
                   for char in text)
