"""Holds a sandbox to its limits from outside, where its code cannot interfere."""
import os
import signal
import threading
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING

from grader.course.settings import MB, Limits
from grader.sandbox.guest.messages import Stall
from grader.sandbox.host.budget import TimeLimit
from grader.sandbox.host.disk import DiskLimit

if TYPE_CHECKING:
    from grader.sandbox.host.meter import Meter

TICK = 0.05
QUIET_TICKS = 3  # Most sandboxes are done by then, and so are never measured.
MAX_STEP = 0.5  # Seconds charged for one tick. More means that we were paused, and could not act.
# Of its time, a call may spend this in a loop that has hung once, and in one that hangs often.
KNOWN_LOOP_SHARE, FREQUENT_LOOP_SHARE, OFTEN = 0.05, 0.01, 3
GRACE_TICKS = 6  # Between asking the code to stop and killing it.
TOO_SLOW = "Your code was stopped: it ran too long. Look for a loop that never ends."
ASLEEP = "Your code was stopped: it slept or waited too long."
WROTE_TOO_MUCH = "Your code was stopped: it wrote too much to the disk."
MEMORY_FULL = "Your code used too much memory. Look for a list or a string that grows without end."
Hangs = Counter[tuple[int, int]]  # How often each loop of a submission has been stopped.


class Watchdog(threading.Thread):
    def __init__(self, pid: int, limits: Limits, disk: DiskLimit,
                 is_awaited: Callable[[], bool], hangs: Hangs) -> None:
        """`is_awaited` says whether we wait for the sandbox just now, rather than it for us."""
        super().__init__(daemon=True)
        self.pid, self.limits, self.disk = pid, limits, disk
        self.limit: TimeLimit | None = None
        self._is_awaited = is_awaited
        self._hangs = hangs
        self._ticks = 0
        self._dismissed = threading.Event()
        self.start()

    def dismiss(self) -> None:
        self._dismissed.set()
        self.join()

    def wait_for_exit(self) -> None:
        """Wait until the process has ended by itself, or has been killed for its time."""
        while not self._meter.has_ended():
            time.sleep(TICK / 10)

    def note_stall(self, stall: Stall) -> None:
        """A loop that has hung once, in a check or in a test, is not waited for again."""
        if not (limit := self.limit):
            return
        hangs = self._hangs[stall.loop]
        share = FREQUENT_LOOP_SHARE if hangs >= OFTEN and not limit.is_long else KNOWN_LOOP_SHARE
        if stall.is_endless:
            limit.violation = limit.violation or TOO_SLOW
            limit.is_interrupted = limit.has_stopped_itself = True
        elif hangs and stall.seconds > limit.seconds * share and not limit.violation:
            self._hangs[stall.loop] += 1
            limit.violation, limit.is_interrupted = TOO_SLOW, True
            with suppress(OSError):
                os.kill(self.pid, signal.SIGUSR1)
        elif stall.seconds > limit.spent / 2:
            limit.loop = stall.loop

    def run(self) -> None:
        while not self._dismissed.wait(TICK):
            if limit := self.limit:
                limit.violation = limit.violation or self._violation(limit)
                if limit.violation:
                    self._halt(limit)

    @cached_property
    def _meter(self) -> "Meter":
        from grader.sandbox.host.meter import Meter  # psutil is slow to import.

        return Meter(self.pid)

    def _violation(self, limit: TimeLimit) -> str:
        self._ticks += 1
        if self.disk.is_exceeded(with_nameless=self._ticks >= QUIET_TICKS):
            return WROTE_TOO_MUCH
        if self._ticks < QUIET_TICKS or not (reading := self._meter.read()):
            return ""
        is_awaited = self._is_awaited()
        is_asleep = reading.is_asleep and is_awaited
        seconds = min(max(reading.cpu_seconds, TICK if is_asleep else 0), MAX_STEP)
        limit.budget.spent += seconds
        # A first reading includes earlier calls. One after a pause may include later tests.
        if limit.is_measured and (is_awaited or seconds < MAX_STEP):
            limit.spent += seconds
        limit.is_measured = True
        if limit.is_over:
            if limit.loop:
                self._hangs[limit.loop] += 1
            else:
                limit.budget.note_overrun(limit.name)
            return ASLEEP if is_asleep else TOO_SLOW
        # Linux refuses the memory long before this. Other systems do not.
        return MEMORY_FULL if reading.memory > 3 * self.limits.memory_mb * MB else ""

    def _halt(self, limit: TimeLimit) -> None:
        """Interrupt first, as that tells the line that the code had reached."""
        with suppress(OSError):
            if os.name != "posix":
                os.kill(self.pid, signal.SIGTERM)
            elif limit.ticks_since_violation >= GRACE_TICKS:
                os.kill(self.pid, signal.SIGKILL)
            elif not limit.is_interrupted and self._is_awaited():  # Else a later test may be on.
                limit.is_interrupted = True
                os.kill(self.pid, signal.SIGUSR1)
        # On a busy machine it may wait long for a core, and it needs one to tell where it was.
        reading = self._meter.read()
        if not reading or reading.cpu_seconds or reading.is_asleep:
            limit.ticks_since_violation += 1
