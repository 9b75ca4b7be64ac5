"""Holds a sandbox and its programs to their limits from outside, where no code can interfere."""
import os
import signal
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING

from grader.course.settings import MB, Limits
from grader.record import plain
from grader.sandbox.guest.messages import Ready
from grader.sandbox.guest.programs import MAX_PROGRAMS, end_programs
from grader.sandbox.host.budget import NOTICE_SECONDS, TimeLimit
from grader.sandbox.host.disk import DiskLimit

if TYPE_CHECKING:
    from grader.sandbox.host.meter import Meter

TICK, QUICK_TICK = 0.05, 0.005  # The second is for a submission that keeps hanging.
QUIET_TICKS = 3  # Most sandboxes are done by then, and so are never measured.
MAX_STEP = 0.5  # Seconds charged for one tick. More means that we were paused, and could not act.
GRACE_SECONDS = 0.3  # Between asking the code to stop and killing it.
LOOPING = ("Your code was stopped: it ran too long. Look for a loop that never ends, or that takes "
           "too many rounds.")
TOO_SLOW = ("Your code was stopped: it ran too long. It may be right, but it is too slow. Look for "
            "work that is repeated, such as going through a whole list for each item.")
ASLEEP = "Your code was stopped: it slept or waited too long."
OVERRUNS = (LOOPING, TOO_SLOW, ASLEEP)
WROTE_TOO_MUCH = "Your code was stopped: it wrote too much to the disk."
MEMORY_FULL = "Your code used too much memory. Look for a list or a string that grows without end."
TOO_MANY_PROGRAMS = f"Your code was stopped: it started more than {MAX_PROGRAMS} programs at once."


class Watchdog(threading.Thread):
    def __init__(self, ready: Ready, limits: Limits, disk: DiskLimit,
                 is_awaited: Callable[[], bool]) -> None:
        """`is_awaited` says whether we wait for the sandbox just now, rather than it for us."""
        super().__init__(daemon=True)
        self.pid, self.root, self.limits, self.disk = ready.pid, ready.root, limits, disk
        self.limit: TimeLimit | None = None
        self._is_awaited = is_awaited
        self._ticks, self._tick = 0, TICK
        self._turn = threading.Lock()
        self._dismissed = threading.Event()
        self.start()

    def hold_to(self, limit: TimeLimit | None) -> None:
        """Change the limit. No signal that is meant for the last one is sent after this."""
        with self._turn:
            self.limit = limit

    def dismiss(self) -> None:
        self._dismissed.set()
        self.join()
        if self.root and self._ticks:
            end_programs(self.root, but=self.pid)

    def wait_for_exit(self) -> None:
        """Wait until the process has ended by itself, or has been killed for its time."""
        while not self._meter.has_ended():
            time.sleep(TICK / 10)

    def run(self) -> None:
        while not self._dismissed.wait(self._tick):
            with self._turn:
                if limit := self.limit:
                    limit.violation = limit.violation or self._violation(limit)
                    if limit.violation:
                        self._halt(limit)
                    self._tick = QUICK_TICK if limit.budget.hangs.has_repeats else TICK

    @cached_property
    def _meter(self) -> "Meter":
        from grader.sandbox.host.meter import Meter  # psutil is slow to import.

        return Meter(self.pid, self.root)

    def _violation(self, limit: TimeLimit) -> str:
        self._ticks += 1
        if self._ticks < QUIET_TICKS or not (reading := self._meter.read()):
            return WROTE_TOO_MUCH if self.disk.is_exceeded([]) else ""
        if self.disk.is_exceeded([self.pid, *reading.programs]):
            return WROTE_TOO_MUCH
        if len(reading.programs) > MAX_PROGRAMS:
            return TOO_MANY_PROGRAMS
        # Linux refuses one process the memory long before this. Other systems do not.
        if reading.memory > (1 if reading.programs else 3) * self.limits.memory_mb * MB:
            return MEMORY_FULL
        is_awaited = self._is_awaited()
        is_asleep = reading.is_asleep and is_awaited
        seconds = min(max(reading.cpu_seconds, self._tick if is_asleep else 0), MAX_STEP)
        limit.budget.spent += seconds
        # A first reading includes earlier calls. One after a pause may include later tests.
        if limit.is_measured and (is_awaited or seconds < MAX_STEP):
            limit.spent += seconds
        limit.is_measured = True
        if is_awaited and (limit.needs_a_look or reading.memory > self.limits.memory_mb * MB / 2):
            self._signal("SIGURG")
        overrun = _overrun(limit, is_asleep)
        if overrun or limit.spent > NOTICE_SECONDS:
            _tell_of_the_first_hang(limit, bool(overrun))
        return overrun

    def _halt(self, limit: TimeLimit) -> None:
        """Interrupt first, as that tells the line that the code had reached."""
        if self.root:
            end_programs(self.root, but=self.pid)
        if os.name != "posix":
            self._signal("SIGTERM")
        elif limit.grace_spent >= GRACE_SECONDS:
            self._signal("SIGKILL")
        elif not limit.is_interrupted and self._is_awaited():  # Else a later test may be on.
            limit.is_interrupted = True
            self._signal("SIGUSR1")
        # On a busy machine it may wait long for a core, and it needs one to tell where it was.
        reading = self._meter.read()
        if not reading or reading.cpu_seconds or reading.is_asleep:
            limit.grace_spent += self._tick

    def _signal(self, name: str) -> None:
        with suppress(OSError, AttributeError):  # It has ended, or this system lacks the signal.
            os.kill(self.pid, getattr(signal, name))


def _overrun(limit: TimeLimit, is_asleep: bool) -> str:
    loop = limit.busiest_loop() if limit.is_over else limit.repeated_hang()
    if not (loop or limit.is_over):
        return ""
    if loop:
        limit.stopped_in = loop
        limit.budget.hangs.add(loop)
    return ASLEEP if is_asleep else TOO_SLOW if loop and loop.kind != "while" else LOOPING


def _tell_of_the_first_hang(limit: TimeLimit, is_stopped: bool) -> None:
    hangs, loop = limit.budget.hangs, limit.busiest_loop()
    if limit.title and (tell := hangs.on_first):
        hangs.on_first = None
        what = "ran too long, and was stopped" if is_stopped else \
            f"has run for {NOTICE_SECONDS} seconds, and will be stopped after {limit.seconds:g}"
        place = f" It was at {loop.file}:{loop.line}." if loop else ""
        tell(plain(f'"{limit.title}" {what}.{place} Grading goes on.', 400))
