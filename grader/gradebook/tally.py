"""Applies penalties and the decisions of staff to what the grader made of one part."""
from datetime import datetime

from grader.gradebook.deadlines import days_late, deadline_of, late_penalty
from grader.gradebook.decisions.base import NO_WORK, Ruling, Stage
from grader.gradebook.decisions.scores import Scored
from grader.gradebook.records import Attempt, PartResult, PartRules
from grader.record import Criterion, Report
from grader.score.points import add_up, charge_for_submissions, gates_pass


def is_awaited(criterion: Criterion) -> bool:
    return criterion.manual and any(check.status == "pending" for check in criterion.checks)


class Tally:
    """One student's part, to which each ruling applies itself. `add_up` then gives its score."""

    def __init__(self, result: PartResult, attempts: list[Attempt], rulings: list[Ruling],
                 rules: PartRules, extension: datetime | None, was_lost: bool) -> None:
        self.result, self.part, self.rulings, self.rules = result, result.part, rulings, rules
        self.attempts, self.attempt = attempts, attempts[-1] if attempts else None
        self.handed_in = [attempt for attempt in attempts if attempt.work.is_handed_in]
        self.criteria = {criterion.id: criterion for criterion in self.part.criteria}
        self.notes: list[str] = []  # For staff.
        self.caveats: dict[str, str] = {}  # By id: why a ruling does not count as it reads.
        self.is_stale = False  # Points or a score are for work that has changed.
        self.set_by: Ruling | None = None
        self.extensions: list[tuple[Ruling, datetime | None]] = []
        self.waived_at: list[datetime] = []
        self._repaid = 0.0
        self._apply()
        if self.attempt and self.part.handed_in:
            self._charge(self.attempt, extension)
        if self.set_by:
            self.part.penalty = self.part.late_penalty = 0
        self.is_lost = not (self.handed_in or self.set_by) and (was_lost or any(
            isinstance(each, Scored) and each.version not in ("", NO_WORK) for each in rulings))
        if self.is_lost:
            self.notes.append("work was handed in, but this folder does not have it")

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
            self._give_way(ruling, self.set_by)
            return True
        return False

    def repay(self, points: float) -> float:
        """Return how many of these points the criteria now earn, as no gate withholds them."""
        if self.set_by or not gates_pass(self.part):
            return 0
        earned = sum(criterion.score for criterion in self.part.criteria)
        repaid = max(0, min(points, earned - self._repaid))
        self._repaid += repaid
        return repaid

    def _apply(self) -> None:
        latest = {ruling.slot: ruling for ruling in self.rulings}
        for ruling in sorted(self.rulings, key=lambda ruling: ruling.stage):
            if (later := latest[ruling.slot]) is ruling:
                ruling.apply(self)
                if self.set_by and ruling.stage == Stage.CRITERIA:
                    self._give_way(ruling, self.set_by)
            elif later.terms == ruling.terms:
                self.void(ruling, "it was given again")
            else:
                self._give_way(ruling, later)
            if self.part.excused and ruling.stage != Stage.EXCUSE:
                self.void(ruling, "the part is excused")

    def _give_way(self, ruling: Ruling, other: Ruling) -> None:
        """Void a ruling. The notes say so too, unless a marker has revised their own mark."""
        self.void(ruling, f"replaced by {other.who}, {other.summary}")
        is_anothers = (ruling.who, ruling.source) != (other.who, other.source)
        if isinstance(ruling, Scored) and (
                ruling.slot != other.slot or is_anothers and ruling.is_current(self.attempts)):
            self.notes.append(f"{ruling.who} had {ruling}, which does not count")

    def _charge(self, attempt: Attempt, extension: datetime | None) -> None:
        if not attempt.submission:  # Its penalties were kept, but not their causes.
            if self.extensions:
                self.part.late_penalty = 0
            return
        charge_for_submissions(self.part, attempt.submission_number, self.rules.submissions)
        late = self.rules.late
        deadline = deadline_of(attempt, late, [extension, *(end for _, end in self.extensions)])
        for ruling, end in self.extensions:
            if end and deadline and end < deadline and ruling.id not in self.caveats:
                self.void(ruling, "a later deadline holds")
        days = days_late(attempt, late, deadline) if deadline else 0
        self.part.late_penalty = late_penalty(days, self.part.max_score, late)
        if days and attempt.time:
            self.notes.append("1 day late" if days == 1 else f"{days} days late")
        elif attempt.marked_late:
            self.notes.append("marked late by the LMS")


def report_from(parts: list[Tally]) -> Report:
    attempts = [each for each in parts if each.attempt]
    problems = {each.result.problem for each in attempts}
    notes = [note for each in attempts if each.attempt
             for note in (*each.result.notes, *each.attempt.notes)]
    notes += [f"Staff have yet to enter your work for part {each.part.id}." if each.is_lost else
              f"Part {each.part.id} has changed since staff marked it, and awaits review."
              for each in parts if each.awaits_review and (each.is_lost or each.is_stale)]
    return add_up(Report(score=0, max_score=0, parts=[each.part for each in parts],
                         confined=all(each.result.confined for each in parts),
                         problem=min(problems) if len(problems) == 1 else "",
                         notes=list(dict.fromkeys(notes))))
