"""One submission's code for one part: its sandbox, its time, and how the running check stands."""
import copy
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from typing import Any, NoReturn

from grader.course import Course
from grader.errors import GraderError
from grader.judge.part_checks import PartChecks
from grader.judge.running import Run, Running, Search
from grader.link.caller import Caller
from grader.link.comparisons import NOT_DATA
from grader.link.ends import Named
from grader.link.judge_end import JudgeLink
from grader.link.placeholder import may_be_starred
from grader.link.proxies import is_dunder
from grader.link.transcript import Transcript
from grader.sandbox.guest.messages import Ran
from grader.sandbox.guest.server import OBSERVERS
from grader.sandbox.host.budget import Budget, TimeLimit
from grader.sandbox.host.failure import Failure, StudentError
from grader.sandbox.host.sandbox import Sandbox
from grader.sandbox.host.sandboxes import Sandboxes
from grader.system import scratch

GUEST = "grader.judge.guest"
CONTROL = f"{GUEST}.control"


class _GiveUp(BaseException):
    """Passes through hypothesis, which would go on shrinking an ordinary exception."""


class NotRunError(Exception):
    """A check cannot start, for a reason that the report gives elsewhere."""


class StudentCode(Caller, Running):
    def __init__(self, sandboxes: Sandboxes, course: Course, checks: PartChecks,
                 files: Mapping[str, bytes], budget: Budget, reveal: bool = False,
                 is_proven: bool = True, traces: bool = False) -> None:
        """`is_proven` says that the checks were tried on a reference."""
        Caller.__init__(self, checks.libraries, traces)
        Running.__init__(self, files, checks.rubric, course.policy.randomness)
        self.limits, self.checks, self.budget = course.policy.limits, checks, budget
        self.reveal = reveal
        self.broken: dict[str, str] = {}  # By module: why it cannot be used.
        self.stubs: set[str] = set()  # As the public checks reported them.
        self.failed_at: set[str] = set()  # The last name that each failed check used.
        self.is_hidden = False
        self.has_starred = False  # Whether a check has used `import *`.
        self._sandboxes, self._is_proven = sandboxes, is_proven
        self._link: JudgeLink | None = None
        self._ran: list[Ran] = []
        self._title, self._factor, self._deadline, self._programs_run = "", 1.0, 0.0, 0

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

    def begin(self, title: str, hidden: bool = False, factor: float = 1,
              refresh: bool = False) -> None:
        """Start a check, in a new sandbox if need be. `factor` multiplies each call's time."""
        # After a hidden check, the process could repeat what it was asked.
        if hidden != self.is_hidden and (self.is_hidden
                                         or self.checks.data(True) != self.checks.data(False)):
            self.close()
        self.is_hidden, self.error, self._programs_run = hidden, None, 0
        self._title, self._factor = "" if hidden else title, factor
        self._deadline = self.budget.next_deadline(factor)
        self.transcript = Transcript()
        if refresh and self._is_open and not self._refresh():
            self.close()
        if not self._is_open:
            self._link = JudgeLink(self, self.open({**self.files, **self.checks.data(hidden)}))
            self.ask("control:connect")
        self.link.release_proxies()

    def open(self, files: Mapping[str, bytes] | Sandbox) -> Sandbox:
        observers = self.checks.folder / "observers.py"
        return self._sandboxes.open(files, [CONTROL, *self.rubric.preload],
                                    observers if observers.is_file() else None,
                                    self.checks.libraries, is_shared=True)

    def ask(self, function: str, *args: Any, returns: Any = Any) -> Any:
        """Call one of the grader's own functions in the sandbox."""
        return self.link.sandbox.call(f"{GUEST}.{function}", args, self.limit(), returns)

    @contextmanager
    def tracing(self) -> Iterator[list[Ran]]:
        """Yield a list that gets the lines which run meanwhile, if this run is one that traces."""
        self._ran = []
        with self._traced(self.link.sandbox):
            yield self._ran

    def limit(self) -> TimeLimit:
        return self.budget.limit(self._title, self._factor, self._deadline)

    def close(self) -> None:
        if self._link:
            self._link.sandbox.close()

    def refuse(self, what: str) -> NoReturn:
        if self._is_proven:  # With the reference it does not, so that gave plain data here.
            self.fail(AssertionError(NOT_DATA.format("own")))
        self.fail(GraderError(f"{self.checks.running_line()} {what}. With a solution in the "
                              "course, such a check runs beside the code. See docs/checks.md."))

    def failure_behind(self, error: BaseException) -> Failure | None:
        """Return the sandbox's account of an error, if that is where it came from."""
        if isinstance(error, StudentError):
            return error.failure
        return self.link.failures.get(self.link.handles.get(id(error), ""))

    def starred(self, module: Any) -> list[str]:
        self.has_starred = True
        frame, interface = self.checks.running_frame(), str(self.rubric.interface)
        names = self.link.quietly(f"{GUEST}.interface:public_names", module)
        return [name for name in names if not is_dunder(name) and (
            may_be_starred(name, frame.f_globals if frame else {}) or f"'{name}(" in interface)]

    # What the checks' helpers use.

    def observe(self, name: str, args: Sequence[Any], options: Mapping[str, Any]) -> Any:
        if name not in self.link.sandbox.observers:
            self.fail(GraderError(f"{self.checks.folder / 'observers.py'} has no {name}."))
        return self.link.request("call", Named(f"{OBSERVERS}:{name}"), tuple(options), *args,
                                 *options.values())

    def run_program(self, command: Sequence[str], typed: str) -> Run:
        """Each run gets a new sandbox, in the folder of the check."""
        if reason := self.broken.get(command[0].removesuffix(".py")):
            self.fail(NotRunError(reason))
        self.transcript.add_program(command, typed)
        self._programs_run += 1
        try:
            with self.link.sandbox.lent(), closing(self.open(self.link.sandbox)) as sandbox, \
                    self._traced(sandbox):
                run = Run(*sandbox.call(f"{GUEST}.program:run",
                                        [command, typed.encode(), self._programs_run],
                                        self.limit(), tuple[int, str, str],
                                        on_event=self.transcript.note_printed))
        except Exception as error:
            if isinstance(error, StudentError) and not error.failure.stopped:
                raise
            self.fail(error)
        self.transcript.note_printed(run.output)
        return run

    def save(self, name: str, content: bytes) -> None:
        self.link.quietly("grader.system.scratch:write_file", name, content)
        self.transcript.add_file(name, content)

    def use_ascii(self, is_on: bool) -> None:
        if self._is_open:  # Also after a hang, since the next check may get this very process.
            self.ask("encoding:use_ascii", is_on)

    def seconds(self) -> tuple[float, float]:
        return self.budget.spent, self.budget.seconds_left

    def start_again(self, afresh: bool = False) -> None:
        if afresh and self.rubric.fresh_modules:
            self._refresh()
        self.transcript.clear()

    def forgive(self, error: BaseException) -> None:
        if self.error is error and self._is_open:
            self.error, self.transcript.is_closed = None, False

    def fail_on_smallest(self, error: Exception, test: Callable[[Any], None],
                         search: Search) -> None:
        """Code that does not fail the same way twice keeps its first failure."""
        def attempt(example: Any) -> None:
            self.start_again(afresh=True)
            test(copy.deepcopy(example))

        def fails(example: Any) -> bool:
            try:
                attempt(example)
            except Exception as error:
                if self._ends_the_search(error):
                    raise _GiveUp from None
                return True
            return False

        # Where an earlier check failed at the same call, the report shows that one instead.
        is_told_already = self.transcript.last_name in self.failed_at - {""}
        if self.traces or not self.shows_inputs or self._ends_the_search(error) or is_told_already:
            return
        first, self.transcript = self.transcript, Transcript()
        with suppress(_GiveUp):
            for smallest in search(fails):
                attempt(smallest)
        if self.error is None:
            self.transcript = first

    def _ends_the_search(self, error: Exception) -> bool:
        failure = self.failure_behind(error)
        return bool(self.error or self.fault
                    or failure and (failure.is_stub or failure.known_cause))

    @contextmanager
    def _traced(self, sandbox: Sandbox) -> Iterator[None]:
        def tell(function: str) -> None:
            if self.traces and sandbox.is_open:
                with suppress(StudentError):
                    self._ran += sandbox.call(f"{CONTROL}:{function}", [], self.limit(),
                                              list[Ran] | None) or []

        tell("start_tracing")
        try:
            yield
        finally:
            tell("stop_tracing")

    def _refresh(self) -> bool:
        """Make the student's code forget all that has happened. Return whether it did."""
        try:
            return self._is_open and bool(self.ask("control:refresh", returns=bool))
        except StudentError:
            return False

    @property
    def _is_open(self) -> bool:
        return bool(self._link and self._link.sandbox.is_open)
