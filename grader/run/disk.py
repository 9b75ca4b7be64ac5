"""Measures how much of the disk a sandbox holds."""
import os
from collections.abc import Collection

from grader.policy import MB, Limits

MAX_FILES = 2000


class DiskLimit:
    def __init__(self, pid: int, folder: str, limits: Limits, given: Collection[bytes]) -> None:
        """`given` is what the folder holds at first, which does not count toward the limit."""
        self.pid, self.folder = pid, folder
        self.max_files = MAX_FILES + 2 * len(given)  # Each may bring a folder.
        self.max_size = limits.disk_mb * MB + sum(map(len, given))

    def is_exceeded(self) -> bool:
        folders, files, size = [self.folder], 0, 0
        while folders:
            try:
                with os.scandir(folders.pop()) as entries:
                    for entry in entries:
                        files += 1
                        size += entry.stat(follow_symlinks=False).st_size
                        if files > self.max_files or size > self.max_size:
                            return True
                        if entry.is_dir(follow_symlinks=False):
                            folders.append(entry.path)
            except (FileNotFoundError, NotADirectoryError):
                continue  # Removed while we looked.
            except OSError:
                return True  # A folder that cannot be measured could hide anything.
        return False
