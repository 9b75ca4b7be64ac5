"""Measures how much of the disk a sandbox holds, in files with a name and without."""
import os
import stat
import sys
import time
from collections.abc import Collection, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from grader.course.settings import MB, Limits

MAX_FILES = 2000
DELETED = b" (deleted)"  # How /proc ends the path of a file that has lost its name, or had none.
PAUSE_POLLS, PAUSE_POLL_SECONDS = 1000, 0.001


class File(NamedTuple):
    inode: int
    size: int


class DiskLimit:
    def __init__(self, pid: int, folder: str, limits: Limits, given: Collection[bytes]) -> None:
        """`given` is what the folder holds at first, which does not count toward the limit."""
        self.pid, self.folder = pid, folder
        self.max_files = MAX_FILES + 2 * len(given)  # Each may bring a folder.
        self.max_size = limits.disk_mb * MB + sum(map(len, given))
        self.max_file_size = int(limits.file_mb * MB)

    def is_exceeded(self, holders: Iterable[int]) -> bool:
        """Files with no name are slow to find, so only those of these processes are counted."""
        nameless = [file for pid in holders for file in self._nameless(pid)]
        try:
            try:
                return self._is_too_much(chain(self._named(), nameless))
            except PermissionError:  # A test may lock a folder, but may not hide files in it.
                with _paused(self.pid), ExitStack() as locks:
                    return self._is_too_much(chain(self._named(locks), nameless))
        except OSError:
            return True  # A folder that cannot be measured could hide anything.

    def _is_too_much(self, files: Iterator[File]) -> bool:
        """Add up sizes by inode, so that a file with several names or descriptors counts once."""
        seen, total = set(), 0
        for count, (inode, size) in enumerate(files, 1):
            if inode not in seen or not inode:  # Windows lists every inode as 0.
                seen.add(inode)
                total += size
            if count > self.max_files or total > self.max_size:
                return True
        return False

    def _named(self, locks: ExitStack | None = None) -> Iterator[File]:
        """Yield each entry. With `locks`, open locked folders until it closes."""
        folders = [self.folder]
        while folders:
            folder = folders.pop()
            with suppress(FileNotFoundError, NotADirectoryError):  # Removed while we looked.
                if locks and sys.platform == "linux" and not os.access(folder, os.R_OK | os.X_OK):
                    locks.enter_context(_unlocked(folder))
                with os.scandir(folder) as entries:
                    for entry in entries:
                        status = entry.stat(follow_symlinks=False)
                        yield File(status.st_ino, status.st_size)
                        if stat.S_ISDIR(status.st_mode):
                            folders.append(entry.path)

    def _nameless(self, pid: int) -> list[File]:
        """Return the files that have no name, but that the process keeps open or mapped."""
        if sys.platform != "linux":
            return []
        with suppress(OSError):  # It has ended.
            tasks = f"/proc/{pid}/task"
            thread = f"{tasks}/{os.listdir(tasks)[-1]}"  # The first may have ended on its own.
            with _as_owner_of(thread):
                opened, mapped = list(self._open(thread)), set(self._mapped(thread))
                if mapped:  # Look again, so as not to guess at a file just opened or closed.
                    opened += self._open(thread)
                    mapped &= set(self._mapped(thread))
            return [*opened, *mapped]
        return []

    def _open(self, thread: str) -> Iterator[File]:
        for descriptor in os.listdir(f"{thread}/fd"):
            with suppress(FileNotFoundError):  # Closed while we looked.
                status = os.stat(f"{thread}/fd/{descriptor}")
                if stat.S_ISREG(status.st_mode) and status.st_nlink == 0:
                    yield File(status.st_ino, status.st_size)

    def _mapped(self, thread: str) -> Iterator[File]:
        """Count each as the largest file allowed, as only root may ask for its size.

        Python's mmap keeps a descriptor, through which the true size is found first.
        """
        inside = os.fsencode(self.folder) + b"/"
        maps = Path(thread, "maps").read_bytes()
        for line in maps.splitlines() if DELETED in maps else ():
            if line.endswith(DELETED) and inside in line:
                yield File(int(line.split()[4]), self.max_file_size)


@contextmanager
def _as_owner_of(path: str) -> Iterator[None]:
    """Read files, in this thread only, as a sandbox's user. Root in a container must, for /proc."""
    import ctypes

    owner, libc = os.stat(path), ctypes.CDLL(None)
    group, user = libc.setfsgid(owner.st_gid), libc.setfsuid(owner.st_uid)
    try:
        yield
    finally:
        libc.setfsuid(user)
        libc.setfsgid(group)


@contextmanager
def _paused(pid: int) -> Iterator[None]:
    """Hold the process still, so that it never sees a folder that we have unlocked."""
    import psutil

    with ExitStack() as stack:
        with suppress(psutil.NoSuchProcess):
            process = psutil.Process(pid)
            process.suspend()
            stack.enter_context(suppress(psutil.NoSuchProcess))
            stack.callback(process.resume)
            for _ in range(PAUSE_POLLS):
                if process.status() in (psutil.STATUS_STOPPED, psutil.STATUS_TRACING_STOP,
                                        psutil.STATUS_ZOMBIE):
                    break
                time.sleep(PAUSE_POLL_SECONDS)
        yield


@contextmanager
def _unlocked(folder: str) -> Iterator[None]:
    fd = os.open(folder, os.O_PATH | os.O_DIRECTORY | os.O_NOFOLLOW)
    pinned, mode = f"/proc/self/fd/{fd}", stat.S_IMODE(os.fstat(fd).st_mode)
    try:
        os.chmod(pinned, mode | stat.S_IRUSR | stat.S_IXUSR)
        yield
    finally:
        os.chmod(pinned, mode)
        os.close(fd)
