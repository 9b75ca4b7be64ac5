"""What one check file makes of the reference, when it runs one way."""
from dataclasses import dataclass, field

from grader.judge.verdict import OfficialCheck


@dataclass
class FileTrial:
    checks: list[OfficialCheck] = field(default_factory=list)
    # By check that fails: its error, if that arose in the check's own code.
    failed: dict[str, str] = field(default_factory=dict)
    skipped: list[str] = field(default_factory=list)  # Their titles.
    problem: str = ""  # Why it has no list of checks.

    @property
    def is_clean(self) -> bool:
        return not (self.failed or self.problem)

    def is_better_than(self, other: "FileTrial") -> bool:
        """If both ways fail alike, the fault is the reference's, and not the way's."""
        return not self.problem and (self.checks != other.checks
                                     or self.failed.keys() < other.failed.keys())
