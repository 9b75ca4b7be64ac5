"""Follows a run of pytest in a sandbox, test by test, and believes only what is signed."""
import json
import secrets
from abc import ABC, abstractmethod
from typing import Any

import msgspec
from msgspec import Struct

from grader.runner.guest.events import (AnyEvent, Begun, Ended, RunnerEvent, Tampered, Typed,
                                        signature_of)
from grader.sandbox.guest.messages import Ran
from grader.sandbox.host.budget import OUT_OF_TIME, Budget, TimeLimit
from grader.sandbox.host.failure import Failure, StudentError
from grader.sandbox.host.sandbox import Sandbox

TAMPERED = "Your code reached into pytest, coverage or the grader, so no result counts (%s)."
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
    ran: list[Ran] = []
    typed: Typed | None = None
    share: float = 0  # Of its weight, which a failed test earns all the same.


class PytestRun(ABC):
    """A test that kills the process has failed, and the others run in a new one."""

    def __init__(self, budget: Budget) -> None:
        self.budget = budget
        self.results: dict[str, Outcome] = {}
        self.reaches: list[str] = []  # How the code reached for the grader's machinery.
        self._current = ""  # The test or the file under way.

    @abstractmethod
    def _limit(self) -> TimeLimit:
        """Return the time for what is under way."""

    @abstractmethod
    def _note(self, event: RunnerEvent) -> None: ...

    @abstractmethod
    def _note_end(self, result: Outcome) -> None: ...

    def _spoils_the_process(self, failure: Failure) -> bool:
        return "MemoryError" in failure.kinds  # The memory may still be held.

    def _follow(self, sandbox: Sandbox, function: str, *args: Any) -> Failure:
        """Run the tests. Return the failure to blame on the current one, if one did not end."""
        self._current, key = "", secrets.token_bytes()
        try:
            sandbox.call(function, [*args, key], self._limit(),
                         on_event=lambda announced: self._hear(_opened(announced, key), sandbox))
        except StudentError as error:
            return error.failure
        return Failure(stopped=ENDED_THE_RUN if self._current else "")

    def _hear(self, event: RunnerEvent, sandbox: Sandbox) -> None:
        if isinstance(event, Tampered):
            self.reaches = event.reaches
            raise StudentError(Failure(stopped=TAMPERED))
        self._current = event.name if isinstance(event, Begun) else ""
        self._note(event)
        if isinstance(event, Ended):
            failure = None
            if event.raised or sandbox.violation:
                failure = Failure.of(event.raised, sandbox.watchdog.limit)
                sandbox.rule_out_full_disk(failure)
            self._note_end(Outcome(event.name, "failed" if sandbox.violation else event.outcome,
                                   event.ran_code, event.stub, event.drew, failure, event.asserted,
                                   _printed_by(event), event.ran, event.typed,
                                   0 if sandbox.violation else event.share))
            if failure and self._spoils_the_process(failure):
                self._current = event.name
                raise StudentError(failure)
        if self.budget.seconds_left < 0:
            raise StudentError(Failure(stopped=OUT_OF_TIME))
        sandbox.watchdog.hold_to(self._limit())


def _opened(announced: Any, key: bytes) -> RunnerEvent:
    match announced:
        case [str(text), signature] if signature == signature_of(text, key):
            event: RunnerEvent = msgspec.convert(json.loads(text), AnyEvent)
            return event
    return Tampered(["sent the grader a made-up result"])


def _printed_by(test: Ended) -> str:
    if test.printed_before:
        return f"[... {test.printed_before:,} characters cut ...] {test.printed}"
    return test.printed
