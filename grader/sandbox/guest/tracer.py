"""Records which of the student's lines run. It is started only after a check has failed."""
import sys
import threading
from collections.abc import Callable
from inspect import CO_OPTIMIZED
from types import FrameType
from typing import Any

from grader.sandbox.guest.messages import Ran
from grader.sandbox.guest.student_files import StudentFiles

# Tracing makes code many times slower, so it ends after this many lines that show nothing new.
MAX_REPEATS = 20_000
RETURNED, GAVE_NONE, RAISED = 0, -1, -2  # What follows the last line of a call.
# These ask for an object's repr to write a failure's message, which is no part of the failure.
DESCRIBERS = ("unittest.util", "_pytest._io.")
Step = tuple[str, int, str, int]  # The fields of Ran.
Listener = Callable[[FrameType, bool], None]  # Hears of each call, and if it is the student's.


def is_describing(frame: FrameType | None) -> bool:
    return bool(frame and str(frame.f_globals.get("__name__")).startswith(DESCRIBERS))


class Tracer:
    def __init__(self, files: StudentFiles) -> None:
        self._files = files
        self._names: dict[str, str] = {}  # By path.
        self._seen: dict[Step, None] = {}  # The latest comes last.
        self._repeats, self.is_on = 0, False
        self._listener: Listener | None = None

    def start(self, listener: Listener | None = None) -> None:
        self._seen, self._repeats, self._listener = {}, 0, listener
        self.is_on = True
        threading.settrace(self._on_call)
        sys.settrace(self._on_call)

    def stop(self) -> list[Ran]:
        sys.settrace(None)
        threading.settrace(None)  # type: ignore[arg-type, unused-ignore]
        self.is_on = False
        return [Ran(*step) for step in list(self._seen)]

    def _on_call(self, frame: FrameType, *_: Any) -> Any:
        path = frame.f_code.co_filename
        if path not in self._names:
            self._names[path] = self._files.name_of(path)
        file = self._names[path]
        if self._listener:
            self._listener(frame, bool(file))
        if not file:
            return None
        if is_describing(frame.f_back):
            return sys.settrace(None)
        # The body of a module or a class runs each `def` line, but not that function.
        function = frame.f_code.co_name if frame.f_code.co_flags & CO_OPTIMIZED else ""
        last, is_raising = 0, False

        def on_event(frame: FrameType, event: str, value: Any) -> Any:
            nonlocal last, is_raising
            if event == "line":
                if last:
                    self._note((file, last, function, frame.f_lineno))
                last = frame.f_lineno
            elif event == "return" and last:
                self._note((file, last, function, RAISED if is_raising
                            else GAVE_NONE if value is None else RETURNED))
            is_raising = event == "exception"
            return on_event

        return on_event

    def _note(self, step: Step) -> None:
        self._repeats = self._repeats + 1 if step in self._seen else 0
        self._seen.pop(step, None)
        self._seen[step] = None
        if self._repeats > MAX_REPEATS:
            sys.settrace(None)
