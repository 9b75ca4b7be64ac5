"""Has the student's own tests run in a sandbox, and keeps track of what became of each."""
import json
import re
import secrets
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import msgspec
from msgspec import Struct

from grader.course.settings import Limits
from grader.errors import GraderError
from grader.own_tests.guest.events import (Begun, Collected, Covered, Ended, FileCoverage, Loaded,
                                           Stub, Stubs, Tampered, signature_of)
from grader.sandbox.guest.imports import TEST_LIBRARIES
from grader.sandbox.host.budget import OUT_OF_TIME, Budget
from grader.sandbox.host.failure import Failure, StudentError
from grader.sandbox.host.sandbox import Sandbox
from grader.sandbox.host.sandboxes import Sandboxes

RUNNER = "grader.own_tests.guest.runner"
HYPOTHESIS = "grader.own_tests.guest.warm_hypothesis"
TAMPERED = "Your code reached into pytest, coverage or the grader, so no result counts (%s)."
BROKE_THE_RUN = ("Your tests left Python or their folder in a state in which coverage cannot be "
                 "measured. Undo what they patch or remove.")
TOO_MANY = "Not run: at most {:,} tests may be handed in."
ENDED_THE_RUN = "This test ended the whole run. Remove pytest.exit() or KeyboardInterrupt."


class Outcome(Struct):
    """What became of a test, or of a file that could not be imported."""

    name: str
    outcome: str = "failed"
    ran_code: bool = False
    stub: str = ""
    drew: bool = False
    failure: Failure | None = None
    asserted: bool = True
    printed: str = ""


class OwnTests:
    """One run of the tests. A test that kills the process is left out, and the rest run again."""

    def __init__(self, files: Mapping[str, bytes], test_files: list[str],
                 covered: list[str], limits: Limits, leave_out: Iterable[str] = (),
                 libraries: Sequence[str] = (), code_files: Sequence[str] = (),
                 given: Sequence[str] = ()) -> None:
        """A test must run one of `code_files` or `covered`. `given` needs no coverage."""
        self.libraries, self.code_files = libraries, list(dict.fromkeys([*covered, *code_files]))
        self._given = given
        self.reaches: list[str] = []  # How the code reached for the grader's machinery.
        self.files, self.covered, self._limits = files, covered, limits
        self.test_files = [name for name in test_files if name in files]
        self.uses_hypothesis = any(b"hypothesis" in source for name, source in files.items()
                                   if name in test_files or name.startswith("conftest"))
        self.results: dict[str, Outcome] = {}
        self.coverage: dict[str, FileCoverage] = {}
        self.stubs: list[Stub] | None = None
        self.budget = Budget(limits.test_seconds, limits.part_seconds)
        self._left_out = list(leave_out)
        self.last_failure = Failure()  # Of the runner, outside any test.
        self.problem = ""  # Why there is no coverage, where the student is the cause.
        self._current, self._has_begun = "", False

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
        """Run the tests. Return the failure to blame on the current one, if one did not end."""
        self._current, self._key = "", secrets.token_bytes()
        args = [[name for name in self.test_files if name not in self._left_out],
                self.code_files, self.covered, self._given, self._left_out, self._key]
        try:
            sandbox.call(f"{RUNNER}:run", args, self.budget.limit("", self.budget.next_deadline()),
                         on_event=lambda event: self._note(event, sandbox))
        except StudentError as error:
            return error.failure
        return Failure(stopped=ENDED_THE_RUN if self._current else "")

    def _note(self, announced: Any, sandbox: Sandbox) -> None:
        match announced:
            case [str(text), signature] if signature == signature_of(text, self._key):
                event = msgspec.convert(json.loads(text), Stubs | Begun | Loaded | Collected
                                        | Tampered | Ended | Covered)
            case _:
                event = Tampered(["sent the grader a made-up result"])
        if isinstance(event, Tampered):
            self.reaches = event.reaches
            raise StudentError(Failure(stopped=TAMPERED))
        if max(len(self.results), len(getattr(event, "names", ()))) > self._limits.tests:
            too_many = Failure(stopped=TOO_MANY.format(self._limits.tests))
            self.results = {name: Outcome(name, failure=too_many) for name in self.test_files}
            self._current = ""
            raise StudentError(too_many)
        if self.budget.seconds_left < 0:
            raise StudentError(Failure(stopped=OUT_OF_TIME))
        self._current = event.name if isinstance(event, Begun) else ""
        self._has_begun |= isinstance(event, Begun)
        if isinstance(event, Stubs) and self.stubs is None:  # Before any student's code has run.
            self.stubs = event.stubs
        elif isinstance(event, Collected):
            for name in event.names:
                self.results.setdefault(name, Outcome(name, ran_code=True,
                                                      failure=Failure(stopped=OUT_OF_TIME)))
        elif isinstance(event, Covered):
            self.coverage = event.files
        elif isinstance(event, Ended):
            failure = None
            if event.raised or sandbox.violation:
                failure = Failure.of(event.raised, sandbox.violation)
                sandbox.rule_out_full_disk(failure)
            self._note_end(Outcome(event.name, event.outcome, event.ran_code, event.stub,
                                   event.drew, failure, event.asserted, _printed_by(event)))
            if failure and "MemoryError" in failure.kinds:  # The memory may still be held.
                self._current = event.name
                raise StudentError(failure)
        sandbox.watchdog.limit = self.budget.limit(self._current.partition("::")[0],
                                                   self.budget.next_deadline())

    def _needs(self, conftest: str) -> bool:
        """Say whether it has fixtures. One that only sets up paths may fail at no cost."""
        return bool(re.search(rb"fixture|pytest_plugins", self.files.get(conftest, b"")))

    def _note_end(self, result: Outcome) -> None:
        if result.name.startswith("conftest") and not self._needs(result.name):
            return
        self.results[result.name] = result
        if result.failure and result.failure.stopped:
            result.outcome, result.ran_code, result.asserted = "failed", True, True
            self._left_out.append(result.name)


def _printed_by(test: Ended) -> str:
    if test.printed_before:
        return f"[... {test.printed_before:,} characters cut ...] {test.printed}"
    return test.printed
