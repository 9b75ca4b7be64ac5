"""Points that staff give for work that they have read."""
import re
from typing import Any

from grader.gradebook.decisions.ruling import Ruling, Stage, Tally, Terms
from grader.gradebook.records import Attempt, Work
from grader.lms.sheets import number_in, points_text
from grader.record import Adjustment, Part
from grader.score.points import gates_pass, round_points

NO_WORK = "none"  # The version of a part that was not handed in.


def signed(points: float) -> str:
    return f"{'' if points < 0 else '+'}{points_text(points)}"


def is_bonus(reason: str) -> bool:
    return bool(re.match(rf"\s*(?:{Bonus.words})\b", reason, re.IGNORECASE))


def points_in(value: str) -> float:
    if (points := number_in(value)) is None:
        raise ValueError(f"the points are {value!r}. Write them as a number.")
    return points


class Scored(Ruling, kw_only=True):
    points: float = 0
    version: str = ""  # Of the work that was read. Empty for the first that comes.

    @property
    def terms(self) -> Terms:
        return Terms("points", points=float(self.points))

    def version_of(self, work: Work) -> str:
        return work.version

    def bind(self, work: Work, gate_failed: bool | None) -> None:
        self.version = self.version_of(work)

    def is_current(self, attempts: list[Attempt]) -> bool:
        """Say whether the work that counts is the work that was read."""
        versions = [self.version_of(each.work) for each in attempts
                    if each.work.is_handed_in and each.work.version]
        return not versions or (self.version or versions[0]) == versions[-1]

    def corrects(self, earlier: Ruling) -> bool:
        return isinstance(earlier, (Points, Bonus))

    def give_way(self, tally: Tally, other: Ruling) -> None:
        """The notes say so too, unless a marker has revised their own mark."""
        super().give_way(tally, other)
        is_anothers = (self.who, self.source) != (other.who, other.source)
        if self.slot != other.slot or is_anothers and self.is_current(tally.attempts):
            tally.notes.append(f"{self.who} had {self}, which does not count")

    def _adjust(self, tally: Tally, adjustment: Adjustment) -> None:
        if not self.is_current(tally.attempts):
            tally.notes.append(f"changed since {self}, which still counts")
        tally.part.adjustments.append(adjustment)


class Points(Scored, kw_only=True, tag="points"):
    stage = Stage.POINTS
    example = "a,-2", "takes or gives points, up to the part's maximum"
    gate_failed: bool | None = None  # At the time, if the work had been graded.

    @classmethod
    def parse(cls, value: str, criterion: str, blank: Part | None, /, **common: Any) -> Ruling:
        if criterion:
            return Mark.parse(value, criterion, blank, **common)
        points = points_in(value)
        return (Bonus if points > 0 and is_bonus(common["reason"]) else cls)(
            points=points, **common)

    @property
    def summary(self) -> str:
        return signed(self.points)

    def bind(self, work: Work, gate_failed: bool | None) -> None:
        super().bind(work, gate_failed)
        self.gate_failed = gate_failed

    def apply(self, tally: Tally) -> None:
        if tally.has_set_aside(self):
            return
        # Points that made up for a gate do not count on top of what the gate no longer withholds.
        if repaid := self._now_earned(tally):
            tally.repaid += repaid
            tally.caveats[self.id] = (f"not counted: the {points_text(repaid)} that made up for a "
                                      "gate, which now passes")
            tally.part.adjustments.append(Adjustment(
                round(self.points - repaid, 2),
                f"{self.reason} ({self.summary} while a gate failed; it passes now)"))
        else:
            self._adjust(tally, Adjustment(round(self.points, 2), self.reason))

    def _now_earned(self, tally: Tally) -> float:
        if tally.set_by or not (self._met_a_gate(tally) and gates_pass(tally.part)):
            return 0
        earned = sum(criterion.score for criterion in tally.part.criteria)
        return max(0, min(self.points, earned - tally.repaid))

    def _met_a_gate(self, tally: Tally) -> bool:
        if self.gate_failed is not None:
            return self.gate_failed
        return bool(tally.handed_in and tally.handed_in[0].first_failed_a_gate
                    and not any(when < self.when for when in tally.waived_at))


