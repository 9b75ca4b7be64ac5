"""The values that a test compares: to show them if it fails, and to question them if it passes."""
import ast
import reprlib
from contextlib import suppress
from typing import Any

from grader.runner.guest.operands import show_operands
from grader.runner.guest.questioning import Questioner
from grader.sandbox.guest.failure import ADDRESS
from grader.sandbox.guest.messages import Raised
from grader.sandbox.guest.student_files import StudentFiles

SHORT = reprlib.Repr()
SHORT.maxstring = SHORT.maxother = 120
SHORT.maxlist = SHORT.maxtuple = SHORT.maxdict = SHORT.maxset = 12


class Compared(ast.NodeTransformer):
    def __init__(self, files: StudentFiles) -> None:
        self._files = files
        self._left: dict[int, Any] = {}  # By comparison.
        self._last: dict[int, tuple[Any, Any]] = {}  # By line.
        self._questioner = Questioner(self._is_students)

    def visit(self, node: Any) -> Any:
        show_operands(node, "")
        return node

    def note(self, operand: Any, about: str, goes_on: bool, file: str, line: int,
             number: int) -> Any:
        if about not in ("", "difference") and number in self._left:
            self._last[line] = self._left[number], operand
        self._left[number] = operand
        return self._questioner.show(operand, about, goes_on, file, line, number)

    def account(self, raised: Raised, test: str) -> str:
        lines = [place.line for place in raised.calls if place.file == test][-1:]
        with suppress(Exception):  # The student's __repr__ may be broken.
            if shown := [SHORT.repr(value) for line in lines for value in self._last.get(line, ())]:
                return ADDRESS.sub("", f"\nThe test got {' and '.join(shown)}")
        return ""

    def refuse_rigged(self) -> None:
        if found := self._questioner.found:
            raise AssertionError(found.text)

    def _is_students(self, kind: type) -> bool:
        """A test may define an object that matches anything, but no answer may."""
        if kind.__module__ == "builtins":
            return False
        codes = (getattr(method, "__code__", None) for base in kind.__mro__
                 if base.__module__ == "__main__" for method in vars(base).values())
        return any(code and self._files.name_of(code.co_filename) for code in codes)
