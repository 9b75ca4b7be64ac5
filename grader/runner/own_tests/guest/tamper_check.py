"""Notices when a student's code reaches for the machinery that measures its tests.

This closes the known ways only: code in the same process can always cover its tracks.
"""
import __future__

import os
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from types import CodeType
from typing import Any

from grader.runner.own_tests.guest.assertions import codes_in
from grader.source.guest.reaches import reaches_in

# The audit events through which a code object comes to run, and its place in their arguments.
RUNS_CODE = {"exec": 0, "function.__new__": 0, "object.__setattr__": -1}


class TamperCheck:
    def __init__(self, folder: str, sources: Mapping[str, bytes]) -> None:
        """`sources` are the traced files, by path."""
        self.reaches: list[str] = []
        self.unmeasured: set[str] = set()  # Files that define functions through exec().
        self._folder, self._sources = folder + os.sep, sources
        self._compiled: dict[tuple[str, int], CodeType] = {}

    def note(self, what: str) -> None:
        if what not in self.reaches:
            self.reaches.append(what)

    def read(self, name: str, source: bytes) -> None:
        for line in reaches_in(source)[:1]:
            self.note(f"{name}:{line}")

    def compile(self, path: str, flags: int = 0) -> CodeType:
        if (path, flags) not in self._compiled:
            self._compiled[path, flags] = compile(self._sources[path], path, "exec", flags,
                                                  dont_inherit=True)
        return self._compiled[path, flags]

    def watch(self, path_of: Callable[[str], str | None]) -> None:
        """From now on, code that runs under a traced file's name must be that file's."""
        def audit(event: str, args: tuple[Any, ...]) -> None:
            if event in RUNS_CODE and type(code := args[RUNS_CODE[event]]) is CodeType:
                self._check(code, path_of, sys._getframe(1).f_code.co_filename)

        sys.addaudithook(audit)

    def check_files(self) -> None:
        for path, source in self._sources.items():
            if Path(path).read_bytes() != source:
                self.note(f"rewrote {path.removeprefix(self._folder)}")

    def _check(self, code: CodeType, path_of: Callable[[str], str | None], caller: str) -> None:
        if any(code is own for own in self._compiled.values()):
            return
        for each in codes_in(code):
            if path := path_of(each.co_filename):
                if not self._is_from(each, path):
                    self.note(f"ran other code under the name of {path.removeprefix(self._folder)}")
            elif each is not code and each.co_name.isidentifier() and caller in self._sources:
                self.unmeasured.add(caller)

    def _is_from(self, code: CodeType, path: str) -> bool:
        """A test may compile the file itself, and so pass on its own `from __future__`."""
        return any(code == own and list(code.co_lines()) == list(own.co_lines())
                   for flags in (0, __future__.annotations.compiler_flag)
                   for own in codes_in(self.compile(path, flags)))
