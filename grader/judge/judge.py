"""Takes each part of a submission through the gates that run code, then the official checks."""
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from itertools import count

from grader.course import Course
from grader.judge.blame import blame
from grader.judge.control import Control
from grader.judge.for_staff import revealed_failure
from grader.judge.gates import check_interface, load_modules
from grader.judge.official import Verdict, run_checks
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

    def judge(self, files: Mapping[str, Mapping[str, bytes]], reveal: bool,
              progress: Callable[[int, int], None] | None,
              until_failure: bool = False,
              revealed: Revealed | None = None) -> dict[str, dict[str, list[Check]]]:
        """Given each part's files, return each part's outcomes by criterion."""
        done, total = count(1), sum(len(self.suite.of_part(part_id)) for part_id in files)
        outcomes = {}
        for part_id, part_files in files.items():
            student = StudentCode(self.sandboxes, self.course, self.suite.parts[part_id],
                                  part_files, reveal)
            verdicts: list[Verdict] = []
            with closing(student):
                by_criterion = defaultdict(list, compile=load_modules(student),
                                           interface=check_interface(student))
                with closing(run_checks(self.suite.of_part(part_id), self.suite.runners[part_id],
                                        student)) as run:
                    for verdict in run:
                        verdicts.append(verdict)
                        name, outcome = verdict.check.details.criterion, verdict.outcome
                        if revealed is not None and outcome.hidden and outcome.status == "failed":
                            told = revealed.setdefault(part_id, {}).setdefault(name, {})
                            told[len(by_criterion[name])] = revealed_failure(outcome, student)
                        by_criterion[name].append(outcome)
                        if progress:
                            progress(next(done), total)
                        if until_failure and verdict.outcome.status == "failed":
                            break
            self.control.rule_out_the_checks(part_id, verdicts)
            ids = ids_of(self.suite.of_part(part_id))
            for verdict in verdicts:
                verdict.outcome.id = ids.get(verdict.check, "")
            if not until_failure:
                blame(verdicts, student)
            outcomes[part_id] = dict(by_criterion)
        return outcomes
