"""Finds the functions to look at for each failure, and so the failures that have one cause.

A step from one line to the next is suspect if failing checks took it and passing ones did not.
"""
import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from grader.course.rubric import Rubric
from grader.judge.verdict import Verdict
from grader.record import Check
from grader.sandbox.guest.messages import Ran
from grader.sandbox.guest.tracer import GAVE_NONE
from grader.sandbox.host.failure import Failure
from grader.source.guest.outline import Function

MAX_SUSPECTS = 3
RIVAL = 0.5  # A further function is shown if it has this share of the first one's score.
Suspected = Mapping[str, frozenset[Ran]]  # For each file of a graded part: the steps in doubt.


def blame(verdicts: Sequence[Verdict], outline: Sequence[Function], rubric: Rubric,
          earlier: Suspected) -> set[Ran]:
    """Give the failed checks their suspects, line and cause. Return the steps that are in doubt."""
    passes = Counter(step for each in verdicts if each.outcome.passed for step in set(each.ran))
    failed = [each for each in verdicts if each.outcome.status == "failed"
              and _candidates(each, rubric, earlier)]
    causes, in_doubt = {}, set[Ran]()
    while failed:
        fails = Counter(step for each in failed for step in set(each.ran))
        scores = {step: count / math.sqrt(count + passes[step])  # Ochiai's formula.
                  for step, count in fails.items()}
        steps = sorted(_candidates(failed[0], rubric, earlier), key=lambda step: -scores[step])
        rivals = {step for step in scores if scores[step] >= RIVAL * scores[steps[0]]}
        suspects = _one_per_function(step for step in steps if step in rivals)[:MAX_SUSPECTS]
        cause, rest = _cause_in(suspects[0]), []
        in_doubt.update(step for step in rivals if _cause_in(step) == cause)
        for each in failed:
            ran = set(map(_cause_in, each.ran))
            if cause in ran:
                causes[each.outcome.cause] = cause
                _point_to([step for step in suspects if _cause_in(step) in ran], each, outline)
            else:
                rest.append(each)
        failed = rest
    _rename(causes, [each.outcome for each in verdicts])
    return in_doubt


def join_causes(verdicts: Sequence[Verdict], known: Sequence[str]) -> None:
    """Give each failure the first known cause whose function it ran, if there is one."""
    for each in verdicts:
        ran = set(map(_cause_in, each.ran))
        own = each.outcome.cause if each.outcome.suspects else ""
        each.outcome.cause = next((cause for cause in known if cause in ran), own)


def _rename(causes: dict[str, str], outcomes: Sequence[Check]) -> None:
    """A hidden failure has no trace, so it joins the others only where they have one cause."""
    failed = [each for each in outcomes if each.status == "failed"]
    public = {causes.get(each.cause, each.cause) for each in failed if not each.hidden}
    if len(public) == 1:
        causes = dict.fromkeys((each.cause for each in failed if each.hidden), *public) | causes
    for each in outcomes:  # A check that was not run has the cause of the one that it needs.
        each.cause = causes.get(each.cause, each.cause)


def _candidates(verdict: Verdict, rubric: Rubric, earlier: Suspected) -> list[Ran]:
    """Return the steps that a check took, in the order that settles a tie: the latest first."""
    failure = verdict.failure or Failure()
    steps = [step for step in reversed(verdict.ran) if step.function
             and step.file not in rubric.given]
    if failure.is_endless:
        return steps
    if "NoneType" in failure.text:  # It was given a None, and this call was the last to give one.
        steps[:0] = [step for step in steps if step.then == GAVE_NONE][:1]
    # An earlier part's step comes first if it is in doubt there, and last if nothing is known.
    return sorted((step for step in steps if step in earlier.get(step.file, [step])),
                  key=lambda step: (step.file not in earlier, step.file in rubric.uses))


def _one_per_function(steps: Iterable[Ran]) -> list[Ran]:
    first: dict[str, Ran] = {}
    for step in steps:
        first.setdefault(_cause_in(step), step)
    return list(first.values())


def _point_to(suspects: Sequence[Ran], verdict: Verdict, outline: Sequence[Function]) -> None:
    """The line is that at which the check ended, if it is in the function, or else its first."""
    outcome, failure, first = verdict.outcome, verdict.failure, suspects[0]
    function = next(each for each in outline
                    if each.file == first.file and each.first <= first.line <= each.last)
    stack = (verdict.ran if failure.is_endless else failure.calls) if failure else []
    outcome.suspects = [step.function for step in suspects]
    outcome.file, outcome.function = first.file, first.function
    outcome.line = next((place.line for place in reversed(stack) if place.file == first.file
                         and function.first <= place.line <= function.last), function.first)


def _cause_in(step: Ran) -> str:
    return f"{step.file}: {step.function}"
