"""Mends one file, a step at a time.

A step is kept only if the program is the same after it, and it leaves fewer style faults and no
more of any kind. So a file without faults is never touched.
"""
import tempfile
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path

from grader.formatting import ruff
from grader.formatting.lines import close_gaps, shorten, split_string, wrap
from grader.formatting.meaning import meaning
from grader.formatting.unused import FileContext, remove_unused_imports
from grader.source.guest.style import style_faults
from grader.source.style_hints import StyleFault

LAYOUT = ("E1", "E2", "E3", "E5", "E70", "W1", "W2", "W3")
MAX_ROUNDS = 3
MAX_SINGLE_LINES = 60  # In a round. Each try checks the whole file again.


class Mender:
    def __init__(self, text: str, width: int, ignored: tuple[str, ...]) -> None:
        self.text, self._width, self._ignored = text, width, ignored
        self._all_faults = self._faults_in(text)

    @property
    def faults(self) -> list[StyleFault]:
        return [fault for fault in self._all_faults if not fault.code.startswith(self._ignored)]

    def mend(self, around: FileContext) -> None:
        for _ in range(MAX_ROUNDS):
            before = self.text
            if self.faults:
                self._offer(self._tidied(self.text))
            if self._lines_with(LAYOUT):
                self._offer(self._tidied(ruff.lay_out(self.text, self._width)))
            if self._lines_with(("F401", "F811")):
                shorter = remove_unused_imports(self.text, around)
                self._offer(self._tidied(shorter), same_as=shorter)
            self._edit_lines(("W291", "W293"), str.rstrip)
            for edit in (shorten, split_string, wrap):
                self._edit_lines(("E501",), partial(edit, width=self._width))
            # These are left where laying out the whole file was refused.
            for line in self._lines_with(LAYOUT)[:MAX_SINGLE_LINES]:
                if line in self._lines_with(LAYOUT):
                    self._offer(self._tidied(ruff.lay_out(self.text, self._width, line)))
            if self.text == before:
                break

    def _lines_with(self, codes: tuple[str, ...]) -> list[int]:
        """Return them from the bottom up, so that mending one does not move the next."""
        return sorted({fault.line for fault in self.faults if fault.code.startswith(codes)},
                      reverse=True)

    def _edit_lines(self, codes: tuple[str, ...], edit: Callable[[str], str]) -> None:
        """Edit each faulty line, unless that changes the program, as it does inside a string."""
        if not self._lines_with(codes):
            return
        lines, wanted = self.text.split("\n"), meaning(self.text)
        for number in self._lines_with(codes):
            edited = [*lines[:number - 1], *map(edit, lines[number - 1:number]), *lines[number:]]
            if meaning("\n".join(edited)) == wanted:
                lines = edited
        self._offer("\n".join(lines))

    def _tidied(self, text: str) -> str:
        fixed = ruff.fix(text, self._width)
        text = fixed if meaning(fixed) == meaning(text) else text
        return close_gaps(text, self._faults_in(text))

    def _offer(self, text: str, same_as: str | None = None) -> None:
        if text == self.text or meaning(text) != meaning(self.text if same_as is None else same_as):
            return
        faults = self._faults_in(text)
        before, after = (Counter(fault.code for fault in each)
                         for each in (self._all_faults, faults))
        if after < before:
            self.text, self._all_faults = text, faults

    def _faults_in(self, text: str) -> list[StyleFault]:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "module.py")
            path.write_bytes(text.encode())
            return [StyleFault(*fault) for fault in style_faults(str(path), self._width)]
