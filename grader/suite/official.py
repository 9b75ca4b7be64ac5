"""Takes a part of a submission through the gates that run code, then all its official checks."""
import re
from collections import defaultdict
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from importlib import import_module
from itertools import groupby
from pathlib import PurePosixPath
from typing import NamedTuple

from grader.course import Course
from grader.errors import GraderError
from grader.judge.blame import Suspected, blame, join_causes
from grader.judge.gates import check_interface, load_modules
from grader.judge.official import run_checks
from grader.judge.part_checks import NOTEBOOK_TESTS, PartChecks
from grader.judge.student import CONTROL, StudentCode
from grader.judge.traces import outline_of, with_lines, worth_tracing
from grader.judge.verdict import OfficialCheck, Verdict, skipped_after
from grader.record import Check, first_few
from grader.sandbox.guest.messages import Ran
from grader.sandbox.host.budget import Budget, Hangs
from grader.sandbox.host.sandboxes import Sandboxes
from grader.source.inspector import Inspector
from grader.source.slips import FailedCheck
from grader.suite.beside import Beside
from grader.suite.names import ids_of
from grader.suite.planning import plans_for
from grader.system.cores import on_one_core

ERRORS_SHOWN = 10
Outcomes = dict[str, list[Check]]  # By criterion.


class Judged(NamedTuple):
    outcomes: Outcomes
    reaches: list[str]
    revealed: dict[str, dict[int, Check]]  # For staff: by criterion, and place in it.
    suspected: Suspected  # For the parts that build on this one.
    failed: list[FailedCheck]


class Suite:
    def __init__(self, course: Course, part_ids: Sequence[str], sandboxes: Sandboxes,
                 inspector: Inspector) -> None:
        self.course, self.sandboxes, self._inspector = course, sandboxes, inspector
        self.parts = {part_id: PartChecks(course, part_id) for part_id in part_ids}
        self.plans = plans_for(course, list(self.parts.values()), sandboxes)
        for part_id, plan in self.plans.items():
            part = self.parts[part_id]
            if apart := [check for check in plan.checks if check.file not in plan.beside]:
                sandboxes.warm([CONTROL, *part.rubric.preload], part.libraries)
            if any(not check.is_plain or b"pytest" in part.files[check.file] for check in apart):
                import_module("grader.judge.listing")  # pytest, while no sandbox is ready yet.

    def count_checks(self, part_ids: Iterable[str]) -> int:
        return sum(len(self.plans[part_id].checks) for part_id in part_ids)

    def files_used(self, part_id: str, files: Mapping[str, bytes]) -> Mapping[str, bytes]:
        """Leave out the student's tests where nothing can reach them, so a save of one is quick."""
        part = self.parts[part_id]
        rest = {name: content for name, content in files.items() if name not in part.rubric.tests}
        text = b"".join([*part.sources.values(), *rest.values()])
        words = ["handed_in", *(PurePosixPath(name).stem for name in part.rubric.tests)]
        is_reached = self.plans[part_id].beside or any(word.encode() in text for word in words)
        return files if is_reached else rest

    def judge(self, part_id: str, files: Mapping[str, bytes], reveal: bool = False,
              earlier: Suspected = {}, on_check: Callable[[], object] = lambda: None,
              until_failure: bool = False, for_staff: bool = False,
              hangs: Hangs | None = None) -> Judged:
        plan, verdicts = self.plans[part_id], {}
        run = PartRun(self, part_id, files, reveal, hangs)
        with closing(run.verdicts(plan.checks, on_check, for_staff)) as coming:
            for verdict in coming:
                verdicts[verdict.check] = verdict
                if until_failure and verdict.outcome.status == "failed":
                    break
        in_order = _as_written(_heeding_needs(verdicts[each] for each in plan.checks
                                              if each in verdicts))
        in_order.sort(key=_by_number)
        judged = Judged(defaultdict(list, run.gates), run.beside.reaches, {}, {}, [])
        ids = ids_of(plan.checks)
        if not until_failure:
            in_order, steps = self.explained(part_id, in_order, run.student, earlier, reveal)
            if for_staff and not reveal:
                self._explain_to_staff(part_id, in_order, run.student, earlier)
            judged = judged._replace(suspected=dict.fromkeys(run.student.rubric.files, steps),
                                     failed=failed_among(in_order))
        for check, outcome, check_error, *_, revealed in in_order:
            if check_error and check.node in plan.check_errors:
                raise GraderError("\n".join(first_few([*plan.check_errors.values()], ERRORS_SHOWN)))
            outcome.id, outcomes = ids.get(check, ""), judged.outcomes[check.details.criterion]
            if for_staff and revealed and outcome.status == "failed":
                judged.revealed.setdefault(check.details.criterion, {})[len(outcomes)] = revealed
            outcomes.append(outcome)
        return judged._replace(outcomes=dict(judged.outcomes))

    def explained(self, part_id: str, verdicts: Sequence[Verdict], student: StudentCode,
                  earlier: Suspected = {},
                  reveal: bool = False) -> tuple[list[Verdict], frozenset[Ran]]:
        """After a failure, run the checks again to learn their lines, and name where to look."""
        if not any(verdict.outcome.status == "failed" and verdict.check.file not in NOTEBOOK_TESTS
                   for verdict in verdicts):
            return list(verdicts), frozenset()
        again = PartRun(self, part_id, student.files, reveal, traces=True)
        checks = worth_tracing(verdicts, reveal)
        traced = {each.check.node: each for each in (again.verdicts(checks) if checks else [])}
        outline = outline_of(student.files, self._inspector)
        verdicts = with_lines(verdicts, traced, outline, student.files)
        return verdicts, frozenset(blame(verdicts, outline, student.rubric, earlier))

    def _explain_to_staff(self, part_id: str, verdicts: Sequence[Verdict], student: StudentCode,
                          earlier: Suspected) -> None:
        """Trace hidden failures too, for `revealed` alone. One with a message was stopped."""
        hidden = [each._replace(outcome=each.revealed) for each in verdicts if each.revealed
                  and each.outcome.status == "failed" and not each.outcome.message]
        for each in hidden:
            each.outcome.cause = each.check.title
        passed = [each for each in verdicts if each.outcome.passed and not each.check.hidden]
        traced, _ = self.explained(part_id, [*passed, *hidden], student, earlier, reveal=True)
        join_causes(traced[len(passed):], [each.outcome.cause for each in verdicts
                                           if each.outcome.suspects])


