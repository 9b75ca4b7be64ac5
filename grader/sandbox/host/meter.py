"""Measures, from outside, what a sandbox's own code uses."""
import sys
from functools import cached_property
from typing import NamedTuple

import psutil

# Only Linux tells a sleeping process from one that waits for a core. Elsewhere, a process is
# taken to be asleep once it has computed nothing at this many readings in a row.
IDLE_READINGS = 20


class Reading(NamedTuple):
    cpu_seconds: float  # Since the last reading.
    is_asleep: bool  # By its own choice: not waiting for a core or the disk, and not paused.
    memory: int


class Meter:
    def __init__(self, pid: int) -> None:
        self._pid = pid
        self._cpu = 0.0
        self._idle_readings = 0

    def read(self) -> Reading | None:
        """Return None where the process has ended."""
        try:
            memory, is_asleep = self._process.memory_info().rss, self._is_asleep()
            times = self._process.cpu_times()
        except psutil.Error:
            return None
        before, self._cpu = self._cpu, times.user + times.system
        self._idle_readings = self._idle_readings + 1 if self._cpu == before else 0
        return Reading(self._cpu - before, is_asleep, memory)

    def has_ended(self) -> bool:
        try:
            return self._process.status() == psutil.STATUS_ZOMBIE
        except psutil.Error:
            return True

    @cached_property
    def _process(self) -> psutil.Process:
        return psutil.Process(self._pid)

    def _is_asleep(self) -> bool:
        if sys.platform == "linux":
            return all(_is_sleeping(thread.id) for thread in self._process.threads())
        return (self._idle_readings >= IDLE_READINGS
                and self._process.status() != psutil.STATUS_STOPPED)


def _is_sleeping(thread: int) -> bool:
    try:
        return psutil.Process(thread).status() in (psutil.STATUS_SLEEPING, psutil.STATUS_ZOMBIE)
    except psutil.NoSuchProcess:
        return False
