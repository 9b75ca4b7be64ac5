"""Brings the stages' outcomes together as one part of the report."""
import re
from collections.abc import Mapping

from grader.course.rubric import Coverage, Manual, Official, Rubric, SelfTests, TestStrength
from grader.errors import GraderError
from grader.read.submission import Submission
from grader.record import Check, Part, Strength, verdict
from grader.runner.own_tests.checks import coverage_checks, self_test_checks
from grader.runner.own_tests.run import OwnTests
from grader.runner.own_tests.strength_checks import strength_checks
from grader.score.points import score_part

QUOTED_LINE = re.compile(r"\S+\.py:\d+:")


def graded_part(part_id: str, rubric: Rubric, submission: Submission,
                source: Mapping[str, list[Check]], judged: Mapping[str, list[Check]],
                own_tests: OwnTests | None, strength: list[Strength]) -> Part:
    outcomes = {**judged, **source, "compile": _first_faults(source["compile"], judged["compile"])}
    for hidden in rubric.withheld:
        outcomes.setdefault(hidden.criterion, []).append(Check(
            name=hidden.title, max_score=hidden.weight, status="pending", hidden=True,
            hint="This check runs when you hand in."))
    for criterion_id, rule in rubric.criteria.items():
        if isinstance(rule, SelfTests) and own_tests:
            outcomes[criterion_id] = self_test_checks(own_tests)
        elif isinstance(rule, Coverage) and own_tests:
            outcomes[criterion_id] = coverage_checks(own_tests, rule)
        elif isinstance(rule, TestStrength) and own_tests:
            outcomes[criterion_id] = strength_checks(strength, own_tests, rule)
        elif isinstance(rule, Manual):
            outcomes[criterion_id] = [_to_review(rule, submission)]
        elif not (isinstance(rule, Official) and criterion_id in outcomes):
            raise GraderError(f"Nothing in part {part_id} can earn {criterion_id!r}.")
    _join_causes(outcomes)
    part = score_part(part_id, rubric, outcomes)
    part.test_strength = strength
    return part


def _join_causes(outcomes: Mapping[str, list[Check]]) -> None:
    """Give one cause to a fault that shows in several stages."""
    checks = [check for found in outcomes.values() for check in found if not check.passed]
    for fault in outcomes["compile"]:
        if not fault.passed:
            fault.cause = f"compile: {fault.name}"
            for check in checks:
                if check.message.startswith("Not run: ") or fault.file and check.file == fault.file:
                    check.cause = check.cause or fault.cause
    # A test of the student's that was stopped on the same line as a check has the same cause.
    causes = {line: check.cause for check in checks if check.function
              for line in QUOTED_LINE.findall(check.message)}
    for check in checks:
        if check.status == "failed" and "::" in check.name and not check.cause:
            lines = QUOTED_LINE.findall(check.message)
            check.cause = next((causes[line] for line in lines if line in causes), "")


def absent_part(part_id: str, rubric: Rubric, problem: str) -> Part:
    """Score a part that was not handed in, or whose upload has this problem."""
    wanted = [name for name in rubric.needed if name not in rubric.given]
    check = verdict("The part is handed in", problem or "This part was not handed in.",
                    f"Hand in {', '.join(wanted)}.")
    return score_part(part_id, rubric, {"compile": [check]}, handed_in=bool(problem))


def _to_review(rule: Manual, submission: Submission) -> Check:
    if not submission.has(rule.file):
        return verdict(rule.title, f"{rule.file} is missing.",
                       "Hand it in, for your instructor to mark.", file=rule.file)
    return Check(name=rule.title, status="pending", file=rule.file,
                 message="Awaiting review by your instructor.")


def _first_faults(syntax: list[Check], imports: list[Check]) -> list[Check]:
    """Return one check per file, and report a fault once though it stops several imports."""
    told = {check.file for check in syntax if not check.passed}
    checks = {check.name: check for check in syntax}
    for failed in imports:
        if failed.file not in told and checks[failed.name].passed:
            checks[failed.name] = failed
            told.add(failed.file)
    return list(checks.values())
