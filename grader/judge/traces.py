"""Gives verdicts the lines that their checks ran, as a second run has traced them.

A hidden check is traced only for staff: by the lines that it runs, code could spell out the inputs.
"""
from collections.abc import Container, Mapping, Sequence

import msgspec
from msgspec.structs import replace

from grader.judge.verdict import OfficialCheck, Verdict
from grader.sandbox.guest.messages import Ran
from grader.sandbox.guest.tracer import RAISED
from grader.sandbox.host.failure import Failure
from grader.source.guest.outline import Function
from grader.source.inspector import Inspector

MAX_PASSING = 250  # Of more checks than these, an even sample tells as much.


def worth_tracing(verdicts: Sequence[Verdict], reveal: bool) -> list[OfficialCheck]:
    """Nothing is waited for twice: not a slow check that passed, and not one that was stopped."""
    found = [each for each in verdicts
             if (each.outcome.status == "failed"
                 or each.outcome.passed and each.check.details.slow <= 1)
             and (reveal or not (each.check.hidden or each.check.details.in_place_of_errors))
             and not _was_stopped(each.failure)]
    passing = [each.check.node for each in found if each.outcome.passed]
    if len(passing) == len(found):
        return []
    left_out = {*passing} - {*passing[::1 + len(passing) // MAX_PASSING]}
    return [each.check.alone() for each in found if each.check.node not in left_out]


def with_lines(verdicts: Sequence[Verdict], traced: Mapping[str, Verdict],
               outline: Sequence[Function], files: Container[str]) -> list[Verdict]:
    """`traced` has the second run's verdicts, by pytest's id."""
    functions = {(function.file, line): function for function in outline
                 for line in range(function.first, function.last + 1)}

    def named(step: Ran) -> Ran:
        function = functions.get((step.file, step.line)) if step.function else None
        return replace(step, function=function.title if function else "")

    def completed(verdict: Verdict) -> Verdict:
        ran = _stack_of(verdict.failure or Failure(), functions)
        again = traced.get(verdict.check.node)
        if again and again.outcome.status == verdict.outcome.status:  # Else it went another way.
            ran[:0] = again.ran
            verdict = verdict._replace(failure=verdict.failure or again.failure)
            if again.shows_typing:
                verdict.outcome.message = again.outcome.message
        return verdict._replace(ran=[named(step) for step in ran if step.file in files])

    return list(map(completed, verdicts))


def _stack_of(failure: Failure, functions: Mapping[tuple[str, int], Function]) -> list[Ran]:
    """Where in its round a loop used up the memory is a matter of chance, so end at the loop."""
    stack = [Ran(place.file, place.line, place.function.replace("<module>", ""), RAISED)
             for place in failure.calls]
    for depth, step in reversed(list(enumerate(stack if failure.is_endless else []))):
        function = functions.get((step.file, step.line))
        for first, last in reversed(function.whiles if function else ()):
            if first <= step.line <= last:
                return [*stack[:depth], replace(step, line=first)]
    return stack


def _was_stopped(failure: Failure | None) -> bool:
    return bool(failure and (failure.stopped or "MemoryError" in failure.kinds))


def outline_of(files: Mapping[str, bytes], inspector: Inspector) -> list[Function]:
    sources = {name: content for name, content in files.items() if name.endswith(".py")}
    return msgspec.convert(inspector.ask(None, "outline:outline", [sources]) or [], list[Function])
