"""Finds the scratch folders and processes of a run that was cut short, by a name of its own."""
import os
import tempfile
from contextlib import suppress
from pathlib import Path

from grader.sandbox.guest import scratch

MEMORY_DISK = "/dev/shm"
# It begins the name of each scratch folder, and so is in the command line of each process that we
# start. A local worker's prefix begins with that of its main process.
prefix = f"slm-{os.urandom(4).hex()}-"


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
