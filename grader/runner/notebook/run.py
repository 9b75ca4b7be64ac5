"""Has a notebook run in a sandbox, and tells what became of each test."""
from collections.abc import Callable, Sequence
from pathlib import Path

import msgspec
from msgspec.structs import replace

from grader.errors import GraderError
from grader.judge.part_checks import NOTEBOOK_TESTS, is_hidden
from grader.judge.verdict import Details, OfficialCheck
from grader.read.notebook import cells_in
from grader.runner.check_run import CheckRun
from grader.runner.guest.events import Task
from grader.runner.layout import Layout
from grader.runner.notebook.steps import steps_of
from grader.runner.notebook.tests import NotebookTests, Test
from grader.runner.run import Outcome
from grader.sandbox.host.budget import Budget, TimeLimit
from grader.sandbox.host.failure import Failure
from grader.sandbox.host.sandboxes import Sandboxes

CELL_RUNNER = "grader.runner.notebook.cells"


class NotebookRun(CheckRun):
    """An error or a hang ends only its cell. After a crash, the rest runs again without it."""

    def __init__(self, layout: Layout, task: Task, budget: Budget, is_hidden: bool = False,
                 expected: Sequence[OfficialCheck] = (),
                 on_end: Callable[[], object] = lambda: None) -> None:
        super().__init__(layout, task, budget, is_hidden, expected, on_end)
        file = task.files[0]
        self._files = {name: content for name, content in layout.files.items()
                       if name not in NOTEBOOK_TESTS}
        try:
            tests = msgspec.json.decode(layout.files[file], type=NotebookTests)
        except msgspec.DecodeError as error:
            raise GraderError(f"The check file {file} is damaged: {error}.") from None
        self._before_each, self.has_listed = tests.before_each, True
        self.listed = {test.name: _check_of(test, file) for test in tests.tests if test.title}
        self._steps = list(steps_of(cells_in(layout.files.get(tests.notebook, b"")), tests))
        wanted = self._expected or self.listed
        while self._steps and self._steps[-1].name not in wanted:
            self._steps.pop()
        self.layout = Layout(
            layout.files | {step.name: step.code.encode(errors="replace") for step in self._steps},
            layout.checks + [test.name for test in tests.tests])

    def run(self, sandboxes: Sandboxes, preload: Sequence[str] = (),
            libraries: Sequence[str] = (), observers: Path | None = None) -> "NotebookRun":
        steps = self._steps
        while steps and self.budget.seconds_left > 0:
            with sandboxes.open(self._files, [CELL_RUNNER, *preload], None, libraries,
                                starts_programs=True, check_files=self.layout.checks) as sandbox:
                failure = self._follow(sandbox, f"{CELL_RUNNER}:run", steps, self._before_each)
            if self.reaches or not self._current:
                break
            self._note_end(Outcome(self._current, failure=failure))
            if self._current == steps[-1].name:
                break
            stopped = {name for name, result in self.results.items()
                       if result.failure and result.failure.stopped} | {self._current}
            steps = [step for step in steps if step.name not in stopped]
        return self

    def result_of(self, check: OfficialCheck) -> Outcome | None:
        """A test that finds no answer is told why, by the cell above that did not finish."""
        result = self.results.get(check.node)
        if not (result and result.failure):
            return result
        tests = {step.name: step.test for step in self._steps if step.test}
        if self._task.records and not tests[check.node].points:
            return replace(result, outcome="skipped")  # The solution fails it, at no cost.
        earlier = self._unfinished_before(tests[check.node])
        if not earlier or result.failure.stopped or result.failure.is_stub:
            return result
        if earlier.is_stub or "NameError" in result.failure.kinds:
            return replace(result, failure=earlier, printed="")
        note = f"\nBefore that, {earlier.file} did not finish. {earlier.summary()}"
        return replace(result, failure=replace(result.failure, text=result.failure.text + note))

    def _unfinished_before(self, test: Test) -> Failure | None:
        """Return the last failure since the previous question, but not one that only follows."""
        found = None
        for step in self._steps:
            if step.test and step.test.place == test.place:
                break
            failure = self.results.get(step.name, Outcome("")).failure
            if step.test:
                found = None
            elif failure and not (found and (found.is_stub or "NameError" in failure.kinds)):
                found = replace(failure, file=failure.file or step.name)
                if failure.is_stub and failure.function == "<module>":
                    found.function = f"Cell {step.name.rpartition(' ')[2]}"
        return found

    def _spoils_the_process(self, failure: Failure) -> bool:
        return "MemoryError" in failure.kinds

    def _limit(self) -> TimeLimit:
        check = self.listed.get(self._current)
        return self.budget.limit("" if self._is_hidden else check.title if check else self._current)


def _check_of(test: Test, file: str) -> OfficialCheck:
    return OfficialCheck(test.name, file, test.name, 0, 1, test.name, test.title, is_hidden(file),
                         Details(hint=test.hint, weight=test.points), is_plain=False)
