"""Where a run keeps its scratch folders, and how they and its processes are found by name."""
import os
import shutil
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path

from grader.system import scratch

MEMORY_DISK = "/dev/shm"
PLENTY = 4_000_000_000  # Bytes.
# It begins the name of each scratch folder, and so is in the command line of each process that we
# start. A local worker's prefix begins with that of its main process.
prefix = f"slm-{os.urandom(4).hex()}-"


@cache  # While checks run, the temporary folder is a sandbox's.
def scratch_disk() -> str:
    """Keep scratch files in memory, if there is plenty and the user has named no other place."""
    if os.name == "posix" and "TMPDIR" not in os.environ and os.access(MEMORY_DISK, os.W_OK) \
            and shutil.disk_usage(MEMORY_DISK).free > PLENTY:
        return MEMORY_DISK
    return tempfile.gettempdir()


def end_processes() -> None:
    """Kill the workers and sandboxes that are still running, but not a browser that we opened."""
    import psutil

    ours = []
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            if prefix in " ".join(process.cmdline()):
                process.kill()
                ours.append(process)
    psutil.wait_procs(ours, timeout=0.5)


def remove_folders(starting_with: str) -> None:
    places = [MEMORY_DISK]
    with suppress(OSError):  # A full disk counts as unusable.
        places.append(tempfile.gettempdir())
    for place in places:
        for folder in Path(place).glob(f"{starting_with}*"):
            scratch.remove(str(folder))
