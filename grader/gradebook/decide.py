"""Applies penalties and the decisions of staff to what the grader made of one part."""
from datetime import datetime

from grader.gradebook.acts import Act
from grader.gradebook.deadlines import days_late, extension_of, late_penalty
from grader.gradebook.records import Attempt, PartResult, PartRules
from grader.lms.sheets import points_text
from grader.record import Adjustment, Criterion, Report
from grader.score.points import add_up, charge_for_submissions, gates_pass, round_points


def is_awaited(criterion: Criterion) -> bool:
    return criterion.manual and any(check.status == "pending" for check in criterion.checks)


class Decided:
    """One student's part. `add_up` then works out its score."""

    def __init__(self, result: PartResult, attempts: list[Attempt], acts: list[Act],
                 rules: PartRules, extension: datetime | None) -> None:
        self.result, self.part, self.acts = result, result.part, acts
        self.attempt = attempts[-1] if attempts else None
        self.handed_in = [attempt for attempt in attempts if attempt.work.is_handed_in]
        self.notes: list[str] = []  # For staff.
        self.is_stale = False  # A score or a comment's points are for work that has changed.
        self.criteria = {criterion.id: criterion for criterion in self.part.criteria}
        latest = {(act.kind, act.criterion): act for act in acts}
        if extended := latest.get(("extend", "")):
            extension = extension_of(extended, rules.late)
        if self.attempt and self.part.handed_in:
            self._charge(self.attempt, rules, extension)
        for act in latest.values():
            if act.kind == "mark":
                self._mark(act)
            elif act.kind == "waive":
                self._waive(act)
            elif act.kind == "excuse":
                self.part.excused = act.reason
        if override := latest.get(("set", "")):
            acts = self._set(override)
        self._adjust([act for act in acts if act.kind in ("points", "bonus")])
        self.comments = list({(act.comment, act.file, act.line, act.version): act
                              for act in self.acts if act.kind == "comment"}.values())
        for act in self.comments:
            self._comment(act, counts=act in acts)

    def is_outdated(self, comment: Act) -> bool:
        """Say whether a comment's file, or else any file of the part, has changed since."""
        if not comment.file:
            return not self._is_current(comment)
        return not self.attempt or self.attempt.work.files.get(comment.file) != comment.version

    @property
    def awaits_review(self) -> bool:
        return self.is_stale or (self.part.handed_in and not self.part.override
                                 and any(map(is_awaited, self.part.criteria)))

    def _charge(self, attempt: Attempt, rules: PartRules, extension: datetime | None) -> None:
        if not attempt.submission:  # Release 0.1.0 kept its penalties, but not their causes.
            if any(act.kind == "extend" for act in self.acts):
                self.part.late_penalty = 0
            return
        charge_for_submissions(self.part, attempt.submission_number, rules.submissions)
        days = days_late(attempt, rules.late, extension)
        self.part.late_penalty = late_penalty(days, self.part.max_score, rules.late)
        if days and attempt.time:
            self.notes.append("1 day late" if days == 1 else f"{days} days late")
        elif attempt.marked_late:
            self.notes.append("marked late by the LMS")

    def _is_current(self, act: Act) -> bool:
        """Say whether the work that counts is the work that was read."""
        works = [attempt.work for attempt in self.handed_in if attempt.work.version]
        if not works:
            return True
        read = act.version or works[0].version_of(act.criterion)
        return read == works[-1].version_of(act.criterion)

    def _mark(self, act: Act) -> None:
        criterion = self.criteria.get(act.criterion)
        if not self.part.handed_in or not criterion:
            self.notes.append(f"{act} waits for the work")
        elif not self._is_current(act) or act.points > criterion.max_score:
            self.notes.append(f"changed since {act}")
            for check in criterion.checks:
                check.status = "pending"
        else:
            criterion.score = round_points(act.points)
            criterion.passed = act.points == criterion.max_score
            for check in criterion.checks:
                check.score, check.passed = criterion.score, criterion.passed
                check.status = "passed" if check.passed else "failed"
                check.message, check.hint = act.reason, ""
            self.notes += [f"{other.who} had {other}" for other in self.acts
                           if (other.kind, other.criterion) == (act.kind, act.criterion)
                           and other.who != act.who and other.points != act.points
                           and self._is_current(other)]

    def _comment(self, act: Act, counts: bool) -> None:
        if not self.is_outdated(act):
            self.part.adjustments.append(Adjustment(act.points if counts else 0, act.reason,
                                                    place=act.place, code=act.code))
        elif act.points and counts:
            self.is_stale = True
            self.notes.append(f"changed since {act}")

    def _waive(self, act: Act) -> None:
        criterion = self.criteria.get(act.criterion)
        if self.part.handed_in and criterion and not criterion.passed:
            criterion.passed, criterion.score, criterion.waived = True, 0, act.reason

    def _set(self, act: Act) -> list[Act]:
        """Return the acts that still add to the score."""
        if not self._is_current(act):
            self.is_stale = True
            self.notes.append(f"changed since {act}")
            return self.acts
        self.part.override = Adjustment(act.points, act.reason)
        self.part.penalty = self.part.late_penalty = 0
        return [other for other in self.acts if other.when > act.when or other.kind == "bonus"]

    def _adjust(self, acts: list[Act]) -> None:
        # Points that made up for a gate do not count on top of what the gate no longer withholds.
        regained = 0.0
        if gates_pass(self.part) and not self.part.override:
            regained = sum(criterion.score for criterion in self.part.criteria)
        for act in acts:
            points, reason = act.points, act.reason
            if act.kind == "points" and points > 0 and regained > 0 and self._met_a_gate(act):
                repaid = min(points, regained)
                points, regained = points - repaid, regained - repaid
                reason += f" (+{points_text(act.points)} while a gate failed; it passes now)"
            elif not self._is_current(act):
                self.notes.append(f"changed since {act}, which still counts")
            self.part.adjustments.append(Adjustment(round(points, 2), reason, act.kind == "bonus"))

    def _met_a_gate(self, act: Act) -> bool:
        if act.gate_failed is not None:
            return act.gate_failed
        is_waived = any(other.kind == "waive" and other.when < act.when for other in self.acts)
        return bool(self.handed_in and self.handed_in[0].first_failed_a_gate and not is_waived)


def report_from(parts: list[Decided]) -> Report:
    attempts = [each for each in parts if each.attempt]
    problems = {each.result.problem for each in attempts}
    notes = [note for each in attempts if each.attempt
             for note in (*each.result.notes, *each.attempt.notes)]
    notes += [f"Part {each.part.id} has changed since staff marked it, and awaits review."
              for each in parts if each.is_stale]
    return add_up(Report(score=0, max_score=0, parts=[each.part for each in parts],
                         confined=all(each.result.confined for each in parts),
                         problem=min(problems) if len(problems) == 1 else "",
                         notes=list(dict.fromkeys(notes))))
