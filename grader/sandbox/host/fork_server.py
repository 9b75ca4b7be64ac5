"""Starts the warm processes from which sandboxes are forked."""
import json
import os
import signal
import socket
import struct
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from copy import copy
from pathlib import Path
from threading import Lock
from typing import IO, NamedTuple

import msgspec

from grader.course import PACKAGE, Course
from grader.errors import MachineError
from grader.sandbox.guest.messages import NUMBER
from grader.sandbox.host.machine import require_room, writing_to
from grader.system import leftovers

CAN_FORK = hasattr(os, "fork")
UTF_8 = {"LC_ALL": "C.UTF-8"} if sys.platform == "linux" else {"PYTHONUTF8": "1"}
ENVIRONMENT = {"PYTHONHASHSEED": "0", **UTF_8, "TZ": "UTC", "MPLBACKEND": "Agg",
               "OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1", "VECLIB_MAXIMUM_THREADS": "1",
               "MKL_THREADING_LAYER": "SEQUENTIAL", "MALLOC_ARENA_MAX": "1",
               "JOBLIB_MULTIPROCESSING": "0"}
# In a virtual environment on Windows, sys.executable only launches Python, which outlives a kill.
PYTHON = getattr(sys, "_base_executable") if os.name == "nt" else sys.executable
NEEDED_TO_START = ("SYSTEMROOT", "LD_LIBRARY_PATH")


class Child(NamedTuple):
    requests: IO[bytes]
    answers: IO[bytes]
    end: Callable[[], int]  # Kills it, and gives its exit code.


def library_folders() -> list[str]:
    """Return the folders on our path that hold Python's libraries, and not the user's own files."""
    standard = Path(os.__file__).parent
    return [str(path) for path in map(Path, sys.path) if path.is_dir() and (
        path.is_relative_to(standard) or path.name in ("site-packages", "dist-packages", "DLLs"))]


class ForkServer:
    """A new interpreter, so it inherits neither our memory nor our environment."""

    def __init__(self, course: Course, private: Iterable[Path], method: str) -> None:
        """`method` is how its sandboxes are confined: "landlock", "seatbelt" or not at all."""
        self.limits = course.policy.limits
        self.disk = leftovers.scratch_disk()
        require_room(self.disk)
        self.base = os.path.realpath(tempfile.mkdtemp(prefix=leftovers.prefix, dir=self.disk))
        self.has_died = False
        os.chmod(self.base, 0o711)  # A sandbox under another user must reach its own folder.
        libraries = library_folders()
        hidden = [PACKAGE, course.root, course.official, *private, Path(self.base)]
        settings = {"base": self.base, "fork": CAN_FORK, "method": method,
                    "limits": msgspec.to_builtins(self.limits), "libraries": libraries,
                    "readable": [*libraries, os.path.join(sys.base_prefix, "lib")],
                    "private": [os.path.realpath(path) for path in hidden]}
        self._command = [PYTHON, "-m", "grader.sandbox.guest.fork_server", json.dumps(settings)]
        self._environment = ENVIRONMENT | {
            name: os.environ[name] for name in NEEDED_TO_START if name in os.environ
        } | {"PYTHONPATH": os.pathsep.join([*libraries, str(PACKAGE.parent)]),
             "HOME": self.base, "USERPROFILE": self.base}
        self._lock = Lock()
        self._process: subprocess.Popen[bytes] | None = None
        if CAN_FORK:
            self._control, far_end = socket.socketpair()
            with far_end:
                self._process = self._start(far_end.fileno(), subprocess.DEVNULL)

    def with_imports(self, preload: Sequence[str]) -> "ForkServer":
        """Start a further server as a fork of this one, without waiting for either."""
        other, names = copy(self), " ".join(preload).encode()
        other._command, other._lock, other._process = [*self._command, *preload], Lock(), None
        if CAN_FORK:
            other._control, far_end = socket.socketpair()
            other._control.sendall(names)
            with far_end, self._asking():
                socket.send_fds(self._control, [NUMBER.pack(len(names))], [far_end.fileno()])
        return other

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Write in its folder, which it removes as it ends."""
        try:
            with writing_to(self.disk):
                yield
        except FileNotFoundError:
            raise self._death() from None

    def spawn(self) -> Child:
        if not CAN_FORK:
            process = self._start(subprocess.PIPE, subprocess.PIPE)
            assert process.stdin and process.stdout
            return Child(process.stdin, process.stdout, lambda: _end(process))
        (their_in, our_out), (our_in, their_out) = os.pipe(), os.pipe()
        try:
            pid = self._ask(0, [their_in, their_out])
        except MachineError:
            os.close(our_in)
            os.close(our_out)
            raise
        finally:
            os.close(their_in)
            os.close(their_out)
        return Child(open(our_out, "wb"), open(our_in, "rb"), lambda: self._reap(pid))

    def close(self) -> None:
        """End it and its sandboxes. Close the further servers first."""
        if CAN_FORK:
            with suppress(OSError), self._control:  # It may have died.
                self._control.shutdown(socket.SHUT_WR)
                with self._lock:
                    self._control.recv(1)  # This returns as it ends.
        if self._process:
            self._process.wait()

    def _start(self, stdin: int, stdout: int) -> subprocess.Popen[bytes]:
        # In its own session, so that Ctrl-C reaches only us, and we end it in good order.
        return subprocess.Popen(self._command, stdin=stdin, stdout=stdout, cwd=self.base,
                                env=self._environment, start_new_session=True)

    def _reap(self, pid: int) -> int:
        try:
            return self._ask(pid, [])
        except MachineError:
            return -signal.SIGKILL  # A sandbox dies with its parent.

    def _ask(self, number: int, pipes: list[int]) -> int:
        with self._asking():
            if pipes:
                socket.send_fds(self._control, [NUMBER.pack(number)], pipes)
            else:  # macOS refuses an empty list of descriptors.
                self._control.sendall(NUMBER.pack(number))
            return int(NUMBER.unpack(self._control.recv(NUMBER.size))[0])

    @contextmanager
    def _asking(self) -> Iterator[None]:
        try:
            with self._lock:
                yield
        except (OSError, struct.error):
            raise self._death() from None

    def _death(self) -> MachineError:
        self.has_died = True
        return MachineError("The process that starts sandboxes kept stopping.")


def _end(process: subprocess.Popen[bytes]) -> int:
    process.kill()
    return process.wait()
