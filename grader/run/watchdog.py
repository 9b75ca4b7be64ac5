"""Holds a sandbox to its limits from outside, where its code cannot interfere."""
import os
import signal
import threading
import time
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass

from grader.policy import MB, Limits
from grader.run.disk import DiskLimit

TICK = 0.05
GRACE_TICKS = 6  # Between asking the code to stop and killing it.
TOO_SLOW = "Your code was stopped: it ran too long. Look for a loop that never ends."
ASLEEP = "Your code was stopped: it slept or waited too long."
DISK_FULL = "Your code was stopped: it wrote too much to the disk."
MEMORY_FULL = "Your code used too much memory. Look for a list or a string that grows without end."


@dataclass
class Term:
    """The time that one call or test may take."""

    seconds: float  # Computing or asleep. Waiting for a core is free, so load fails no one.
    deadline: float  # The backstop, on time.monotonic.
    breach: str = ""
    ticks: int = 0
    ticks_since_breach: int = 0
    cpu_at_start: float | None = None
    asleep: float = 0


class Watchdog(threading.Thread):
    def __init__(self, pid: int, folder: str, limits: Limits, given: Collection[bytes]) -> None:
        """`given` is what the folder holds at first, which does not count toward the limits."""
        super().__init__(daemon=True)
        self.disk = DiskLimit(pid, folder, limits, given)
        self.pid, self.limits = pid, limits
        self.term: Term | None = None
        self._dismissed = threading.Event()
        self.start()

    def dismiss(self) -> None:
        self._dismissed.set()
        self.join()

    def run(self) -> None:
        while not self._dismissed.wait(TICK):
            if term := self.term:
                term.ticks += 1
                term.breach = term.breach or self._breach(term)
                if term.breach:
                    self._halt(term)

    def _breach(self, term: Term) -> str:
        if time.monotonic() > term.deadline:
            return TOO_SLOW
        if self.disk.is_exceeded():
            return DISK_FULL
        if term.ticks < 3:  # Nearly every call is over by now, and so is never measured.
            return ""
        import psutil

        with suppress(psutil.Error):
            process = psutil.Process(self.pid)
            cpu = sum(process.cpu_times()[:2])
            term.cpu_at_start = cpu if term.cpu_at_start is None else term.cpu_at_start
            term.asleep += TICK * (process.status() == psutil.STATUS_SLEEPING)
            if cpu - term.cpu_at_start + term.asleep > term.seconds:
                return ASLEEP if term.asleep > term.seconds / 2 else TOO_SLOW
            # Linux refuses the memory long before this. Other systems do not.
            if process.memory_info().rss > 3 * self.limits.memory_mb * MB:
                return MEMORY_FULL
        return ""

    def _halt(self, term: Term) -> None:
        """Interrupt first, as that tells the line that the code had reached."""
        with suppress(OSError):
            if os.name != "posix":
                os.kill(self.pid, signal.SIGTERM)
            elif term.ticks_since_breach == 0:
                os.kill(self.pid, signal.SIGUSR1)
            elif term.ticks_since_breach >= GRACE_TICKS:
                os.kill(self.pid, signal.SIGKILL)
        term.ticks_since_breach += 1
