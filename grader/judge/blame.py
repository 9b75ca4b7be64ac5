"""Finds the function to look at for each failure, and so the failures that have one cause.

The suspect is the function that best explains which checks failed and which passed. Nothing is
traced or run again. Nothing that the code did in a hidden check is used, but that it failed.
"""
import math
import re
from collections.abc import Sequence
from contextlib import closing
from typing import NamedTuple

from grader.judge.call_graph import CONSTRUCTORS, CallGraph
from grader.judge.student import StudentCode
from grader.judge.verdict import Verdict
from grader.sandbox.guest.outline import MODULE, Function, stems
from grader.sandbox.guest.server import OBSERVERS
from grader.sandbox.host.budget import single_limit
from grader.sandbox.host.failure import Failure, StudentError

OUTLINE_SECONDS = 5
MAX_FUNCTIONS = 2000  # Past this, the search would take long, and no function is named.
# The chance that a check fails, if the fault is in a function that it reaches. The odds are
# doubled for the function that it called last, and for one that its hint names.
ODDS = 0.1
UNRELATED_FAILURE = 0.01  # The chance that it fails for some other fault.
PASS_WEIGHT = 0.5  # Checks are alike, so each further pass says less than it seems to.
# A function is suspect in proportion to its size, multiplied as follows.
PER_CALL_BETWEEN = 0.5
PER_WORD_OF_THE_HINT = 1.5  # For a word that no other function has. Common words count less.
IF_IT_NAMES_THE_CASE = 5.0  # As "relu", where the check is "forward applies it [relu]".
IF_CONSTRUCTOR = 0.5
IF_IT_HAS_A_LIMIT = 5.0  # And only hidden checks fail, whose inputs are the larger ones.
IF_IT_HAS_A_MUTABLE_DEFAULT = 50.0
IF_FROM_ANOTHER_PART = 0.005
PER_FAILURE_IN_ITS_OWN_PART, MAX_FAILURES = 20.0, 4
IF_SEEN_THROUGH_A_GETTER = 0.3
IF_IT_GAVE_THE_WRONG_TYPE = 10.0
IF_RAISED_THERE = 5.0
IF_LOOPING_THERE = 100.0


class Evidence(NamedTuple):
    verdict: Verdict
    depths: dict[Function, int]  # How many calls lie between the check and each function.
    chances: dict[Function, float]  # That the check fails, if the fault is in that function.


def blame(verdicts: Sequence[Verdict], student: StudentCode,
          earlier_causes: Sequence[str] = ()) -> None:
    """Give the failed checks their function, line and cause. Right code costs no time here.

    `earlier_causes` has one cause for each check that failed in a part that this one builds on.
    """
    if any(verdict.outcome.status == "failed" and verdict.uses for verdict in verdicts):
        _assign(verdicts, CallGraph(_outline(student)), student.checks.rubric.files, earlier_causes)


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


def _assign(verdicts: Sequence[Verdict], graph: CallGraph, own_files: Sequence[str],
            earlier_causes: Sequence[str]) -> None:
    def likelihood(function: Function) -> float:
        suspicion = _suspicion(function, failed[0], graph)
        if function.file not in own_files:
            suspicion *= _from_its_own_part(function, earlier_causes, failed[0].verdict.failure)
        return _fit(function, failed, passed, graph) + math.log(suspicion)

    evidence = [_gather(verdict, graph) for verdict in verdicts]
    passed = [each for each in evidence if each.verdict.outcome.passed]
    failed = sorted((each for each in evidence if each.verdict.outcome.status == "failed"
                     and each.chances), key=lambda each: each.verdict.check.hidden)
    causes = {}
    while failed:
        suspect = max(failed[0].chances, key=likelihood)
        for each in failed:
            if suspect in each.chances:
                causes[each.verdict.outcome.cause] = _cause_in(suspect)
                _point_to(suspect, each.verdict)
        failed = [each for each in failed if suspect not in each.chances]
    for verdict in verdicts:  # A check that was not run has the cause of the one that it needs.
        verdict.outcome.cause = causes.get(verdict.outcome.cause, verdict.outcome.cause)


def _cause_in(function: Function) -> str:
    return f"{function.file}: {function.title}"


def _gather(verdict: Verdict, graph: CallGraph) -> Evidence:
    steps = [found for use in verdict.uses if (found := graph.called_by(use))]
    depths = graph.depths(function for step in steps for function in step)
    for function in graph.implied_by(depths):
        depths.setdefault(function, 2)
    for place in verdict.failure.calls if verdict.failure else []:
        if raised_in := graph.at(place.file, place.line):
            depths.setdefault(raised_in, 1)
    last = graph.depths(steps[-1] if steps else [])
    named = set(re.findall(r"\w+", verdict.check.details.hint))
    odds = {function: ODDS * 2 ** ((function in last) + (function.name in named))
            for function in depths if "NotImplementedError" not in function.uses}
    return Evidence(verdict, depths, {function: each / (1 + each)
                                      for function, each in odds.items()})


def _suspicion(function: Function, first: Evidence, graph: CallGraph) -> float:
    """Return how suspect a function is, going by the first failure alone."""
    shared = function.words & stems(first.verdict.check.details.hint)
    case = stems(first.verdict.check.title.partition(" [")[2]) - {"case"}
    gave_it = first.verdict.is_wrong_type and function.name in (
        use.name for use in first.verdict.uses[-1:])
    return math.prod([function.size, PER_CALL_BETWEEN ** min(first.depths[function], 5),
                      PER_WORD_OF_THE_HINT ** math.fsum(1 / graph.spread[word] for word in shared),
                      IF_IT_GAVE_THE_WRONG_TYPE if gave_it else 1,
                      IF_IT_NAMES_THE_CASE if case & function.words else 1,
                      IF_IT_HAS_A_LIMIT if function.has_limit and first.verdict.check.hidden else 1,
                      IF_IT_HAS_A_MUTABLE_DEFAULT if function.has_mutable_default else 1,
                      IF_CONSTRUCTOR if function.name in CONSTRUCTORS else 1,
                      _from_traceback(function, first.verdict.failure)])


def _from_its_own_part(function: Function, earlier_causes: Sequence[str],
                       failure: Failure | None) -> float:
    """Another part's function is trusted, unless it failed there or was stopped in its own loop."""
    if failure and failure.is_endless and failure.file == function.file \
            and failure.line == _loop_around(failure.line, function):
        return 1
    failures = min(earlier_causes.count(_cause_in(function)), MAX_FAILURES)
    return IF_FROM_ANOTHER_PART * PER_FAILURE_IN_ITS_OWN_PART ** failures


def _fit(function: Function, failed: list[Evidence], passed: list[Evidence],
         graph: CallGraph) -> float:
    """Return the logarithm of how likely the outcomes are, if the fault is in this function."""
    def seen_through(getter: Function) -> float:
        def chance(check: Evidence) -> float:
            return check.chances.get(getter, 0) if function in check.chances else 0

        return (sum(math.log(1 + chance(check) / UNRELATED_FAILURE) for check in failed)
                + sum(math.log(1 - chance(check)) for check in passed) * PASS_WEIGHT)

    # A method that stores the wrong thing fails only the checks that go on to read it.
    return max([seen_through(function),
                *(seen_through(getter) + math.log(IF_SEEN_THROUGH_A_GETTER)
                  for getter in graph.getters_after(function) if getter in failed[0].chances)])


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
