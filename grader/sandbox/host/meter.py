"""Measures, from outside, what a sandbox's own code and its programs use."""
import sys
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

import psutil

from grader.sandbox.guest.programs import programs_of

# Only Linux tells a sleeping process from one that waits for a core. Elsewhere, a process is
# taken to be asleep once it has computed nothing at this many readings in a row.
IDLE_READINGS = 20
BUSY = (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP)


class Reading(NamedTuple):
    cpu_seconds: float  # Since the last reading.
    is_asleep: bool  # By its own choice: not waiting for a core or the disk, and not paused.
    memory: int
    programs: list[int]


class Meter:
    def __init__(self, pid: int, root: int) -> None:
        """Where the sandbox may start programs, they are the other descendants of `root`."""
        self._pid, self._root = pid, root
        self._cpu = 0.0
        self._idle_readings = 0

    def read(self) -> Reading | None:
        """Return None where the process has ended."""
        programs = programs_of(self._root, but=self._pid) if self._root else []
        try:
            memory = sum(map(_own_memory, [self._process, *programs])) if programs \
                else self._process.memory_info().rss
            is_asleep = self._is_asleep() and not any(map(_is_busy, programs))
            cpu = _cpu_seconds(self._process)
            if self._root not in (0, self._pid):  # It has waited for the programs with no parent.
                cpu += sum(psutil.Process(self._root).cpu_times()[2:4])
        except psutil.Error:
            return None
        for program in programs:
            with suppress(psutil.Error):
                cpu += _cpu_seconds(program)
        before, self._cpu = self._cpu, cpu
        self._idle_readings = self._idle_readings + 1 if cpu == before else 0
        return Reading(max(0, cpu - before), is_asleep, memory, [each.pid for each in programs])

    def has_ended(self) -> bool:
        return _status(self._root or self._pid) in (psutil.STATUS_ZOMBIE, "")

    @cached_property
    def _process(self) -> psutil.Process:
        return psutil.Process(self._pid)

    def _is_asleep(self) -> bool:
        if sys.platform == "linux":
            return all(_status(thread.id) in (psutil.STATUS_SLEEPING, psutil.STATUS_ZOMBIE)
                       for thread in self._process.threads())
        return (self._idle_readings >= IDLE_READINGS
                and self._process.status() != psutil.STATUS_STOPPED)


def _status(pid: int) -> str:
    with suppress(psutil.Error):
        return psutil.Process(pid).status()
    return ""


def _is_busy(program: psutil.Process) -> bool:
    with suppress(psutil.Error):
        return sys.platform == "linux" and any(_status(thread.id) in BUSY
                                               for thread in program.threads())
    return False


def _cpu_seconds(process: psutil.Process) -> float:
    """Count its own time, and that of the children which it has waited for."""
    return float(sum(process.cpu_times()[:4]))


def _own_memory(process: psutil.Process) -> int:
    """A page that several processes share is divided among them, where the system can tell."""
    with suppress(psutil.Error):
        if sys.platform == "linux":
            with suppress(psutil.AccessDenied):
                return int(process.memory_full_info().pss)
        return int(process.memory_info().rss)
    return 0
