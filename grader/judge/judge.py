"""Takes each part of a submission through the gates that run code, then the official checks."""
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from itertools import count

from grader.course import Course
from grader.judge.control import Control
from grader.judge.gates import check_interface, load_modules
from grader.judge.official import run_checks
from grader.judge.student import Student
from grader.judge.suite import Suite
from grader.record import Check
from grader.sandbox.host.sandboxes import Sandboxes


class Judge:
    def __init__(self, course: Course, part_ids: Sequence[str], sandboxes: Sandboxes) -> None:
        self.course, self.sandboxes = course, sandboxes
        self.suite = Suite(course, part_ids)
        self.control = Control(course, self.suite, sandboxes)

    def judge(self, files: Mapping[str, Mapping[str, bytes]], reveal: bool,
              progress: Callable[[int, int], None] | None,
              until_failure: bool = False) -> dict[str, dict[str, list[Check]]]:
        """Given each part's files, give each part's outcomes by criterion."""
        done, total = count(1), sum(len(self.suite.of_part(part_id)) for part_id in files)

        def on_check() -> None:
            if progress:
                progress(next(done), total)

        outcomes = {}
        for part_id, part_files in files.items():
            rubric = self.course.rubrics[part_id]
            with closing(Student(self.sandboxes, self.course, part_id, part_files,
                                 reveal)) as student:
                outcomes[part_id] = {"compile": load_modules(student, rubric),
                                     "interface": check_interface(student, rubric),
                                     **run_checks(self.suite, part_id, student, self.control,
                                                  on_check, until_failure)}
        return outcomes
