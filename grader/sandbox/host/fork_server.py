"""Starts the warm processes from which sandboxes are forked."""
import json
import os
import signal
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import IO, NamedTuple

import msgspec

from grader.course import PACKAGE, Course
from grader.errors import MachineError
from grader.sandbox.host.machine import require_room
from grader.system import leftovers, scratch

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

    def __init__(self, preload: Iterable[str], course: Course, private: Iterable[Path],
                 method: str) -> None:
        """`method` is how its sandboxes are confined: "landlock", "seatbelt" or not at all."""
        self.limits = course.policy.limits
        self.disk = leftovers.scratch_disk()
        require_room(self.disk)
        self.base = os.path.realpath(tempfile.mkdtemp(prefix=leftovers.prefix, dir=self.disk))
        self.has_died = False
        os.chmod(self.base, 0o711)  # A sandbox under another user must reach its own folder.
        libraries = library_folders()
        hidden = [PACKAGE, course.root, course.official, *private, Path(self.base)]
        settings = {"preload": list(preload), "base": self.base, "fork": CAN_FORK, "method": method,
                    "limits": msgspec.to_builtins(self.limits), "libraries": libraries,
                    "readable": [*libraries, os.path.join(sys.base_prefix, "lib")],
                    "private": [os.path.realpath(path) for path in hidden]}
        self._command = [PYTHON, "-m", "grader.sandbox.guest.fork_server", json.dumps(settings)]
        self._environment = ENVIRONMENT | {
            name: os.environ[name] for name in NEEDED_TO_START if name in os.environ
        } | {"PYTHONPATH": os.pathsep.join([*libraries, str(PACKAGE.parent)]),
             "HOME": self.base, "USERPROFILE": self.base}
        self._lock = threading.Lock()
        if CAN_FORK:
            self._control, far_end = socket.socketpair()
            with far_end:
                self._process = self._start(far_end.fileno(), subprocess.DEVNULL)

    def spawn(self) -> Child:
        if not CAN_FORK:
            process = self._start(subprocess.PIPE, subprocess.PIPE)
            assert process.stdin and process.stdout
            return Child(process.stdin, process.stdout, lambda: _end(process))
        (their_in, our_out), (our_in, their_out) = os.pipe(), os.pipe()
        try:
            pid = self._ask(b"fork", [their_in, their_out])
        except MachineError:
            os.close(our_in)
            os.close(our_out)
            raise
        finally:
            os.close(their_in)
            os.close(their_out)
        return Child(open(our_out, "wb"), open(our_in, "rb"), lambda: self._reap(pid))

    def close(self) -> None:
        if CAN_FORK:
            with suppress(OSError):  # It has died.
                self._control.shutdown(socket.SHUT_RDWR)
            self._process.wait()
            self._control.close()
        scratch.remove(self.base)

    def _start(self, stdin: int, stdout: int) -> subprocess.Popen[bytes]:
        # In its own session, so that Ctrl-C reaches only us, and we end it in good order.
        return subprocess.Popen(self._command, stdin=stdin, stdout=stdout, cwd=self.base,
                                env=self._environment, start_new_session=True)

    def _reap(self, pid: int) -> int:
        try:
            return self._ask(b"%d" % pid, [])
        except MachineError:
            return -signal.SIGKILL  # A sandbox dies with its parent.

    def _ask(self, request: bytes, pipes: list[int]) -> int:
        try:
            with self._lock:
                if pipes:
                    socket.send_fds(self._control, [request], pipes)
                else:  # macOS refuses an empty list of descriptors.
                    self._control.sendall(request)
                return int(self._control.recv(64))
        except (OSError, ValueError):
            self.has_died = True
            raise MachineError("The process that starts sandboxes kept stopping.") from None


def _end(process: subprocess.Popen[bytes]) -> int:
    process.kill()
    return process.wait()