class PartRun:
    """One submission's way through some checks of a part. They share its time."""

    def __init__(self, suite: Suite, part_id: str, files: Mapping[str, bytes], reveal: bool = False,
                 hangs: Hangs | None = None, traces: bool = False) -> None:
        course, part, self._plan = suite.course, suite.parts[part_id], suite.plans[part_id]
        budget = Budget(course.policy.limits.call_seconds, course.policy.limits.part_seconds, hangs)
        self.student = StudentCode(suite.sandboxes, course, part, files, budget, reveal,
                                   self._plan.is_proven, traces)
        self.beside = Beside(course, part, self._plan, files, suite.sandboxes, budget, traces)
        self.beside.stubs = self.student.stubs
        self.gates: Outcomes = {"compile": [], "interface": []}

    def verdicts(self, checks: Sequence[OfficialCheck],
                 on_check: Callable[[], object] = lambda: None,
                 for_staff: bool = False) -> Generator[Verdict, None, None]:
        """Public files beside come first, and hidden ones last."""
        beside = [check for check in checks if check.file in self._plan.beside]
        apart = [check for check in checks if check.file not in self._plan.beside]
        outcomes, reveal = {}, self.student.reveal
        for verdict in self.beside.verdicts([each for each in beside if not each.hidden], reveal,
                                            on_check):
            outcomes[verdict.check.name] = verdict.outcome
            yield verdict
        # Under pytest alone, a module that cannot be imported costs only the tests that import it.
        if apart or not beside or self.student.rubric.interface:
            for verdict in self._apart(apart, outcomes, for_staff):
                yield verdict
                on_check()
        yield from self.beside.verdicts([each for each in beside if each.hidden], reveal, on_check)

    def _apart(self, checks: Sequence[OfficialCheck], earlier: Mapping[str, Check],
               for_staff: bool) -> Iterator[Verdict]:
        with on_one_core(), closing(self.student) as student:
            self.gates = {"compile": load_modules(student), "interface": check_interface(student)}
            yield from run_checks(checks, student, earlier, for_staff)


def _by_number(verdict: Verdict) -> tuple[bool, list[int | str]]:
    """Put 1.2 before 1.10, and keep those with no @number in their order, last."""
    pieces = re.split(r"(\d+)", number := verdict.check.details.number)
    return not number, [int(piece) if place % 2 else piece for place, piece in enumerate(pieces)]


def _as_written(verdicts: Iterable[Verdict]) -> list[Verdict]:
    """Put the tests of each class in the order of the file, where the simplest comes first."""
    classes = groupby(verdicts, lambda each: each.check.node.partition("[")[0].rpartition("::")[0])
    return [verdict for _, found in classes
            for verdict in sorted(found, key=lambda each: each.check.line)]


def _heeding_needs(verdicts: Iterable[Verdict]) -> Iterator[Verdict]:
    """A check that ran beside was not held back for the one that it needs."""
    outcomes: dict[str, Check] = {}
    for verdict in verdicts:
        needed = outcomes.get(verdict.check.details.needs)
        if needed and not needed.passed:
            verdict = skipped_after(needed, verdict.check)
        outcomes[verdict.check.name] = verdict.outcome
        yield verdict


def failed_among(verdicts: Iterable[Verdict]) -> list[FailedCheck]:
    return [FailedCheck(each.outcome, each.failure, each.ran) for each in verdicts
            if each.outcome.status == "failed"]
