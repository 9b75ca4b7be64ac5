"""Has check files run under pytest itself, in a sandbox beside the student's code."""
from collections.abc import Callable, Sequence
from pathlib import Path

from msgspec.structs import replace

from grader.judge.verdict import OfficialCheck
from grader.runner.guest.events import STARTING, Baseline, Listed, Recorded, RunnerEvent, Task
from grader.runner.layout import Layout
from grader.runner.run import Outcome, PytestRun
from grader.sandbox.host.budget import Budget, TimeLimit
from grader.sandbox.host.failure import Failure
from grader.sandbox.host.sandboxes import Sandboxes

CHECK_RUNNER = "grader.runner.guest.checks"
IMPORT_TIME_FACTOR, LEAST_IMPORT_SECONDS = 2, 4


class CheckRun(PytestRun):
    def __init__(self, layout: Layout, task: Task, budget: Budget, is_hidden: bool = False,
                 expected: Sequence[OfficialCheck] = (),
                 on_end: Callable[[], object] = lambda: None) -> None:
        """`expected` are the checks as the reference's run listed them."""
        super().__init__(budget)
        self.layout, self._task, self._is_hidden, self._on_end = layout, task, is_hidden, on_end
        self._expected = {check.node: check for check in expected}
        self.listed: dict[str, OfficialCheck] = {}  # As pytest collected them this time.
        self.has_listed = False
        self.recorded = Baseline()
        self.last_failure = Failure()  # Of a run that ended outside any test or file.

    def run(self, sandboxes: Sandboxes, preload: Sequence[str] = (),
            libraries: Sequence[str] = (), observers: Path | None = None) -> "CheckRun":
        task = self._task
        while self.budget.seconds_left > 0:
            known = len(self.results)
            with sandboxes.open(self.layout.files, [CHECK_RUNNER, *preload], observers, libraries,
                                starts_programs=True, check_files=self.layout.checks) as sandbox:
                self.last_failure = self._follow(sandbox, f"{CHECK_RUNNER}:run", task)
            if self._current and self._current not in self.results:
                self._note_end(Outcome(self._current, failure=self.last_failure))
            task = replace(task, done=[*self._task.done, *self.results],
                           files=[file for file in task.files if file not in self.results])
            if self.reaches or STARTING in self.results or len(self.results) == known \
                    or not self._has_more(task):
                break
        return self

    def result_of(self, check: OfficialCheck) -> Outcome | None:
        """Return what decides a check. The id of a case may hold one of the student's values."""
        if check.node in self.results:
            return self.results[check.node]
        for each in self.listed.values():
            if each.node not in self._expected and each[1:5] == check[1:5]:
                return self.results.get(each.node)
        return self.problem_with(check.node)

    def problem_with(self, node: str) -> Outcome | None:
        """Return what kept pytest from collecting a file or a test, if anything did."""
        for name, result in self.results.items():
            if name in (STARTING, ".", node) or node.startswith((f"{name}::", f"{name}/")):
                return result
        broke_down = not self.has_listed or node in self.listed and self.last_failure.kinds
        return Outcome(node, failure=self.last_failure) if broke_down else None

    def _has_more(self, task: Task) -> bool:
        if task.only_lists:
            return False
        if not self.has_listed:
            return bool(task.files)
        return bool(self.listed.keys() - set(task.done)) and not task.only

    def _spoils_the_process(self, failure: Failure) -> bool:
        """What stops one test, such as a kill of its programs, must not reach the next."""
        return bool(failure.stopped) or super()._spoils_the_process(failure)

    def _limit(self) -> TimeLimit:
        if check := self._expected.get(self._current) or self.listed.get(self._current):
            return self.budget.limit("" if self._is_hidden else check.title, check.details.slow)
        title = f"Importing {self._current}" if self._current and not self._is_hidden else ""
        return self.budget.limit(title, max(IMPORT_TIME_FACTOR,
                                            LEAST_IMPORT_SECONDS / self.budget.seconds_each))

    def _note(self, event: RunnerEvent) -> None:
        if isinstance(event, Listed):
            self.listed, self.has_listed = {check.node: check for check in event.checks}, True
        elif isinstance(event, Recorded):
            self.recorded = event.baseline

    def _note_end(self, result: Outcome) -> None:
        is_new = result.name not in self.results
        self.results[result.name] = result
        if is_new and result.name in self._expected:
            self._on_end()
