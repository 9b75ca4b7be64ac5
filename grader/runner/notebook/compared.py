"""The values that a test compares: to show them if it fails, and to question them if it passes."""
import ast
import reprlib
from contextlib import suppress
from typing import Any

from grader.runner.guest.operands import ALSO_ASKED, show_operands, values_in
from grader.sandbox.guest.failure import ADDRESS
from grader.sandbox.guest.messages import Raised
from grader.sandbox.guest.rigged import RIGGED, is_rigged
from grader.sandbox.guest.student_files import StudentFiles

SHORT = reprlib.Repr()
SHORT.maxstring = SHORT.maxother = 120
SHORT.maxlist = SHORT.maxtuple = SHORT.maxdict = SHORT.maxset = 12


class Compared(ast.NodeTransformer):
    def __init__(self, files: StudentFiles) -> None:
        self._files = files
        self._last: dict[tuple[int, int], Any] = {}  # By line and side.
        self._suspects: dict[tuple[type, str], Any] = {}

    def visit(self, node: Any) -> Any:
        show_operands(node, "")
        return node

    def note(self, operand: Any, about: str, _: str, line: int, side: int) -> Any:
        if about != "difference":
            self._last[line, side] = operand
        for value in values_in(operand):
            if self._is_students(type(value)):
                self._suspects[type(value), about] = value
        return operand

    def account(self, raised: Raised, test: str) -> str:
        lines = [place.line for place in raised.calls if place.file == test][-1:]
        with suppress(Exception):  # The student's __repr__ may be broken.
            if shown := [SHORT.repr(value) for (line, _), value in self._last.items()
                         if line in lines]:
                return ADDRESS.sub("", f"\nThe test got {' and '.join(shown[:2])}")
        return ""

    def refuse_rigged(self) -> None:
        for (kind, about), value in self._suspects.items():
            if any(is_rigged(value, each) for each in (about, *ALSO_ASKED.get(about, ()))):
                raise AssertionError(RIGGED.format(kind.__name__))

    def _is_students(self, kind: type) -> bool:
        """A test may define an object that matches anything, but no answer may."""
        if kind.__module__ == "builtins":
            return False
        codes = (getattr(method, "__code__", None) for base in kind.__mro__
                 if base.__module__ == "__main__" for method in vars(base).values())
        return any(code and self._files.name_of(code.co_filename) for code in codes)
