"""A decision that bears on a score, and the tally of one part to which it applies itself."""
from datetime import datetime
from enum import IntEnum, auto
from typing import Any, ClassVar, NamedTuple

from grader.gradebook.decisions.base import Decision
from grader.gradebook.records import Attempt, PartResult, PartRules, Work
from grader.record import Criterion, Part


class Stage(IntEnum):
    """The order in which a part's rulings are applied. Within a stage, the oldest goes first."""

    EXCUSE = auto()
    SET = auto()
    CRITERIA = auto()
    POINTS = auto()
    COMMENTS = auto()


class Terms(NamedTuple):
    """What a ruling says, however it was spelt. Logs hold digests of these, so keep the fields."""

    kind: str
    criterion: str = ""
    points: float = 0.0
    until: str = ""
    days: float = 0.0


class Ruling(Decision, kw_only=True):
    """A decision that bears on one student's score."""

    stage: ClassVar[Stage] = Stage.CRITERIA
    words: ClassVar[str] = ""  # A pattern for what names this kind in an adjustments file.
    example: ClassVar[tuple[str, str]]  # Such a file's `part,points`, and what that does.
    is_for_any_part: ClassVar[bool] = False  # It may be for every part at once.
    is_for_the_team: ClassVar[bool] = False  # In the browser, all who share the work get it.

    @classmethod
    def parse(cls, value: str, criterion: str, blank: Part | None, /, **common: Any) -> "Ruling":
        """Return the ruling that staff typed, or raise ValueError with what to write instead."""
        if value or criterion:
            raise ValueError(f"{value or criterion!r} has no meaning here.")
        return cls(**common)

    @property
    def summary(self) -> str:
        raise NotImplementedError

    @property
    def terms(self) -> Terms:
        return Terms(str(self.__struct_config__.tag))

    @property
    def slot(self) -> object:
        """Of a part's rulings that have the same slot, only the latest counts."""
        return self.id

    def bind(self, work: Work, gate_failed: bool | None) -> None:
        """Note what was read, and whether it failed a gate, if it has been graded."""

    def apply(self, tally: "Tally") -> None:
        """Change the part, or tell the tally why this does not count."""

    def give_way(self, tally: "Tally", other: "Ruling") -> None:
        tally.void(self, f"replaced by {other.who}, {other.summary}")

    def corrects(self, earlier: "Ruling") -> bool:
        """Say whether a row can become this one by an edit of its `points` or its criterion."""
        return False

    def overrules(self, earlier: "Ruling") -> bool:
        """Say whether a marker should have seen the earlier ruling before making this one."""
        return self.slot == earlier.slot or (self.terms, self.reason) == (earlier.terms,
                                                                          earlier.reason)

    def is_twin(self, other: "Ruling") -> bool:
        """Say whether two rulings are one to a marker, who undoes them together."""
        return self.id == other.id

    def __str__(self) -> str:
        return f"{self.summary} ({' '.join(self.reason.split())})"


class Tally:
    """One student's part, as the rulings so far have left it."""

    def __init__(self, result: PartResult, attempts: list[Attempt], rulings: list[Ruling],
                 rules: PartRules) -> None:
        self.result, self.part, self.rulings, self.rules = result, result.part, rulings, rules
        self.attempts, self.attempt = attempts, attempts[-1] if attempts else None
        self.handed_in = [attempt for attempt in attempts if attempt.work.is_handed_in]
        self.criteria = {criterion.id: criterion for criterion in self.part.criteria}
        self.notes: list[str] = []  # For staff.
        self.caveats: dict[str, str] = {}  # By id: why a ruling does not count as it reads.
        self.is_stale = False  # Points or a score are for work that has changed.
        self.is_lost = False  # Work was handed in, and the folder no longer has it.
        self.set_by: Ruling | None = None
        self.extensions: list[tuple[Ruling, datetime | None]] = []
        self.waived_at: list[datetime] = []
        self.repaid = 0.0  # Of the points that made up for a gate, those that are now earned.

    @property
    def awaits_review(self) -> bool:
        return not self.part.excused and (self.is_stale or self.is_lost or (
            self.part.handed_in and not self.set_by and any(map(is_awaited, self.part.criteria))))

    def void(self, ruling: Ruling, why: str) -> None:
        self.caveats[ruling.id] = f"not counted: {why}"

    def send_back(self, ruling: Ruling) -> None:
        """Have staff look again, as the work has changed since they made this ruling."""
        self.is_stale = True
        self.notes.append(f"changed since {ruling}")
        self.void(ruling, "the work has changed")

    def has_set_aside(self, ruling: Ruling) -> bool:
        """Say whether a later set score takes the place of these points, and note it if so."""
        if self.set_by and ruling.order < self.set_by.order:
            ruling.give_way(self, self.set_by)
            return True
        return False


def is_awaited(criterion: Criterion) -> bool:
    return criterion.manual and any(check.status == "pending" for check in criterion.checks)
