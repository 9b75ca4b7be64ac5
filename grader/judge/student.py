"""One submission's code for one part: its sandbox, its time, and how the running check stands."""
import os
from collections.abc import Mapping, Sequence
from typing import Any, NoReturn

from grader.course import Course
from grader.errors import GraderError
from grader.judge.link import JudgeLink
from grader.judge.part_checks import PartChecks
from grader.judge.transcript import Transcript
from grader.sandbox.guest import scratch
from grader.sandbox.guest.remote.link import Named
from grader.sandbox.guest.server import OBSERVERS
from grader.sandbox.host.budget import Budget, TimeLimit
from grader.sandbox.host.failure import Failure, StudentError
from grader.sandbox.host.sandbox import Sandbox
from grader.sandbox.host.sandboxes import Sandboxes

# Whose code the checks are running on. There is one per process, as there is one sys.modules.
RUNNING: list["StudentCode"] = []


def current() -> "StudentCode":
    if not RUNNING:
        raise GraderError("This works only inside a test or a fixture, not as the file is loaded.")
    return RUNNING[-1]


class NotRunError(Exception):
    """A check cannot start, for a reason that the report gives elsewhere."""


class StudentCode:
    is_sandboxed = True  # It is not under a debugger, where the code is the user's own.

    def __init__(self, sandboxes: Sandboxes, course: Course, checks: PartChecks,
                 files: Mapping[str, bytes], reveal: bool = False) -> None:
        self.policy, self.checks, self.files, self.reveal = course.policy, checks, files, reveal
        self.budget = Budget(self.policy.limits.call_seconds, self.policy.limits.part_seconds)
        self.broken: dict[str, str] = {}  # By module: why it cannot be used.
        self.stubs: set[str] = set()  # As the public checks reported them.
        self.failed_at: set[str] = set()  # The last name that each failed check used.
        self.is_hidden = False
        self.transcript = Transcript()
        self.error: BaseException | None = None  # The first thing to go wrong in this check.
        self.fault: GraderError | None = None  # Kept apart, so that no check can swallow it.
        self.programs_run = 0
        self._sandboxes = sandboxes
        self._link: JudgeLink | None = None
        self._deadline, self._factor = self.budget.next_deadline(), 1.0

    @property
    def shows_inputs(self) -> bool:
        return self.reveal or not self.is_hidden

    @property
    def link(self) -> JudgeLink:
        assert self._link
        return self._link

    @property
    def folder(self) -> str:
        return os.path.join(self.link.sandbox.folder, scratch.WORK)

    def begin(self, hidden: bool = False, factor: float = 1, refresh: bool = False) -> None:
        """Start a check, in a new sandbox if need be. `factor` multiplies each call's time."""
        # After a hidden check, the process could repeat what it was asked.
        if hidden != self.is_hidden and (self.is_hidden or self.checks.hidden_data):
            self.close()
        self.is_hidden, self.error, self.programs_run = hidden, None, 0
        self._deadline, self._factor = self.budget.next_deadline(), factor
        self.transcript = Transcript()
        if refresh and self._is_open and not self.refresh():
            self.close()
        if not self._is_open:
            data = self.checks.data | (self.checks.hidden_data if hidden else {})
            self._link = JudgeLink(self, self.open({**self.files, **data}))
        self.link.release_proxies()

    def refresh(self) -> bool:
        """Make the student's code forget all that has happened. Return whether it did."""
        self.transcript.clear()
        self.link.surroundings.resend()
        try:
            return self._is_open and bool(self.ask("server:refresh", returns=bool))
        except StudentError:
            return False

    def open(self, files: Mapping[str, bytes] | Sandbox) -> Sandbox:
        observers = self.checks.folder / "observers.py"
        return self._sandboxes.open(files, self.checks.rubric.preload,
                                    observers if observers.is_file() else None,
                                    self.checks.libraries, is_shared=True)

    def ask(self, function: str, *args: Any, returns: Any = Any) -> Any:
        """Call one of the grader's own functions in the sandbox."""
        return self.link.sandbox.call(f"grader.sandbox.guest.{function}", args,
                                      self.limit(function), returns)

    def observe(self, name: str, args: Sequence[Any], options: Mapping[str, Any]) -> Any:
        if name not in self.link.sandbox.observers:
            self.fail(GraderError(f"{self.checks.folder / 'observers.py'} has no {name}."))
        return self.link.request("call", Named(f"{OBSERVERS}:{name}"), tuple(options), *args,
                                 *options.values())

    def limit(self, function: str) -> TimeLimit:
        return self.budget.limit(function, self._deadline, self._factor)

    def note(self, error: BaseException) -> None:
        """Decide the running check, whatever it goes on to do."""
        if isinstance(error, GraderError):
            self.fault = self.fault or error
        elif self.error is None:
            self.error, self.transcript.is_closed = error, True

    def fail(self, error: BaseException) -> NoReturn:
        self.note(error)
        raise error

    def refuse(self, what: str) -> NoReturn:
        """Stop the grading, for a line of a check that cannot be carried out."""
        self.fail(GraderError(f"{self.checks.running_line()}: {what} See docs/checks.md."))

    def failure_behind(self, error: BaseException) -> Failure | None:
        """Return the sandbox's account of an error, if that is where it came from."""
        if isinstance(error, StudentError):
            return error.failure
        return self.link.failures.get(self.link.handles.get(id(error), ""))

    def close(self) -> None:
        if self._link:
            self._link.sandbox.close()

    @property
    def _is_open(self) -> bool:
        return bool(self._link and self._link.sandbox.is_open)
