"""Takes a part of a submission through the gates that run code, then the official checks."""
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import closing

from grader.cores import on_one_core
from grader.course import Course
from grader.judge.blame import blame
from grader.judge.control import Control
from grader.judge.for_staff import revealed_failure
from grader.judge.gates import check_interface, load_modules
from grader.judge.official import run_checks
from grader.judge.one_check import ids_of
from grader.judge.student import StudentCode
from grader.judge.suite import Suite
from grader.record import Check, Revealed
from grader.sandbox.host.sandboxes import Sandboxes


class Judge:
    def __init__(self, course: Course, part_ids: Sequence[str], sandboxes: Sandboxes) -> None:
        self.course, self.sandboxes = course, sandboxes
        self.suite = Suite(course, part_ids)
        self.control = Control(course, self.suite, sandboxes)
        # A check that patches open() or time.sleep() does so for every thread of this process.
        self.needs_the_process = any(part.may_patch for part in self.suite.parts.values())

    def count_checks(self, part_ids: Iterable[str]) -> int:
        return sum(len(self.suite.of_part(part_id)) for part_id in part_ids)

    def judge(self, part_id: str, files: Mapping[str, bytes], reveal: bool = False,
              earlier_causes: Sequence[str] = (), on_check: Callable[[], object] = lambda: None,
              until_failure: bool = False,
              revealed: Revealed | None = None) -> dict[str, list[Check]]:
        """Return one part's outcomes by criterion."""
        checks, verdicts = self.suite.of_part(part_id), []
        student = StudentCode(self.sandboxes, self.course, self.suite.parts[part_id], files, reveal)
        with on_one_core(), closing(student):
            by_criterion = defaultdict(list, compile=load_modules(student),
                                       interface=check_interface(student))
            with closing(run_checks(checks, self.suite.runners[part_id], student)) as run:
                for verdict in run:
                    verdicts.append(verdict)
                    name, outcome = verdict.check.details.criterion, verdict.outcome
                    if revealed is not None and outcome.hidden and outcome.status == "failed":
                        told = revealed.setdefault(part_id, {}).setdefault(name, {})
                        told[len(by_criterion[name])] = revealed_failure(outcome, student)
                    by_criterion[name].append(outcome)
                    on_check()
                    if until_failure and outcome.status == "failed":
                        break
        self.control.rule_out_the_checks(part_id, verdicts)
        ids = ids_of(checks)
        for verdict in verdicts:
            verdict.outcome.id = ids.get(verdict.check, "")
        if not until_failure:
            blame(verdicts, student, earlier_causes)
        return dict(by_criterion)
