"""Notes what a test types into the student's code. It listens only while a check is traced."""
import builtins
import sys
from io import StringIO
from subprocess import Popen
from types import FrameType
from typing import Any

from grader.runner.guest.events import MAX_PRINTED, Typed

# What input() raises at the end of a list, an iterator or a stream that a test has put behind it.
RUNNING_OUT = (StopIteration, EOFError, IndexError)
COMMUNICATE = Popen.communicate.__code__
MAX_LINES = 20


class Keyboard:
    def __init__(self) -> None:
        self.typed = Typed()

    def on_call(self, frame: FrameType, is_students: bool) -> None:
        if frame.f_code is COMMUNICATE:
            self._note_stream(frame.f_locals.get("input"))
        elif is_students and type(sys.stdin) is StringIO and not self.typed.lines:
            self._note_stream(sys.stdin.getvalue())
        if is_students:
            frame.f_globals.setdefault("input", self._input)

    def _note_stream(self, text: Any) -> None:
        if isinstance(text, bytes):
            text = text.decode(errors="replace")
        if isinstance(text, str):
            self.typed.lines = text[:MAX_PRINTED].splitlines()[:MAX_LINES]

    def _input(self, *args: Any, **options: Any) -> Any:
        try:
            line = builtins.input(*args, **options)
        except RUNNING_OUT as error:
            self.typed.ran_out = type(error).__name__
            raise
        if type(sys.stdin) is not StringIO and len(self.typed.lines) < MAX_LINES:
            self.typed.lines.append(str(line)[:MAX_PRINTED])
        return line
