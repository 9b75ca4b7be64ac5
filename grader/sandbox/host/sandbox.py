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
from grader.sandbox.host.budget import Term
from grader.sandbox.host.disk import DiskLimit
from grader.sandbox.host.failure import Failure, StudentError, error_for
from grader.sandbox.host.machine import require_room, writing_to
from grader.sandbox.host.nursery import Nursery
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
    def __init__(self, nursery: Nursery, files: Mapping[str, bytes], observers: Path | None = None,
                 wrap: Callable[[int, str], Reference] | None = None,
                 libraries: Sequence[str] = ()) -> None:
        """`wrap` makes the stand-in for an object, from its number and its class's name."""
        with writing_to(nursery.disk):
            self.folder = tempfile.mkdtemp(dir=nursery.base)
            write_tree(Path(self.folder, scratch.WORK), files)
        self.is_open = True
        self._nursery = nursery
        self._is_reading = self._has_hung_up = False
        self._wrap = wrap or (lambda number, _: Reference(number))
        self._max_answer = int(nursery.limits.answer_mb * MB)
        self._wire = Wire(lambda reference: reference._path, self._resolve)
        self._number = 0
        self._child = nursery.spawn()
        self._send([self.folder, observers and str(observers), list(libraries)])
        if not (greeting := self._child.answers.readline()):
            _refuse_outside_kill(self._end())
            require_room(nursery.disk)
            raise GraderError("The sandbox failed before it ran any of the submission.")
        pid, self.lacks, self.changes_user, self.observers = self._wire.loads(greeting)[2]
        self.watchdog = Watchdog(pid, nursery.limits,
                                 DiskLimit(pid, self.folder, nursery.limits, files.values()),
                                 self._is_awaited)

    def call(self, function: Reference, args: Sequence[Any], term: Term,
             options: Mapping[str, Any] | None = None,
             on_event: Callable[[Any], None] | None = None) -> Answer:
        """Call a function in the sandbox. If it gives no result, raise StudentError."""
        self._number += 1
        self.watchdog.term = term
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
            term, self.watchdog.term = self.watchdog.term, None
        if failure or term.breach:
            failure = failure or Failure()
            failure.stopped, failure.printed = term.breach, printed
            self.rule_out_full_disk(failure)
            if term.breach or "MemoryError" in failure.kinds:
                self.close()
            raise error_for(failure)
        return Answer(body, printed)

    def rule_out_full_disk(self, failure: Failure) -> None:
        """Raise MachineError if the failure may be the disk's, whatever it looks like."""
        require_room(self._nursery.disk)
        if failure.errno in DISK_FULL:  # Code can raise this itself, so look.
            require_room(self._nursery.disk, int(self._nursery.limits.disk_mb * MB))

    def close(self) -> int:
        """End the process, remove its folder, and give its exit code."""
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
        return StudentError(Failure(stopped=self._breach() or cause))

    def _death(self) -> StudentError:
        """Find out why the pipe has closed. A kill of ours would hide the cause, so wait."""
        self._has_hung_up = True
        self.watchdog.wait_for_exit()
        exit_code = self.close()
        if not self._breach():
            _refuse_outside_kill(exit_code)
        return self._stop(EXITED if exit_code >= 0 else CRASHED % signal.strsignal(-exit_code))

    def _breach(self) -> str:
        return self.watchdog.term.breach if self.watchdog.term else ""


def _refuse_outside_kill(exit_code: int) -> None:
    if -exit_code in OUTSIDE_SIGNALS:
        raise MachineError("Something outside the grader kept killing its sandbox. A machine that "
                           "is short of memory does that.")
