"""Applies the rubric's rule, where it has one, to the bugs that a student's tests noticed."""
from grader.course.rubric import TestStrength
from grader.record import Check, Strength, verdict
from grader.runner.own_tests.run import OwnTests

HINT = ("For each of these lines, write a test that would fail if the line were changed in that "
        "way. Assert on what your code returns or prints.")


def strength_checks(results: list[Strength], run: OwnTests, rule: TestStrength) -> list[Check]:
    return [_judge(result, run, rule.percent) for result in results]


def _judge(result: Strength, run: OwnTests, percent: float) -> Check:
    name = f"Your tests notice {percent:g}% of the bugs planted in {result.file}"
    if any(stub.file == result.file for stub in run.stubs or []):
        return Check(name=name, status="not_run", file=result.file, hint="Replace each stub first.",
                     message="Test strength earns nothing while a stub remains.")
    tried = result.noticed + len(result.unnoticed)
    if tried and 100 * result.noticed >= percent * tried:
        return verdict(name)
    line = result.unnoticed[0].line if result.unnoticed else None
    problem = f'They noticed {result.noticed} of {tried}. The rest are under "Planted bugs".'
    return verdict(name, result.problem or problem, HINT, file=result.file, line=line)
