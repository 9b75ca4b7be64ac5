"""Runs a part's check files beside one submission, and decides what each verdict may tell."""
from collections.abc import Callable, Iterator, Mapping, Sequence

from msgspec.structs import replace

from grader.course import Course
from grader.judge.part_checks import NOTEBOOK_TESTS, PartChecks
from grader.judge.verdict import OfficialCheck, Verdict, failed, not_run, passed
from grader.record import plain
from grader.runner.account import account_of, own_part
from grader.runner.check_run import CheckRun
from grader.runner.compiled import compiled
from grader.runner.guest.events import Baseline, Task, Typed
from grader.runner.layout import lay_out
from grader.runner.notebook.run import NotebookRun
from grader.runner.run import TAMPERED, Outcome
from grader.sandbox.host.budget import OUT_OF_TIME, Budget
from grader.sandbox.host.failure import Failure
from grader.sandbox.host.sandboxes import Sandboxes
from grader.suite.plan import Plan

NOT_COLLECTED = "With your code, pytest does not find this test."


class Beside:
    def __init__(self, course: Course, part: PartChecks, plan: Plan, files: Mapping[str, bytes],
                 sandboxes: Sandboxes, budget: Budget | None = None,
                 traces: bool = False) -> None:
        limits = course.policy.limits
        self._part, self._plan, self._files, self._sandboxes = part, plan, files, sandboxes
        self._budget = budget or Budget(limits.call_seconds, limits.part_seconds)
        self._task = Task(rubric=replace(part.rubric, weights={}),  # These may name hidden tests.
                          policy=(limits, course.policy.randomness), traces=traces)
        self._stopped: set[str] = set()  # The tests that have hung or crashed.
        self.reaches: list[str] = []
        self.stubs: set[str] = set()  # As the public checks reported them.

    def record(self, files: Sequence[str], hidden: bool, baseline: Baseline) -> CheckRun:
        """Run files on the reference."""
        return self._run(replace(self._task, files=list(files), baseline=baseline, records=True),
                         hidden)

    def verdicts(self, checks: Sequence[OfficialCheck], reveal: bool = False,
                 on_check: Callable[[], object] = lambda: None) -> Iterator[Verdict]:
        """The checks are all public or all hidden, as hidden files get a sandbox of their own."""
        is_alone = self._part.rubric.fresh_modules or len(checks) == 1 and not checks[0].hidden
        for group in [[check] for check in checks] if is_alone else filter(None, [checks]):
            hidden, wanted = group[0].hidden, {check.node for check in group}
            if hidden:  # It may need what the public tests in its own file leave behind.
                wanted |= {each.node for each in self._plan.checks
                           if not (each.hidden or each.node in self._stopped)}
            task = replace(self._task, files=list(dict.fromkeys(check.file for check in group)),
                           only=group[0].node if is_alone else "",
                           # The id of a hidden test may hold its inputs.
                           done=[each.node for each in self._plan.checks
                                 if each.node not in wanted and (hidden or not each.hidden)],
                           baseline=self._plan.hidden if hidden else self._plan.public)
            run = self._run(task, hidden, group, on_check)
            self._stopped |= {name for name, result in run.results.items()
                              if result.failure and result.failure.stopped}
            if run.reaches:  # What the sandbox says could spell out a hidden input.
                run.reaches = ["did so in a hidden check"] if hidden else run.reaches
                self.reaches += run.reaches
            yield from (self._verdict(check, run, reveal) for check in group)

    def _run(self, task: Task, hidden: bool, expected: Sequence[OfficialCheck] = (),
             on_check: Callable[[], object] = lambda: None) -> CheckRun:
        part, observers = self._part, self._part.folder / "observers.py"
        layout = lay_out(part.visible(hidden), self._files, part.rubric.needed + part.rubric.given,
                         self._plan.packages)
        runner = NotebookRun if task.files[0] in NOTEBOOK_TESTS else CheckRun
        task = replace(task, compiled=compiled(part.folder, part.visible(hidden),
                                               task.baseline.questions_objects))
        return runner(layout, task, self._budget, hidden, expected, on_check).run(
            self._sandboxes, [*part.rubric.preload, *self._plan.preload], part.libraries,
            observers if observers.is_file() else None)

    def _verdict(self, check: OfficialCheck, run: CheckRun, reveal: bool) -> Verdict:
        result = run.result_of(check)
        if run.reaches:
            result = Outcome(check.node, failure=Failure(stopped=TAMPERED % plain(run.reaches[0])))
        elif not result and self._budget.seconds_left <= 0:
            return not_run(check, OUT_OF_TIME)
        elif not result:
            result = Outcome(check.node, failure=Failure(stopped=NOT_COLLECTED))
        if result.outcome == "passed":
            return Verdict(check, passed(check), ran=result.ran)
        failure = own_part(result.failure or Failure(), run.layout)
        account = account_of(check.title, result, run.layout)
        is_shown = reveal or not check.hidden
        outcome = failed(check, failure, account if is_shown else None, self.stubs)
        outcome.score = result.share * check.details.weight
        if is_shown and outcome.status == "failed" and result.name != check.node:
            outcome.cause = plain(failure.summary(), 200)  # Its whole file has failed.
        elif (message := check.details.in_place_of_errors) and outcome.status == "failed" \
                and not (reveal or failure.stopped):
            outcome.message = plain(f"{message}\n{result.printed if is_shown else ''}".strip())
            outcome.file, outcome.line, is_shown = None, None, False
        return Verdict(check, outcome, "error" if failure.is_unclaimed else "",
                       failure if is_shown else None, result.ran,
                       shows_typing=result.typed not in (None, Typed()),
                       revealed=account if check.hidden else None)