class Bonus(Scored, kw_only=True, tag="bonus"):
    stage = Stage.POINTS
    words = r"bonus|extra credit"
    example = "a,bonus 2", "gives points that may pass the maximum"

    @classmethod
    def parse(cls, value: str, criterion: str, blank: Part | None, /, **common: Any) -> Ruling:
        if criterion:
            raise ValueError(f"a bonus is for a whole part. Write just {common['part']}.")
        if (points := points_in(value)) <= 0:
            raise ValueError("a bonus is above 0.")
        return cls(points=points, **common)

    @property
    def summary(self) -> str:
        return f"bonus {points_text(self.points)}"

    def apply(self, tally: Tally) -> None:
        self._adjust(tally, Adjustment(round(self.points, 2), self.reason, bonus=True))


class Mark(Scored, kw_only=True, tag="mark"):
    example = "e.analysis,8", "marks a criterion that is marked by hand"
    is_for_the_team = True
    criterion: str

    @classmethod
    def parse(cls, value: str, criterion: str, blank: Part | None, /, **common: Any) -> Ruling:
        place, points = f"{common['part']}.{criterion}", points_in(value)
        for each in blank.criteria if blank else ():
            if each.manual and each.id.lower() == criterion.lower():
                if not 0 <= points <= each.max_score:
                    raise ValueError(f"{place} is out of {points_text(each.max_score)}.")
                return cls(criterion=each.id, points=points, **common)
        raise ValueError(f"{place} is not marked by hand. Write just the part, {common['part']}.")

    @property
    def summary(self) -> str:
        return f"{self.criterion} marked {points_text(self.points)}"

    @property
    def terms(self) -> Terms:
        return super().terms._replace(criterion=self.criterion)

    @property
    def slot(self) -> object:
        return Mark, self.criterion

    def version_of(self, work: Work) -> str:
        return work.version_of(self.criterion)

    def is_twin(self, other: Ruling) -> bool:
        return (self.slot, self.when) == (other.slot, other.when)

    def apply(self, tally: Tally) -> None:
        criterion = tally.criteria.get(self.criterion)
        if not tally.part.handed_in or not criterion:
            tally.notes.append(f"{self} waits for the work")
            tally.void(self, "it waits for the work")
        elif not self.is_current(tally.attempts) or self.points > criterion.max_score:
            if not tally.set_by:
                tally.send_back(self)
            for check in criterion.checks:
                check.status = "pending"
        else:
            criterion.score = round_points(self.points)
            criterion.passed = self.points == criterion.max_score
            for check in criterion.checks:
                check.score, check.passed = criterion.score, criterion.passed
                check.status = "passed" if check.passed else "failed"
                check.message, check.hint = self.reason, ""


class SetScore(Scored, kw_only=True, tag="set"):
    stage = Stage.SET
    words = r"=|set(?: score)?(?: to)?|score|override"
    example = "a,set 45", "sets the part's score"

    @classmethod
    def parse(cls, value: str, criterion: str, blank: Part | None, /, **common: Any) -> Ruling:
        if criterion:
            return Mark.parse(value, criterion, blank, **common)
        points, most = points_in(value), blank.max_score if blank else 0
        if not 0 <= points <= most:
            raise ValueError(f"part {common['part']} is out of {points_text(most)}. For more, "
                             "add a bonus.")
        return cls(points=points, **common)

    @property
    def summary(self) -> str:
        return f"set to {points_text(self.points)}"

    @property
    def terms(self) -> Terms:
        return super().terms._replace(kind="set")

    @property
    def slot(self) -> object:
        return SetScore

    def bind(self, work: Work, gate_failed: bool | None) -> None:
        self.version = work.version if work.is_handed_in else NO_WORK

    def overrules(self, earlier: Ruling) -> bool:
        return isinstance(earlier, Scored) and not isinstance(earlier, Bonus)

    def apply(self, tally: Tally) -> None:
        if self.is_current(tally.attempts):
            tally.set_by, tally.part.override = self, Adjustment(self.points, self.reason)
        else:
            tally.send_back(self)
