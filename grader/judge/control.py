"""Tells an error in a check from one that a wrong answer caused, by trying the reference."""
from contextlib import closing
from contextvars import copy_context
from traceback import extract_tb

import pytest

from grader.course import Course
from grader.errors import GraderError
from grader.judge.student import CURRENT, NotRunError, Student
from grader.judge.suite import OfficialCheck, Suite
from grader.read.part_files import course_data, files_for
from grader.read.submission import read_submission
from grader.sandbox.host.failure import StudentError
from grader.sandbox.host.sandboxes import Sandboxes


class Control:
    def __init__(self, course: Course, suite: Suite, sandboxes: Sandboxes) -> None:
        self._course, self._suite, self._sandboxes = course, suite, sandboxes
        self._cleared: set[pytest.Item] = set()

    def rule_out_the_check(self, error: BaseException, check: OfficialCheck, part_id: str) -> None:
        """Raise GraderError if an error arose in the check, and does so for the reference too.

        A kit and a Gradescope bundle have no reference. Their checks passed it when packed.
        """
        reference, rubric = self._course.reference, self._course.rubrics[part_id]
        if check.item in self._cleared or not _arose_in_check(error) or not reference:
            return
        solution = read_submission(reference, self._course)
        if not solution.hands_in(rubric):
            return  # The reference covers only other parts.
        files = files_for(rubric, self._course, solution, course_data(self._course))
        with closing(Student(self._sandboxes, self._course, part_id, files)) as student:
            student.begin(factor=check.details.slow)
            context = copy_context()
            context.run(CURRENT.set, student)
            again = context.run(self._suite.run, check)
        if again and _arose_in_check(again):
            raise GraderError(describe_fault(check, again)) from again
        self._cleared.add(check.item)


def describe_fault(check: OfficialCheck, error: BaseException) -> str:
    lines = [frame.lineno for frame in extract_tb(error.__traceback__)
             if frame.filename == str(check.item.path)]
    place = f", at line {lines[-1]}," if lines else ""
    return f"The check {check.item.nodeid}{place} is at fault: {error!r}"


def _arose_in_check(error: BaseException) -> bool:
    """Say whether it is neither a verdict, nor raised in a line of the student's."""
    if isinstance(error, StudentError):
        return not (error.failure.file or error.failure.stopped)
    return not isinstance(error, (AssertionError, pytest.fail.Exception, NotRunError, GraderError))
