"""Has a student's source read, but never run, in a sandbox."""
import threading
from collections.abc import Mapping, Sequence
from typing import Any

from grader.errors import GraderError
from grader.sandbox.host.budget import TimeLimit, single_limit
from grader.sandbox.host.failure import StudentError
from grader.sandbox.host.sandbox import Sandbox
from grader.sandbox.host.sandboxes import Sandboxes

GUEST = "grader.source.guest"
INSPECTOR, STYLE = f"{GUEST}.inspector", f"{GUEST}.style"


class Inspector:
    """A sandbox that only reads code. As none runs in it, it serves submission after submission."""

    def __init__(self, sandboxes: Sandboxes, checks_style: bool = False) -> None:
        self._sandboxes, self.preload = sandboxes, [INSPECTOR, *[STYLE] * checks_style]
        self._sandbox: Sandbox | None = None
        self._files: Mapping[str, bytes] = {}
        self._turn = threading.Lock()  # A grading that was dropped may still be asking.

    def ask(self, files: Mapping[str, bytes] | None, function: str, args: Sequence[Any],
            limit: TimeLimit | None = None) -> Any:
        """Return the answer of "module:function" in guest/, or None if it was too much."""
        limit = limit or single_limit(self._sandboxes.course.policy.limits.test_seconds)
        with self._turn:
            if not (self._sandbox and self._sandbox.is_open):
                self._sandbox, self._files = self._sandboxes.open({}, self.preload), {}
            try:
                if files is not None and files is not self._files:
                    self._sandbox.call(f"{INSPECTOR}:receive", [files], limit)
                    self._files = files
                return self._sandbox.call(f"{GUEST}.{function}", args, limit)
            except StudentError as error:
                self._sandbox.close()
                if error.failure.is_exhaustion:
                    return None
                raise GraderError(f"The source could not be read: {error}") from None

    def close(self) -> None:
        with self._turn:
            if self._sandbox:
                self._sandbox.close()
