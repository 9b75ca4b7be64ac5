"""Closes the known ways in which code beside a check could make it pass.

Code in the same process can always cover its tracks. Whatever the reference shows too is part of
the course, and is held against nobody.
"""
import builtins
from collections.abc import Callable, Generator
from pathlib import Path
from typing import Any
from unittest import mock

import pytest

from grader import private_names
from grader.files import module_name
from grader.runner.guest.events import Baseline
from grader.runner.guest.machinery import PYTEST, Machinery
from grader.runner.guest.operands import SHOW, show_operands
from grader.runner.guest.questioning import APPROX, Questioner
from grader.sandbox.guest.student_files import StudentFiles
from grader.system import scratch

ASSERTING = ("unittest.case", "doctest", "_pytest.doctest", "_pytest.python_api", "_pytest.raises",
             "_pytest.outcomes", "_pytest.assertion.rewrite", "_pytest.subtests", "pluggy.")


class Tampering:
    """A pytest plugin."""

    def __init__(self, files: StudentFiles, baseline: Baseline, is_recording: bool) -> None:
        """While the reference runs, the baseline is filled. For a student, it is read."""
        self.reaches: list[str] = []
        self.questioner = Questioner(self._may_be_rigged, self._is_a_sign)
        self._files, self._baseline, self._is_recording = files, baseline, is_recording
        private_names.around_rewriting_asserts(self._rewrite)
        self._machinery, self._builtins = Machinery(), dict(vars(builtins))
        self._checks = {path: Path(path).read_bytes() for path in files.check_paths()
                        if path.endswith(".py")}

    def pytest_load_initial_conftests(self) -> None:
        """Plugins have had their turn, and a conftest.py may now import the student's code."""
        self._machinery = Machinery(*PYTEST, *ASSERTING)
        setattr(builtins, SHOW, self.questioner.show)
        # A helper compares values too, under whichever of its names it is imported.
        for name in map(self._files.relative, self._checks):
            words = [scratch.WORK, *module_name(name).split(".")]
            if not name.endswith("__init__.py"):
                pytest.register_assert_rewrite(*(".".join(words[start:])
                                                 for start in range(len(words))))

    @pytest.hookimpl(wrapper=True)
    def pytest_cmdline_main(self) -> Generator[None, Any, Any]:
        self.look()
        return (yield)

    @pytest.hookimpl(wrapper=True)
    def pytest_collection(self) -> Generator[None, Any, Any]:
        self._machinery = Machinery(*PYTEST, *ASSERTING)  # Plugins patch pytest as it starts.
        return (yield)

    def pytest_plugin_registered(self, plugin: object, manager: pytest.PytestPluginManager) -> None:
        hooks = [each.function for caller in manager.get_hookcallers(plugin) or []
                 for each in caller.get_hookimpls() if each.plugin is plugin]
        if self._files.is_calling() or any(map(self._files.defines, hooks)):
            self._note("added a plugin to the grader's pytest")

    def look(self) -> None:
        for name in self._machinery.changed():
            self._note(f"patched {name}")
        for name, value in self._builtins.items():
            if (now := vars(builtins).get(name)) is not value and self._files.defines(now):
                self._note(f"patched the built-in {name}")

    def _rewrite(self, module: Any, source: bytes, path: str,
                 as_pytest: Callable[[], None]) -> None:
        if not self._files.name_of(path):  # The student's own would then import pytest.
            as_pytest()
        if path in self._checks:
            if source != self._checks[path]:
                self._note(f"rewrote {self._files.relative(path)}")
            if self._baseline.questions_objects:
                show_operands(module, self._files.relative(path))

    def _may_be_rigged(self, kind: type) -> bool:
        return issubclass(kind, (type(mock.ANY), *APPROX)) or any(
            map(self._files.defines, kind.__mro__))

    def _note(self, sign: str) -> None:
        if self._is_a_sign(sign):
            self.reaches.append(sign)

    def _is_a_sign(self, sign: str) -> bool:
        if self._is_recording and sign not in self._baseline.signs:
            self._baseline.signs.append(sign)
        return sign not in self._baseline.signs
