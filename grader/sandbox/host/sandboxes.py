"""Hands out sandboxes, once the probe has shown that they hold."""
import os
import socket
import sys
import tempfile
import threading
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

from grader.course import HOME_CHECKS, LABS, Course
from grader.errors import GraderError, MachineError, UsageError
from grader.sandbox.guest.confine import NO_BROKER, NO_LIBSECCOMP, NO_METHOD
from grader.sandbox.guest.imports import TEST_LIBRARIES
from grader.sandbox.host.budget import single_limit
from grader.sandbox.host.failure import StudentError
from grader.sandbox.host.fork_server import ForkServer, library_folders
from grader.sandbox.host.sandbox import Sandbox
from grader.system import scratch

PROBE_SECONDS = 30
IS_MAC = sys.platform == "darwin"
WSL_STEPS = """Grade it in WSL 2, which is Linux inside Windows:
  1. In PowerShell, as an administrator, run `wsl --install`, and restart.
  2. Open Ubuntu, and run `sudo apt update && sudo apt install make python3-venv`.
  3. Copy the course there, without its .venv. Drive C: is /mnt/c.
  4. In that copy, run `make grade`, with SUBMISSION= or CLASS=."""


class ProbeResult(NamedTuple):
    lacks: list[str]  # The means of confinement that this system does not have.
    escapes: str  # Why the sandbox does not hold, if it does not.


