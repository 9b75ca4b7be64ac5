"""Tells which loops and functions of the student's a stack is in."""
import ast
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from io import FileIO
from types import FrameType

from grader.sandbox.guest.messages import Loop
from grader.sandbox.guest.student_files import StudentFiles
from grader.syntax import UNREADABLE, statements_in

MAX_FRAMES = 100


def loops_on(frame: FrameType | None, files: StudentFiles) -> list[Loop]:
    """Return them from the innermost out. A function counts, since it can hang with no loop."""
    loops: list[Loop] = []
    for _ in range(MAX_FRAMES):
        if frame and (file := files.name_of(frame.f_code.co_filename)):
            loops += _loops_around(frame, file)
        frame = frame and frame.f_back
    return list(dict.fromkeys(loops))


def _loops_around(frame: FrameType, file: str) -> Iterator[Loop]:
    code = frame.f_code
    for first, last, kind in _loops_in(code.co_filename):
        if code.co_firstlineno <= first <= (frame.f_lineno or 0) <= last:
            yield Loop(file, first, code.co_name, kind)
    yield Loop(file, code.co_firstlineno, code.co_name, "function")


@cache
def _loops_in(path: str) -> list[tuple[int, int, str]]:
    with suppress(OSError, *UNREADABLE), FileIO(path) as file:  # A test may have patched open().
        return sorted(((node.lineno, node.body[-1].end_lineno or 0, type(node).__name__.lower())
                       for node in statements_in(ast.parse(file.read()))
                       if isinstance(node, (ast.While, ast.For))), reverse=True)
    return []
