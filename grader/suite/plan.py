"""What the checks and the reference settle for all: the list of checks, and how each file runs."""

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from grader.course.settings import Limits
from grader.judge.part_checks import is_hidden
from grader.judge.verdict import OfficialCheck
from grader.record import plain
from grader.runner.guest.events import Baseline

ALL_APART = "All checks run apart from the student's code."


class Plan(Struct, kw_only=True):
    checks: list[OfficialCheck] = []
    beside: dict[str, str] = {}  # By file that runs beside: the line that decided it.
    public: Baseline = msgspec.field(default_factory=Baseline)
    hidden: Baseline = msgspec.field(default_factory=Baseline)
    preload: list[str] = []  # The libraries' modules that those files import.
    packages: dict[str, str] = {}  # By library or plugin that they need: what pip installs.
    check_errors: dict[str, str] = {}  # By check whose own code fails with the reference.
    left_out: list[str] = []  # The titles of the tests that skip with the reference.
    is_proven: bool = False  # Whether there was a reference to try.
    failed_under: Limits | None = None  # If the reference failed a check, other limits may help.

    def ways(self) -> list[str]:
        """Tell the instructor which files run beside, and why."""
        by_reason: dict[str, list[str]] = {}
        for file, why in self.beside.items():
            by_reason.setdefault(why, []).append(file)
        lines = [f"Run beside the student's code, as {why}: {', '.join(files)}"
                 for why, files in by_reason.items()] or [ALL_APART]
        if self.left_out:
            lines.append(f"Left out, as the solution does not pass: {'; '.join(self.left_out)}")
        return list(map(plain, lines))

    def for_students(self) -> "Plan":
        beside = {file: why for file, why in self.beside.items() if not is_hidden(file)}
        return replace(self, checks=[check for check in self.checks if not check.hidden],
                       beside=beside, hidden=Baseline(), left_out=[])


def packed_name(part_id: str) -> str:
    """Where there is no reference, as in a kit, a bundle or a cluster, the plan comes as a file."""
    return f"assignment/{part_id}/plan.json"
