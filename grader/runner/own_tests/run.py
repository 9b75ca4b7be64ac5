"""Has the student's own tests run in a sandbox, and keeps track of what became of each."""
import re
from collections.abc import Iterable, Mapping, Sequence

from grader.course.settings import Limits
from grader.errors import GraderError
from grader.runner.guest.events import (Begun, Collected, Covered, FileCoverage, RunnerEvent, Stub,
                                        Stubs)
from grader.runner.run import TAMPERED, Outcome, PytestRun
from grader.sandbox.guest.imports import TEST_LIBRARIES
from grader.sandbox.host.budget import OUT_OF_TIME, Budget, Hangs, TimeLimit
from grader.sandbox.host.failure import Failure, StudentError
from grader.sandbox.host.sandbox import Sandbox
from grader.sandbox.host.sandboxes import Sandboxes

RUNNER = "grader.runner.own_tests.guest.runner"
HYPOTHESIS = "grader.runner.own_tests.guest.warm_hypothesis"
BROKE_THE_RUN = ("Your tests left Python or their folder in a state in which coverage cannot be "
                 "measured. Undo what they patch or remove.")
TOO_MANY = "Not run: at most {:,} tests may be handed in."


class OwnTests(PytestRun):
    def __init__(self, files: Mapping[str, bytes], test_files: list[str],
                 covered: list[str], limits: Limits, leave_out: Iterable[str] = (),
                 libraries: Sequence[str] = (), code_files: Sequence[str] = (),
                 given: Sequence[str] = (), hangs: Hangs | None = None) -> None:
        """A test must run one of `code_files` or `covered`. `given` needs no coverage."""
        super().__init__(Budget(limits.test_seconds, limits.part_seconds, hangs))
        self.libraries, self.code_files = libraries, list(dict.fromkeys([*covered, *code_files]))
        self._given = given
        self.files, self.covered, self._limits = files, covered, limits
        self.test_files = [name for name in test_files if name in files]
        self.uses_hypothesis = any(b"hypothesis" in source for name, source in files.items()
                                   if name in test_files or name.startswith("conftest"))
        self.coverage: dict[str, FileCoverage] = {}
        self.stubs: list[Stub] | None = None
        self._left_out = list(leave_out)
        self.last_failure = Failure()  # Of the runner, outside any test.
        self.problem = ""  # Why there is no coverage, where the student is the cause.
        self._has_begun = False

    @property
    def is_in_doubt(self) -> bool:
        """Say whether something went wrong for which no line of the student's can be named."""
        failures = (result.failure for result in self.results.values() if result.failure)
        return bool(self.results) and not self.reaches and (
            any(not (failure.file or failure.stopped) for failure in failures)
            or any(name not in self.coverage or not self.coverage[name].lines[0]
                   for name in self.covered if name in self.files))

    @property
    def passed(self) -> int:
        return sum(result.outcome == "passed" for result in self.results.values())

    @property
    def failed_quickly(self) -> bool:
        """Say whether a test failed, with time left to run them all again."""
        return self.passed < len(self.results) and self.budget.spent < self.budget.seconds_left

    def run(self, sandboxes: Sandboxes) -> "OwnTests":
        preload = [RUNNER, HYPOTHESIS] if self.uses_hypothesis else [RUNNER]
        # At home a folder of data may lie beside the tests' own, which reach it from __file__.
        beside = {f"../{name}": text for name, text in self.files.items()
                  if "/" in name and not name.endswith(".py")}
        while self.budget.seconds_left > 1 and set(self.test_files) - set(self._left_out):
            with sandboxes.open({**self.files, **beside}, preload,
                                libraries=[*self.libraries, *TEST_LIBRARIES]) as sandbox:
                failure = self._attempt(sandbox)
            if not (self._has_begun or failure.stopped):  # No student's code has run yet.
                raise GraderError(f"pytest did not start in the sandbox. {failure.summary()}")
            if self.reaches:
                self._void()
                break
            if not self._current:
                self.problem = failure.stopped or (BROKE_THE_RUN if failure.kinds else "")
                self.last_failure = failure
                break
            self.results[self._current] = Outcome(self._current, ran_code=True, failure=failure)
            self._left_out.append(self._current)
        return self

    def _void(self) -> None:
        self.problem, self.coverage = TAMPERED % self.reaches[0], {}
        self.results = {name: Outcome(name, failure=Failure(stopped=self.problem))
                        for name in self.test_files}

    def tests_written_in(self, file: str) -> int:
        """Count the tests of a file that could not be imported."""
        return len(re.findall(rb"^\s*def test", self.files.get(file, b""), re.MULTILINE))

    def _attempt(self, sandbox: Sandbox) -> Failure:
        return self._follow(sandbox, f"{RUNNER}:run",
                            [name for name in self.test_files if name not in self._left_out],
                            self.code_files, self.covered, self._given, self._left_out)

    def _limit(self) -> TimeLimit:
        return self.budget.limit(self._current)

    def _note(self, event: RunnerEvent) -> None:
        if max(len(self.results), len(getattr(event, "names", ()))) > self._limits.tests:
            too_many = Failure(stopped=TOO_MANY.format(self._limits.tests))
            self.results = {name: Outcome(name, failure=too_many) for name in self.test_files}
            self._current = ""
            raise StudentError(too_many)
        self._has_begun |= isinstance(event, Begun)
        if isinstance(event, Stubs) and self.stubs is None:  # Before any student's code has run.
            self.stubs = event.stubs
        elif isinstance(event, Collected):
            for name in event.names:
                self.results.setdefault(name, Outcome(name, ran_code=True,
                                                      failure=Failure(stopped=OUT_OF_TIME)))
        elif isinstance(event, Covered):
            self.coverage = event.files

    def _needs(self, conftest: str) -> bool:
        """Say whether it has fixtures. One that only sets up paths may fail at no cost."""
        return bool(re.search(rb"fixture|pytest_plugins", self.files.get(conftest, b"")))

    def _note_end(self, result: Outcome) -> None:
        if result.name.startswith("conftest") and not self._needs(result.name):
            return
        self.results[result.name] = result
        if result.failure and result.failure.stopped:
            result.ran_code = result.asserted = True
            self._left_out.append(result.name)
