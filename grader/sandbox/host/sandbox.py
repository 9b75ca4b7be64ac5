"""One confined process with its own copy of a submission, as seen from the trusted side."""
import os
import select
import signal
import tempfile
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from grader.course.settings import MB
from grader.errors import DISK_FULL, GraderError, MachineError
from grader.files import write_tree
from grader.sandbox.guest import scratch
from grader.sandbox.guest.confine import OUTSIDE_SIGNALS
from grader.sandbox.guest.wire import Wire
from grader.sandbox.host.budget import TimeLimit
from grader.sandbox.host.disk import DiskLimit
from grader.sandbox.host.failure import Failure, StudentError, error_for
from grader.sandbox.host.fork_server import ForkServer
from grader.sandbox.host.machine import require_room, writing_to
from grader.sandbox.host.watchdog import Watchdog

GARBLED = "Your code interfered with the grader's connection to it."
TOO_LARGE = "Your code returned far more data than any right answer holds."
EXITED = "Your code ended the Python process. Remove any call such as os._exit()."
CRASHED = "Your code crashed the Python process (%s)."


class Reference:
    """Names something in the sandbox: a module or an object's number, then attributes."""

    def __init__(self, *path: str | int) -> None:
        self._path = path


class Answer(NamedTuple):
    value: Any
    printed: str


class Sandbox:
    def __init__(self, fork_server: ForkServer, files: Mapping[str, bytes],
                 observers: Path | None = None,
                 wrap: Callable[[int, str], Reference] | None = None,
                 libraries: Sequence[str] = ()) -> None:
        """`wrap` makes the stand-in for an object, from its number and its class's name."""
        with writing_to(fork_server.disk):
            self.folder = tempfile.mkdtemp(dir=fork_server.base)
            write_tree(Path(self.folder, scratch.WORK), files)
        self.is_open = True
        self._fork_server = fork_server
        self._is_reading = self._has_hung_up = False
        self._wrap = wrap or (lambda number, _: Reference(number))
        self._max_answer = int(fork_server.limits.answer_mb * MB)
        self._wire = Wire(lambda reference: reference._path, self._resolve)
        self._number = 0
        self._child = fork_server.spawn()
        self._send([self.folder, observers and str(observers), list(libraries)])
        if not (greeting := self._child.answers.readline()):
            _refuse_outside_kill(self._end())
            require_room(fork_server.disk)
            raise GraderError("The sandbox failed before it ran any of the submission.")
        pid, self.lacks, self.changes_user, self.observers = self._wire.loads(greeting)[2]
        self.watchdog = Watchdog(pid, fork_server.limits,
                                 DiskLimit(pid, self.folder, fork_server.limits, files.values()),
                                 self._is_awaited)

    def call(self, function: Reference, args: Sequence[Any], limit: TimeLimit,
             options: Mapping[str, Any] | None = None,
             on_event: Callable[[Any], None] | None = None) -> Answer:
        """Call a function in the sandbox. If it gives no result, raise StudentError."""
        self._number += 1
        self.watchdog.limit = limit
        try:
            self._send([function, list(args), options or {}])
            kind, body, printed = self._receive()
            while kind == "event" and on_event:
                on_event(body)
                kind, body, printed = self._receive()
            failure = None if kind == "value" else msgspec.convert(body, Failure)
        except (ValueError, TypeError, LookupError, OverflowError, RecursionError, ImportError,
                msgspec.ValidationError):
            raise self._stop(GARBLED) from None
        finally:
            limit, self.watchdog.limit = self.watchdog.limit, None
        if failure or limit.violation:
            failure = failure or Failure()
            failure.stopped, failure.printed = limit.violation, printed
            self.rule_out_full_disk(failure)
            if limit.violation or "MemoryError" in failure.kinds:
                self.close()
            raise error_for(failure)
        return Answer(body, printed)

    def rule_out_full_disk(self, failure: Failure) -> None:
        """Raise MachineError if the failure may be the disk's, whatever it looks like."""
        require_room(self._fork_server.disk)
        if failure.errno in DISK_FULL:  # Code can raise this itself, so look.
            require_room(self._fork_server.disk, int(self._fork_server.limits.disk_mb * MB))

    def close(self) -> int:
        """End the process, remove its folder, and return its exit code."""
        if not self.is_open:
            return 0
        self.is_open = False
        self.watchdog.dismiss()
        return self._end()

    def __enter__(self) -> "Sandbox":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _end(self) -> int:
        exit_code = self._child.end()
        for pipe in (self._child.requests, self._child.answers):
            with suppress(OSError):
                pipe.close()
        scratch.remove(self.folder)
        return exit_code

    def _is_awaited(self) -> bool:
        if self._is_reading and os.name == "posix":  # Windows cannot ask a pipe.
            return not select.select([self._child.answers], [], [], 0)[0]
        return self._is_reading or self._has_hung_up

    def _send(self, message: Any) -> None:
        line = self._wire.dumps(message)
        with suppress(OSError):  # The process is dead, which reading its answer will show.
            self._child.requests.write(line)
            self._child.requests.flush()

    def _receive(self) -> tuple[str, Any, str]:
        self._is_reading = True
        line = self._child.answers.readline(self._max_answer)
        self._is_reading = False
        if not line.endswith(b"\n"):
            raise self._stop(TOO_LARGE) if len(line) == self._max_answer else self._death()
        number, kind, body, printed = self._wire.loads(line)
        if number != self._number:
            raise ValueError("an answer out of turn")
        return kind, body, str(printed)

    def _resolve(self, reference: list[Any]) -> Reference:
        number, class_name = reference
        return self._wrap(int(number), str(class_name)[:60])

    def _stop(self, cause: str) -> StudentError:
        self.close()
        return StudentError(Failure(stopped=self.violation or cause))

    def _death(self) -> StudentError:
        """Find out why the pipe has closed. A kill of ours would hide the cause, so wait."""
        self._has_hung_up = True
        self.watchdog.wait_for_exit()
        exit_code = self.close()
        if not self.violation:
            _refuse_outside_kill(exit_code)
        return self._stop(EXITED if exit_code >= 0 else CRASHED % signal.strsignal(-exit_code))

    @property
    def violation(self) -> str:
        return self.watchdog.limit.violation if self.watchdog.limit else ""


def _refuse_outside_kill(exit_code: int) -> None:
    if -exit_code in OUTSIDE_SIGNALS:
        raise MachineError("Something outside the grader kept killing its sandbox. A machine that "
                           "is short of memory does that.")
