"""Tells an error in a check from one that a wrong answer caused, by trying the reference."""
from collections.abc import Iterable
from contextlib import closing

from grader.course import Course
from grader.errors import GraderError
from grader.judge.official import Verdict, run_checks
from grader.judge.student import StudentCode
from grader.judge.suite import OfficialCheck, Suite
from grader.read.part_files import course_data, files_for
from grader.read.reader import read_submission
from grader.sandbox.host.sandboxes import Sandboxes


class Control:
    def __init__(self, course: Course, suite: Suite, sandboxes: Sandboxes) -> None:
        self._course, self._suite, self._sandboxes = course, suite, sandboxes
        self._faults: dict[str, dict[OfficialCheck, str]] = {}  # By part.

    def rule_out_the_checks(self, part_id: str, verdicts: Iterable[Verdict]) -> None:
        """Raise GraderError if an error arose in a check, and does so for the reference too.

        A kit and a Gradescope bundle have no reference. Their checks passed it when packed.
        """
        for verdict in verdicts:
            if verdict.doubt:
                if part_id not in self._faults:
                    self._faults[part_id] = self._try_reference(part_id)
                if fault := self._faults[part_id].get(verdict.check):
                    raise GraderError(fault)

    def _try_reference(self, part_id: str) -> dict[OfficialCheck, str]:
        course, part = self._course, self._suite.parts[part_id]
        reference = course.reference and read_submission(course.reference, course)
        if not (reference and reference.hands_in(part.rubric)):
            return {}
        files = files_for(part.rubric, course, reference, course_data(course))
        with closing(StudentCode(self._sandboxes, course, part, files)) as student:
            return {verdict.check: verdict.doubt for verdict in run_checks(
                self._suite.of_part(part_id), self._suite.runners[part_id], student)}
