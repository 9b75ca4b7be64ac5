"""The processes that a sandbox has started."""
import signal
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import psutil

MAX_PROGRAMS = 64  # At once.
TOO_MANY_SIGNAL = getattr(signal, "SIGSYS", 0)  # A sandbox that starts more seems to end by it.


def programs_of(root: int, but: int = 0) -> list["psutil.Process"]:
    """Return all the descendants of a process."""
    if _has_only([but], root) and _has_only([], but):  # psutil would read every process.
        return []
    import psutil

    with suppress(psutil.Error):
        return [each for each in psutil.Process(root).children(recursive=True) if each.pid != but]
    return []


def _has_only(children: list[int], pid: int) -> bool:
    """Say whether Linux lists just these children for a process."""
    with suppress(OSError):
        threads = Path(f"/proc/{pid}/task").iterdir()
        return children == [int(child) for thread in threads
                            for child in (thread / "children").read_bytes().split()]
    return False


def end_programs(root: int, but: int = 0) -> None:
    ended: set["psutil.Process"] = set()
    while running := set(programs_of(root, but)) - ended:  # One may have forked meanwhile.
        import psutil

        for program in running:
            with suppress(psutil.Error):
                program.kill()
        ended |= running
