"""The processes that a sandbox has started."""
import signal
from contextlib import suppress
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import psutil

MAX_PROGRAMS = 64  # At once.
TOO_MANY_SIGNAL = getattr(signal, "SIGSYS", 0)  # A sandbox that starts more seems to end by it.


def programs_of(root: int, but: int = 0) -> list["psutil.Process"]:
    """Return all the descendants of a process."""
    import psutil  # It is slow to import, and most sandboxes start nothing.

    with suppress(psutil.Error):
        return [each for each in psutil.Process(root).children(recursive=True) if each.pid != but]
    return []


def end_programs(root: int, but: int = 0) -> None:
    import psutil

    ended: set[psutil.Process] = set()
    while running := set(programs_of(root, but)) - ended:  # One may have forked meanwhile.
        for program in running:
            with suppress(psutil.Error):
                program.kill()
        ended |= running
