"""Finds the function to look at for each failure, and so the failures that have one cause.

The suspect is the function that best explains which checks failed and which passed. Nothing is
traced or run again. Nothing that the code did in a hidden check is used, but that it failed.
"""
import math
import re
from collections.abc import Sequence
from contextlib import closing
from typing import NamedTuple

from grader.judge.call_graph import CallGraph
from grader.judge.official import Verdict
from grader.judge.student import StudentCode
from grader.sandbox.guest.outline import MODULE, Function
from grader.sandbox.guest.server import OBSERVERS
from grader.sandbox.host.budget import single_limit
from grader.sandbox.host.failure import Failure, StudentError

OUTLINE_SECONDS = 5
MAX_FUNCTIONS = 2000  # Past this, the search would take long, and no function is named.
# The odds that a check notices a fault in a function start here, and are multiplied as follows.
ODDS = 0.1
IF_LAST_CALLED = 3.0
IF_IN_TITLE = 3.0
IF_IN_HINT = 2.0
PER_CALL_BETWEEN = 0.7
UNRELATED_FAILURE = 0.01  # The chance that a check fails for some other fault.
IF_RAISED_THERE = 5.0
IF_LOOPING_THERE = 100.0
SIZE = 1.0
DEPTH = 0.5
WORD = 2.0
CTOR = 1.0


class Evidence(NamedTuple):
    verdict: Verdict
    chances: dict[Function, float]  # That the check fails, if the fault is in that function.
    leads: dict[Function, float]


def blame(verdicts: Sequence[Verdict], student: StudentCode) -> None:
    """Give the failed checks their function, line and cause. Right code costs no time here."""
    if any(verdict.outcome.status == "failed" and verdict.uses for verdict in verdicts):
        _assign(verdicts, CallGraph(_outline(student)))


def _outline(student: StudentCode) -> list[Function]:
    """Read the code in a sandbox of its own, in which none of it has run."""
    files = {name: content for name, content in student.files.items()
             if name.endswith(".py") and name not in student.checks.rubric.tests}
    files[OBSERVERS] = student.checks.sources.get("observers.py", b"")
    try:
        with closing(student.open({})) as sandbox:
            functions: list[Function] = sandbox.call(
                "grader.sandbox.guest.outline:outline", [files], single_limit(OUTLINE_SECONDS),
                list[Function])
    except StudentError:
        return []
    return functions if len(functions) <= MAX_FUNCTIONS else []


def _assign(verdicts: Sequence[Verdict], graph: CallGraph) -> None:
    evidence = [_gather(verdict, graph) for verdict in verdicts]
    passed = [each for each in evidence if each.verdict.outcome.passed]
    failed = sorted((each for each in evidence if each.verdict.outcome.status == "failed"
                     and each.chances), key=lambda each: each.verdict.check.hidden)
    causes = {}
    while failed:
        suspect = max(failed[0].chances, key=lambda function: _fit(function, failed, passed))
        for each in failed:
            if suspect in each.chances:
                causes[each.verdict.outcome.cause] = f"{suspect.file}: {suspect.title}"
                _point_to(suspect, each.verdict)
        failed = [each for each in failed if suspect not in each.chances]
    for verdict in verdicts:  # A check that was not run has the cause of the one that it needs.
        verdict.outcome.cause = causes.get(verdict.outcome.cause, verdict.outcome.cause)


def _gather(verdict: Verdict, graph: CallGraph) -> Evidence:
    steps = [found for use in verdict.uses if (found := graph.called_by(use))]
    depths = graph.depths(function for step in steps for function in step)
    for function in graph.implied_by(depths):
        depths.setdefault(function, 2)
    for place in verdict.failure.calls if verdict.failure else []:
        if raised_in := graph.at(place.file, place.line):
            depths.setdefault(raised_in, 1)
    last = graph.depths(steps[-1] if steps else [])
    title, hint = (set(re.findall(r"\w+", text))
                   for text in (verdict.check.title, verdict.check.details.hint))
    chances, leads = {}, {}
    for function, depth in depths.items():
        if "NotImplementedError" not in function.uses:
            odds = math.prod([ODDS, PER_CALL_BETWEEN ** min(depth, 5),
                              IF_LAST_CALLED if function in last else 1,
                              IF_IN_TITLE if function.name in title else 1,
                              IF_IN_HINT if function.name in hint else 1])
            chances[function] = odds / (1 + odds)
            leads[function] = math.prod([function.size ** SIZE, DEPTH ** min(depth, 5),
                                         WORD ** len(_shared(function, title | hint)),
                                         CTOR if function.name == "__init__" else 1,
                                         _from_traceback(function, verdict.failure)])
    return Evidence(verdict, chances, leads)


def _shared(function: Function, words: set[str]) -> set[str]:
    def stems(names):
        return {part[:5] for name in names for part in re.findall("[a-z]{4,}", name.lower())}
    return stems([function.name]) & stems(words)


def _fit(function: Function, failed: list[Evidence], passed: list[Evidence]) -> float:
    """Return the logarithm of how likely these outcomes are, if the fault is in this function."""
    factors = [failed[0].leads[function],
               *(1 + each.chances.get(function, 0) / UNRELATED_FAILURE for each in failed),
               *(1 - each.chances.get(function, 0) for each in passed)]
    return sum(map(math.log, factors))


def _from_traceback(function: Function, failure: Failure | None) -> float:
    lines = _lines_in(function, failure)
    if not (failure and lines):
        return 1
    if failure.is_endless:
        return IF_LOOPING_THERE if _loop_around(lines[-1], function) else IF_RAISED_THERE
    return IF_RAISED_THERE if (failure.file, failure.line) == (function.file, lines[-1]) else 1


def _lines_in(function: Function, failure: Failure | None) -> list[int]:
    return [place.line for place in (failure.calls if failure else [])
            if place.file == function.file and function.first <= place.line <= function.last]


def _loop_around(line: int, function: Function) -> int | None:
    return next((first for first, last in function.whiles if first <= line <= last), None)


def _point_to(function: Function, verdict: Verdict) -> None:
    outcome, failure = verdict.outcome, verdict.failure
    outcome.file, outcome.line = function.file, function.first
    outcome.function = "" if function.name == MODULE else function.title
    if failure and (lines := _lines_in(function, failure)):
        outcome.line = failure.is_endless and _loop_around(lines[-1], function) or lines[-1]