class Sandboxes:
    def __init__(self, course: Course, trust: bool = False, private: Iterable[Path] = ()) -> None:
        """`trust` runs code even where it cannot be confined. `private` must be out of reach."""
        self.course, self.trust = course, trust
        secrets = (HOME_CHECKS, course.official, course.reference, *private,
                   *(course.root / LABS / lab / "solution" for lab in course.labs))
        self.private = list(dict.fromkeys(path.resolve() for path in secrets if path))
        self._fork_servers: dict[tuple[str, ...], ForkServer] = {}
        self._lock = threading.RLock()
        self._probing = threading.Lock()
        self._method = _method()
        self._probed: ProbeResult | None = None

    def warm(self, preload: Sequence[str] = (), libraries: Sequence[str] = ()) -> ForkServer:
        """Start, without waiting for it, the fork server that has these modules imported."""
        # Loaded beforehand, a library takes none of the student's memory. NumPy can take it all.
        loaded = {name.partition(".")[0] for name in (*preload, *TEST_LIBRARIES)}
        key = (*preload, *(name for name in libraries if name not in loaded))
        with self._lock:
            if any(each.has_died for each in self._fork_servers.values()):
                self.close()  # They share a broker and a folder, so all start again.
            if key not in self._fork_servers:
                self._fork_servers[key] = (self.warm().with_imports(key) if key else
                                           ForkServer(self.course, self.private, self._method))
            return self._fork_servers[key]

    def open(self, files: Mapping[str, bytes] | Sandbox, preload: Sequence[str] = (),
             observers: Path | None = None, libraries: Sequence[str] = (),
             **options: Any) -> Sandbox:
        """Start a sandbox on a copy of the files. None of them has been run yet."""
        is_confined = self.is_confined()
        sandbox = Sandbox(self.warm(preload, libraries), files, observers=str(observers or ""),
                          libraries=libraries, **options)
        if is_confined and self._probed and sandbox.lacks != self._probed.lacks:
            sandbox.close()
            raise GraderError(f"Confinement failed: {'; '.join(sandbox.lacks)}.")
        return sandbox

    def is_confined(self) -> bool:
        """Say whether the sandbox holds. Where it does not, refuse code that is not trusted."""
        with self._probing:
            self._probed = self._probed or self._probe()
        reason = self._probed.escapes
        if reason and not self.trust:
            raise UsageError(f"This machine cannot confine a submission: {reason}.\n"
                             f"{_remedy(self._probed.lacks)}\nOr, if you trust the code, run it "
                             "unconfined: add --trust, or TRUST=1 after make.")
        return not reason

    def shares_tmp(self) -> bool:
        """Say whether two sandboxes at once could both reach a folder such as /tmp."""
        return self.is_confined() and bool(self._probed and self._probed.lacks)

    def close(self) -> None:
        with self._lock:
            servers, self._fork_servers = self._fork_servers, {}
        for fork_server in reversed(servers.values()):
            fork_server.close()
        if servers:
            scratch.remove(servers[()].base)

    def _probe(self) -> ProbeResult:
        if not self._method:
            return ProbeResult([], NO_METHOD)
        return self._probe_seatbelt() if self._method == "seatbelt" else self._probe_escapes()

    def _probe_seatbelt(self) -> ProbeResult:
        """Use Seatbelt only where it both holds and lets right code run, as each macOS differs."""
        try:
            result = self._probe_escapes()
            if not result.escapes and (obstacles := self._try_ordinary_work()):
                result = ProbeResult([], f"in a trial, right code failed at {', '.join(obstacles)}")
        except MachineError:
            raise
        except (GraderError, StudentError) as error:
            result = ProbeResult([], f"a trial of Seatbelt failed ({error})")
        if result.escapes:
            self.close()
            self._method = ""
        return result

    def _try_ordinary_work(self) -> list[str]:
        listed = {name for part_id in self.course.rubrics
                  for name in self.course.libraries(part_id) if find_spec(name)}
        with Sandbox(self.warm(), {}, libraries=[*listed, *TEST_LIBRARIES]) as sandbox:
            return list(sandbox.call("grader.sandbox.guest.probe:obstacles", [sorted(listed)],
                                     single_limit(PROBE_SECONDS), list[str]))

    def _probe_escapes(self) -> ProbeResult:
        with Sandbox(self.warm(), {}, is_shared=True) as sandbox:
            escapes = self._try_escapes(sandbox)
        if not escapes:
            return ProbeResult(sandbox.lacks, "")
        lacks = "".join(f"{lack}; " for lack in sandbox.lacks)
        return ProbeResult(sandbox.lacks, f"{lacks}in a trial, code could {', '.join(escapes)}")

    def _try_escapes(self, sandbox: Sandbox) -> list[str]:
        # The fork server removes its own folder even if the grader is killed.
        server = self.warm()
        with server.writing(), tempfile.TemporaryDirectory(dir=server.base) as folder, \
                socket.create_server(("127.0.0.1", 0)) as listener, \
                socket.socket(socket.AF_UNIX) as local:
            canary = Path(folder, "canary")
            canary.touch()
            with suppress(OSError):  # Its path may be too long.
                local.bind(f"{canary}.socket")
                local.listen()
            by_mode = [str(path) for path in self.private] if sandbox.changes_user else []
            args = [str(canary), listener.getsockname()[1], by_mode, library_folders(),
                    self._method == "seatbelt"]
            try:
                return list(sandbox.call("grader.sandbox.guest.probe:escapes", args,
                                         single_limit(PROBE_SECONDS), list[str]))
            except StudentError as error:
                raise GraderError(f"The sandbox's probe failed: {error}") from None


def _method() -> str:
    if IS_MAC:
        # A kit lacks it, as its owner's code is trusted and the trial takes a while.
        return "seatbelt" if find_spec("grader.sandbox.guest.seatbelt") else ""
    return "landlock" if sys.platform == "linux" else ""


def _remedy(lacks: list[str]) -> str:
    if os.name == "nt":
        return WSL_STEPS
    if IS_MAC:
        return "Grade it on Linux, in a virtual machine or a container if need be."
    if NO_LIBSECCOMP in lacks:
        return "Install it (libseccomp2 on Debian and Ubuntu, libseccomp elsewhere)."
    if NO_BROKER in lacks:
        return "Grade it outside that program or container."
    return "Grade it on Linux 5.13 or newer."
