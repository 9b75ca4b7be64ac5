"""Grades a new course's solution and starter, to set what cannot be read from the files."""
import math
import time
from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from msgspec.structs import replace

from grader.course import Course
from grader.course.settings import Limits
from grader.errors import GraderError
from grader.grading.grader import Grader
from grader.grading.reference import Solution, reference_faults
from grader.read.reader import read_submission
from grader.read.submission import Submission
from grader.score.points import gates_pass, round_points

ROOM = 10  # A beginner's right answer may be this many times slower than the solution.
LEAST_CALL_SECONDS = 5
MEMORY_MB, LARGE_MEMORY_MB = 500, 4000
TRIAL = Limits(call_seconds=120, part_seconds=3600)


class SolutionTrial(NamedTuple):
    limits: Limits = Limits()
    checks: int = 0
    remarks: Sequence[str] = ()
    faults: Sequence[str] = ()
    points: float = 0  # The sum of the tests' @weight, if they have that.
    has_hung: bool = False


class StarterTrial(NamedTuple):
    percent: int = 0
    compiles: bool = True


class Trials(NamedTuple):
    solution: SolutionTrial = SolutionTrial()
    starter: StarterTrial = StarterTrial()


def try_solution(course: Course, part_id: str, tell: Callable[[str], None]) -> SolutionTrial:
    """A lack of memory can show as any fault, so after one, see whether more memory helps."""
    try_with = partial(_try_with, course, part_id, tell)
    try:
        first = try_with(MEMORY_MB)
    except GraderError:
        return try_with(LARGE_MEMORY_MB)
    if first.has_hung or not first.faults:
        return first
    return min(first, try_with(LARGE_MEMORY_MB), key=lambda trial: len(trial.faults))


def _try_with(course: Course, part_id: str, tell: Callable[[str], None],
              memory_mb: int) -> SolutionTrial:
    """The solution gets half of the memory, so that other right answers have room."""
    roomy = replace(course, policy=replace(course.policy,
                                           limits=replace(TRIAL, memory_mb=memory_mb // 2)))
    solution = Solution(course, [part_id]).submission
    with Grader(roomy, [part_id], trust=True, on_hang=tell) as grader:
        grader.grade(Submission())  # The grader's own start must not count as the solution's time.
        times = [time.monotonic()]
        report = grader.grade(solution, True, lambda *_: times.append(time.monotonic()))
        plan = grader.suite().plans[part_id]
    # A hang says nothing of the time that the solution will need once it is mended.
    taken = [end - start for start, end in pairwise(times) if end - start < TRIAL.call_seconds]
    call_seconds = max(LEAST_CALL_SECONDS, math.ceil(ROOM * max(taken, default=0)))
    # One call gets at most a fifth of the time that its part has left.
    part_seconds = max(Limits().part_seconds,
                       5 * call_seconds + math.ceil(ROOM * sum(taken)))
    limits = Limits(call_seconds=call_seconds, part_seconds=part_seconds, memory_mb=memory_mb)
    remarks = plan.ways()
    points = round_points(sum(check.details.points or 0 for check in plan.checks))
    if points:
        remarks.append(f"The part is worth {points:g} points, as the tests' @weight says.")
        if idle := [check.name for check in plan.checks if check.details.points is None]:
            remarks.append(f"These have no @weight, and earn nothing: {', '.join(idle)}")
    return SolutionTrial(limits, len(plan.checks), remarks, list(reference_faults(report.parts[0])),
                         points, has_hung=len(taken) < len(times) - 1)


def try_starter(course: Course, part_id: str) -> StarterTrial:
    with Grader(course, [part_id], trust=True) as grader:
        part = grader.grade(read_submission(course.starter, course)).parts[0]
    earned = sum(criterion.score for criterion in part.criteria)
    return StarterTrial(math.ceil(100 * earned / (part.max_score or 1)), gates_pass(part))
