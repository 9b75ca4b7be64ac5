"""Turns the outcomes of checks into points."""
import math
from collections.abc import Mapping

from grader.course.rubric import GATES, Coverage, Manual, Rubric, Rule
from grader.course.settings import Policy, Submissions
from grader.errors import GraderError
from grader.record import Check, Criterion, Part, Report

FAULTS_TO_REACH_CAP = 10


def score_part(part_id: str, rubric: Rubric, outcomes: Mapping[str, list[Check]],
               handed_in: bool = True) -> Part:
    """Score each criterion. One with no outcomes earns nothing, and keeps its maximum."""
    if unknown := outcomes.keys() - rubric.criteria.keys() - GATES.keys():
        raise GraderError(f"A check of part {part_id} names the criterion {min(unknown)!r}, "
                          "which its rubric does not have.")
    gates = [_gate(gate_id, outcomes.get(gate_id)) for gate_id in rubric.gates]
    criteria = [_criterion(criterion_id, rule, outcomes.get(criterion_id, []))
                for criterion_id, rule in rubric.criteria.items()]
    if rubric.style == "deduction":
        earned = sum(criterion.score for criterion in criteria)
        criteria.append(_style_deduction(rubric, outcomes.get("style"), earned))
    return Part(id=part_id, title=rubric.title, score=0, max_score=round_points(rubric.points),
                handed_in=handed_in, criteria=gates + criteria)


def compute_totals(report: Report, policy: Policy,
                   submission_numbers: Mapping[str, int] | None = None) -> Report:
    """Work out the totals from the criteria: gates first, then penalties and adjustments."""
    for part in report.parts:
        number = (submission_numbers or {}).get(part.id, part.submission_number)
        charge_for_submissions(part, number, policy.submissions)
    return add_up(report)


def charge_for_submissions(part: Part, number: int | None, rules: Submissions) -> None:
    if number is not None and part.handed_in:
        part.submission_number = number
        if rules.penalty:  # Otherwise every submission is free.
            part.free_submissions_left = max(0, rules.free - number)
        part.penalty = round_points(max(0, number - rules.free) * rules.penalty)


def add_up(report: Report) -> Report:
    """Work out each part's score, and the total of those that are not excused."""
    for part in report.parts:
        earned = sum(criterion.score for criterion in part.criteria)
        penalties = part.penalty + part.late_penalty
        by_hand = sum(each.points for each in part.adjustments if not each.bonus)
        bonus = sum(each.points for each in part.adjustments if each.bonus)
        start = (earned if gates_pass(part) else 0) - penalties
        if part.override:
            start = part.override.points
        part.score = round_points(max(0, min(part.max_score, start + by_hand) + bonus))
        # Points given by hand may be there to make up for the gate.
        mended = round_points(earned - penalties + min(0, by_hand))
        part.score_with_gates_mended = max(part.score, mended if _ran_whole(part) else 0)
        if part.excused:
            part.score = 0
    report.score = round_points(sum(part.score for part in report.parts))
    report.max_score = round_points(sum(part.max_score for part in report.parts
                                        if not part.excused))
    return report


def _ran_whole(part: Part) -> bool:
    """Say whether the checks met the code as it would be once mended. Style alters no result."""
    return all(each.passed for each in part.criteria if each.gate and each.id != "style")


def gates_pass(part: Part) -> bool:
    return all(criterion.passed for criterion in part.criteria if criterion.gate)


def round_points(points: float) -> float:
    """Round to hundredths, and write whole points without a decimal point."""
    rounded = round(float(points), 2)
    return int(rounded) if rounded.is_integer() else rounded


def _gate(gate_id: str, checks: list[Check] | None) -> Criterion:
    for check in checks or []:
        check.max_score = 0
    passed = checks is not None and all(check.passed for check in checks)
    return Criterion(id=gate_id, title=GATES[gate_id], passed=passed, score=0, max_score=0,
                     gate=True, checks=checks or [])


def _style_deduction(rubric: Rubric, checks: list[Check] | None, earned: float) -> Criterion:
    """Return a score of 0 or less. A failed check's weight is its number of faults."""
    cap = rubric.points * rubric.style_percent / 100
    left = min(math.floor(round(cap * 100, 6)) / 100, earned)
    for check in checks or []:
        cost = 0 if check.passed else min(left, check.max_score * cap / FAULTS_TO_REACH_CAP)
        check.score, check.max_score = round_points(-cost), 0
        left += check.score
    return Criterion(id="style", title=GATES["style"], max_score=0, deduction=True,
                     passed=checks is not None and all(check.passed for check in checks),
                     score=round_points(sum(check.score for check in checks or [])),
                     checks=checks or [])


def _criterion(criterion_id: str, rule: Rule, checks: list[Check]) -> Criterion:
    passed = bool(checks) and all(check.passed for check in checks)
    weight = sum(check.max_score for check in checks) or 1
    so_far = earned = 0.0
    for check in checks:  # Rounding the running total makes the checks add up exactly.
        before, so_far = so_far, so_far + check.max_score * rule.points / weight
        share = 1 if check.passed else check.score and check.score / check.max_score
        check.max_score = round_points(round_points(so_far) - round_points(before))
        if passed or not isinstance(rule, Coverage):
            check.score = round_points(share * check.max_score)
            earned += share * (so_far - before)
    return Criterion(id=criterion_id, title=rule.title, passed=passed, score=round_points(earned),
                     max_score=round_points(rule.points), manual=isinstance(rule, Manual),
                     checks=checks)
