"""Finds the function to look at for each failure, and so the failures that have one cause.

A line is suspect if the failing checks ran it and the passing ones did not, by Ochiai's formula.
"""
import math
from collections import Counter
from collections.abc import Sequence

from grader.course.rubric import Rubric
from grader.judge.verdict import Verdict
from grader.sandbox.guest.messages import Ran
from grader.sandbox.guest.outline import Function

MAX_SUSPECTS = 3


def blame(verdicts: Sequence[Verdict], outline: Sequence[Function], rubric: Rubric,
          earlier_causes: Sequence[str] = ()) -> None:
    """Give the failed checks their suspects, line and cause."""
    passes = Counter(step for each in verdicts if each.outcome.passed for step in set(each.ran))
    failed = [each for each in verdicts if each.outcome.status == "failed"
              and any(step.function for step in each.ran)]
    causes = {}
    while failed:
        fails = Counter(step for each in failed for step in set(each.ran))
        steps = sorted((step for step in reversed(failed[0].ran) if step.function),
                       key=lambda step: (-fails[step] / math.sqrt(fails[step] + passes[step]),
                                         step.file not in rubric.files))
        ranked: dict[str, Ran] = {}
        for step in steps:
            ranked.setdefault(_cause_in(step), step)
        cause, rest = next(iter(ranked)), []
        for each in failed:
            ran = set(map(_cause_in, each.ran))
            if cause not in ran:
                rest.append(each)
                continue
            shown = [ranked[key] for key in list(ranked)[:MAX_SUSPECTS] if key in ran]
            causes[each.outcome.cause] = cause
            each.outcome.suspects = [step.function for step in shown]
            each.outcome.file, each.outcome.line = shown[0].file, _line_in(shown[0], each, outline)
            each.outcome.function = shown[0].function
        failed = rest
    for each in verdicts:
        if each.check.hidden and each.outcome.status == "failed" and len({*causes.values()}) == 1:
            causes[each.outcome.cause], = {*causes.values()}
    for verdict in verdicts:  # A check that was not run has the cause of the one that it needs.
        verdict.outcome.cause = causes.get(verdict.outcome.cause, verdict.outcome.cause)


def _line_in(suspect: Ran, verdict: Verdict, outline: Sequence[Function]) -> int:
    """Return the line at which the check ended, if that is in the function, or else its first."""
    function = next(each for each in outline
                    if each.file == suspect.file and each.first <= suspect.line <= each.last)
    failure = verdict.failure
    stack = (verdict.ran if failure.is_endless else failure.calls) if failure else []
    return next((place.line for place in reversed(stack) if place.file == function.file
                 and function.first <= place.line <= function.last), function.first)


def _cause_in(step: Ran) -> str:
    return f"{step.file}: {step.function}"
