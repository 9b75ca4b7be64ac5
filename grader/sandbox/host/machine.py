"""Tells the machine's faults from the student's, and tries again after them."""
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from grader.errors import DISK_FULL, MachineError

PAUSES = (0, 0, 0.2, 0.5, 1)  # Seconds before each further try.
SPARE_BYTES = 250_000  # With less than this, even pytest's own files may not fit.
Result = TypeVar("Result")


def with_retries(work: Callable[[], Result]) -> Result:
    for pause in PAUSES:
        try:
            return work()
        except MachineError:
            time.sleep(pause)
    return work()


@contextmanager
def writing_to(folder: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno not in DISK_FULL:
            raise
        raise MachineError(f"The disk that holds {folder} is full. Make room on it, or name "
                           "another folder in TMPDIR.") from None


def require_room(folder: str, size: int = SPARE_BYTES) -> None:
    """Write for real, since a disk's free space says nothing of quotas or of free inodes."""
    with writing_to(folder), tempfile.TemporaryFile(dir=folder) as file:
        file.write(bytes(size))
