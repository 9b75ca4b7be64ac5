"""Makes, for a sandbox, the calls on files that Landlock cannot keep inside its folder.

Each path is opened first, and what was opened is checked and then acted on. So nothing that the
sandbox renames or links meanwhile can lead a call outside.
"""
import ctypes
import errno
import os
import re
from contextlib import ExitStack
from typing import Any, NoReturn

# Landlock knows nothing of modes, owners and times. It knows truncation only from ABI 3.
ATTRIBUTE_CALLS = """
    chmod fchmod fchmodat fchmodat2 chown lchown fchown fchownat utimensat truncate
""".split()
# On ABI 1, Landlock refuses every one of these that goes from one folder to another.
MOVING_CALLS = "rename renameat renameat2 link linkat".split()
AT_FDCWD, AT_SYMLINK_NOFOLLOW, AT_SYMLINK_FOLLOW, AT_EMPTY_PATH = -100, 0x100, 0x400, 0x1000
PATH_MAX, TWO_TIMESPECS = 4096, 4 * ctypes.sizeof(ctypes.c_long)


class FileCall(ExitStack):
    """One call by one thread. Each public method takes the system call's own arguments."""

    def __init__(self, libc: ctypes.CDLL, thread: int, memory: int, folder: bytes) -> None:
        """`memory` is a descriptor of the sandbox's memory, in which the paths are."""
        super().__init__()
        self._libc, self._memory, self._folder = libc, memory, folder
        self._proc = b"/proc/%d" % thread

    def chmod(self, path: int, mode: int, *_: int) -> None:
        self.fchmodat2(AT_FDCWD, path, mode, 0)

    def fchmod(self, fd: int, mode: int, *_: int) -> None:
        self.fchmodat2(fd, 0, mode, 0)

    def fchmodat(self, at: int, path: int, mode: int, *_: int) -> None:
        self.fchmodat2(at, path, mode, 0)

    def fchmodat2(self, at: int, path: int, mode: int, flags: int, *_: int) -> None:
        self._call("chmod", self._file(at, path, flags), mode)

    def chown(self, path: int, user: int, group: int, *_: int) -> None:
        self.fchownat(AT_FDCWD, path, user, group, 0)

    def lchown(self, path: int, user: int, group: int, *_: int) -> None:
        self.fchownat(AT_FDCWD, path, user, group, AT_SYMLINK_NOFOLLOW)

    def fchown(self, fd: int, user: int, group: int, *_: int) -> None:
        self.fchownat(fd, 0, user, group, 0)

    def fchownat(self, at: int, path: int, user: int, group: int, flags: int, *_: int) -> None:
        self._call("chown", self._file(at, path, flags), user, group)

    def utimensat(self, at: int, path: int, times: int, flags: int, *_: int) -> None:
        stamps = self._read(times, TWO_TIMESPECS).ljust(TWO_TIMESPECS, b"\0") if times else None
        self._call("utimensat", AT_FDCWD, self._file(at, path, flags), stamps, 0)

    def truncate(self, path: int, length: int, *_: int) -> None:
        self._call("truncate", self._file(AT_FDCWD, path, 0), ctypes.c_long(length))

    def rename(self, old: int, new: int, *_: int) -> None:
        self.renameat2(AT_FDCWD, old, AT_FDCWD, new, 0)

    def renameat(self, old_at: int, old: int, new_at: int, new: int, *_: int) -> None:
        self.renameat2(old_at, old, new_at, new, 0)

    def renameat2(self, old_at: int, old: int, new_at: int, new: int, flags: int, *_: int) -> None:
        self._call("renameat2", AT_FDCWD, self._entry(old_at, old),
                   AT_FDCWD, self._entry(new_at, new), flags)

    def link(self, old: int, new: int, *_: int) -> None:
        self.linkat(AT_FDCWD, old, AT_FDCWD, new, 0)

    def linkat(self, old_at: int, old: int, new_at: int, new: int, flags: int, *_: int) -> None:
        if not flags & AT_SYMLINK_FOLLOW:
            flags |= AT_SYMLINK_NOFOLLOW
        self._call("linkat", AT_FDCWD, self._file(old_at, old, flags),
                   AT_FDCWD, self._entry(new_at, new), AT_SYMLINK_FOLLOW)

    def _file(self, at: int, address: int, flags: int) -> bytes:
        """Return a path that stays with one file inside the folder. No address means `at`."""
        path = self._string(address) if address else b""
        if not path and (not address or flags & AT_EMPTY_PATH):
            pinned = self._pin(self._descriptor(at))
        else:
            pinned = self._resolve(at, path, os.O_NOFOLLOW if flags & AT_SYMLINK_NOFOLLOW else 0)
        if not os.readlink(pinned).startswith(self._folder + b"/"):
            _fail(errno.EACCES)
        return pinned

    def _entry(self, at: int, address: int) -> bytes:
        """Return a path that stays with one name, taken or free, inside the folder."""
        path = self._string(address)
        parent, name = os.path.split(path.rstrip(b"/"))
        if not name:
            _fail(errno.ENOENT)
        pinned = self._resolve(at, parent or b".", os.O_DIRECTORY)
        if not (os.readlink(pinned) + b"/").startswith(self._folder + b"/"):
            _fail(errno.EACCES)
        return pinned + b"/" + name + (b"/" if path.endswith(b"/") else b"")

    def _resolve(self, at: int, path: bytes, flags: int) -> bytes:
        """Open a path as the sandbox would: from its working folder, and with its /proc/self."""
        if not path:
            _fail(errno.ENOENT)
        path = re.sub(rb"^/proc/self(?=/)|^/dev(?=/fd/)", self._proc, path)
        return self._pin(os.path.join(self._descriptor(at), path), flags)

    def _descriptor(self, fd: int) -> bytes:
        fd = ctypes.c_int(fd).value
        return self._proc + (b"/cwd" if fd == AT_FDCWD else b"/fd/%d" % fd)

    def _pin(self, path: bytes, flags: int = 0) -> bytes:
        fd = os.open(path, os.O_PATH | flags)
        self.callback(os.close, fd)
        return b"/proc/self/fd/%d" % fd

    def _string(self, address: int) -> bytes:
        text, end, _ = self._read(address, PATH_MAX).partition(b"\0")
        if not end:
            _fail(errno.ENAMETOOLONG)
        return text

    def _read(self, address: int, size: int) -> bytes:
        try:
            return os.pread(self._memory, size, address)
        except (OSError, OverflowError):
            _fail(errno.EFAULT)

    def _call(self, function: str, *args: Any) -> None:
        if self._libc[function](*args) < 0:
            _fail(ctypes.get_errno())


def _fail(code: int) -> NoReturn:
    raise OSError(code, os.strerror(code))
