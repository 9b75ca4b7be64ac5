"""One confined process with its own copy of a submission, as seen from the trusted side."""
import os
import select
import signal
import tempfile
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import msgspec

from grader.course.settings import MB
from grader.errors import DISK_FULL, GraderError, MachineError
from grader.files import write_tree
from grader.sandbox.guest.confine import OUTSIDE_SIGNALS
from grader.sandbox.guest.messages import (Call, Channel, Event, Loops, Message, Raised, Ready,
                                           Reply, Request, Result, Start, TooLargeError)
from grader.sandbox.guest.programs import TOO_MANY_SIGNAL
from grader.sandbox.host.budget import TimeLimit
from grader.sandbox.host.disk import DiskLimit
from grader.sandbox.host.failure import Failure, StudentError
from grader.sandbox.host.fork_server import ForkServer
from grader.sandbox.host.machine import require_room
from grader.sandbox.host.watchdog import OVERRUNS, TOO_MANY_PROGRAMS, Watchdog
from grader.system import scratch
from grader.system.cores import join_this_thread

GARBLED = "The grader could not read what came back from your code."
TOO_LARGE = "Your code returned far more data than any right answer holds."
EXITED = "Your code ended the Python process. Remove any call such as os._exit()."
CRASHED = "Your code crashed the Python process (%s)."
# What a message can raise as it is read, if the student's code has had a hand in it.
MALFORMED = (ValueError, TypeError, LookupError, ArithmeticError, RecursionError, ImportError,
             AttributeError, StopIteration, msgspec.DecodeError)


class Sandbox:
    def __init__(self, fork_server: ForkServer, files: "Mapping[str, bytes] | Sandbox",
                 **options: Any) -> None:
        """Given another sandbox in place of files, it works in that one's folder. See Start."""
        self._borrows_folder = isinstance(files, Sandbox)
        if isinstance(files, Sandbox):
            self.folder: str = files.folder
            self._given: Collection[bytes] = files._given
        else:
            self._given = files.values()
            with fork_server.writing():
                self.folder = tempfile.mkdtemp(dir=fork_server.base)
                write_tree(Path(self.folder, scratch.WORK), files)
        self.is_open = True
        self._fork_server = fork_server
        self._is_reading = self._has_hung_up = False
        self._child = fork_server.spawn()
        self._channel = Channel(self._child.answers, self._child.requests,
                                int(fork_server.limits.answer_mb * MB))
        self._send(Start(self.folder, **options))
        if not (greeting := self._channel.read()):
            _refuse_outside_kill(self._end())
            require_room(fork_server.disk)
            raise GraderError("The sandbox failed before it ran any of the submission.")
        ready = self._channel.unpack(greeting)
        assert isinstance(ready, Ready)
        self.lacks, self.changes_user = ready.lacks, ready.changes_user
        self.observers = ready.observers
        join_this_thread(ready.pid)
        disk = DiskLimit(ready.pid, self.folder, fork_server.limits, self._given)
        self.watchdog = Watchdog(ready, fork_server.limits, disk, self._is_awaited)

    @property
    def violation(self) -> str:
        return self.watchdog.limit.violation if self.watchdog.limit else ""

    def call(self, function: str, args: Sequence[Any], limit: TimeLimit, returns: Any = Any,
             on_event: Callable[[Any], None] | None = None) -> Any:
        """Call "module:name" in the sandbox. Unless it gives a `returns`, raise StudentError."""
        self.watchdog.hold_to(limit)
        try:
            self._send(Call(function, list(args), bool(on_event)))
            message = self._receive()
            while isinstance(message, Event) and on_event:
                on_event(message.body)
                message = self._receive()
            if not isinstance(message, Result):
                raise ValueError("a message out of turn")
            self._stop_if_spoilt(message.raised)
            if message.raised:
                failure = Failure.of(message.raised)
                self.rule_out_full_disk(failure)
                raise StudentError(failure)
            return msgspec.convert(message.value, returns)
        except MALFORMED as error:
            raise self._stop_at(error) from None
        finally:
            self.watchdog.hold_to(None)

    def exchange(self, request: Request, limit: TimeLimit) -> Reply:
        """Have an operation done. Code that was interrupted for its time is fit for the next."""
        self.watchdog.hold_to(limit)
        try:
            self._send(request)
            reply = self._receive()
            if not isinstance(reply, Reply):
                raise ValueError("a message out of turn")
            if limit.violation not in OVERRUNS or not limit.stopped_in:
                self._stop_if_spoilt(reply.raised)
            return reply
        except MALFORMED as error:
            raise self._stop_at(error) from None
        finally:
            self.watchdog.hold_to(None)

    @contextmanager
    def lent(self) -> Iterator[None]:
        """Take the folder back from a sandbox that has worked in it as another user."""
        owner = os.stat(self.folder).st_uid
        try:
            yield
        finally:
            if self.changes_user:
                scratch.give_to(owner, self.folder)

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
        if not self._borrows_folder:
            scratch.remove(self.folder)
        return exit_code

    def _is_awaited(self) -> bool:
        if self._is_reading and os.name == "posix":  # Windows cannot ask a pipe.
            return not select.select([self._child.answers], [], [], 0)[0]
        return self._is_reading or self._has_hung_up

    def _stop_at(self, error: Exception) -> StudentError:
        return self._stop(TOO_LARGE if isinstance(error, TooLargeError) else GARBLED)

    def _send(self, message: Message) -> None:
        try:
            self._channel.write(self._channel.pack(message))
        except OSError:
            pass  # The process is dead, which reading its answer will show.

    def _receive(self) -> Message:
        while True:
            self._is_reading = True
            body = self._channel.read()
            self._is_reading = False
            if body is None:
                raise self._death()
            if not isinstance(message := self._channel.unpack(body), Loops):
                return message
            if self.watchdog.limit:
                self.watchdog.limit.note_loops(message.loops)

    def _stop_if_spoilt(self, raised: Raised | None) -> None:
        """After a violation, or with its memory used up, the process is of no further use."""
        if self.violation or raised and "MemoryError" in raised.kinds:
            self.close()
            raise StudentError(Failure.of(raised, self.watchdog.limit))

    def _stop(self, cause: str) -> StudentError:
        self.close()
        failure = Failure.of(None, self.watchdog.limit)
        failure.stopped = failure.stopped or cause
        return StudentError(failure)

    def _death(self) -> StudentError:
        """Find out why the pipe has closed. A kill of ours would hide the cause, so wait."""
        self._has_hung_up = True
        self.watchdog.wait_for_exit()
        exit_code = self.close()
        if not self.violation:
            _refuse_outside_kill(exit_code)
        if exit_code < 0 and -exit_code == TOO_MANY_SIGNAL:
            return self._stop(TOO_MANY_PROGRAMS)
        return self._stop(EXITED if exit_code >= 0 else CRASHED % signal.strsignal(-exit_code))


def _refuse_outside_kill(exit_code: int) -> None:
    if -exit_code in OUTSIDE_SIGNALS:
        raise MachineError("Something outside the grader kept killing its sandbox. A machine that "
                           "is short of memory does that.")
