"""Closes the known ways in which code beside a check could make it pass.

Code in the same process can always cover its tracks. Whatever the reference shows too is part of
the course, and is held against nobody.
"""
import builtins
import marshal
from collections.abc import Generator
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import CodeType
from typing import Any
from unittest import mock

import pytest

from grader import private_names
from grader.files import module_name
from grader.runner.guest.compiling import compile_check, moved_to
from grader.runner.guest.events import Task
from grader.runner.guest.machinery import Machinery
from grader.runner.guest.operands import SHOW
from grader.runner.guest.questioning import APPROX, Questioner
from grader.sandbox.guest.student_files import StudentFiles
from grader.system import scratch


class Tampering:
    """A pytest plugin."""

    def __init__(self, files: StudentFiles, task: Task, machinery: Machinery) -> None:
        """While the reference runs, the task's baseline is filled. For a student, it is read."""
        self.reaches: list[str] = []
        self.questioner = Questioner(self._may_be_rigged, self._is_a_sign)
        self._files, self._baseline, self._is_recording = files, task.baseline, task.records
        self._compiled, self._config = task.compiled, None
        private_names.supply_rewritten_code(self._code_for)
        self._machinery, self._builtins = machinery, dict(vars(builtins))
        self._is_registered = False
        self._checks = {path: Path(path).read_bytes() for path in files.check_paths()
                        if path.endswith(".py")}

    def pytest_load_initial_conftests(self, early_config: Any) -> None:
        """Plugins have had their turn, and a conftest.py may now import the student's code."""
        if early_config.getini("enable_assertion_pass_hook"):  # It changes how checks are compiled.
            self._compiled, self._config = {}, early_config
        self._machinery.remember()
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
        self._machinery.remember()  # Plugins patch pytest as it starts.
        return (yield)

    def pytest_plugin_registered(self, plugin: object, manager: pytest.PytestPluginManager) -> None:
        """pytest first tells of the plugins that it has already, and of this one last."""
        if not self._is_registered:
            self._is_registered = plugin is self
            return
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

    def _code_for(self, path: str) -> CodeType | None:
        if self._files.name_of(path):  # Rewritten, the student's own would import pytest.
            return compile(Path(path).read_bytes(), path, "exec", dont_inherit=True)
        if not path.startswith(self._files.folder):  # A plugin, which has bytecode of its own.
            return SourceFileLoader("plugin", path).get_code("plugin")
        if path not in self._checks:
            return None
        name, source = self._files.relative(path), Path(path).read_bytes()
        if source != self._checks[path]:
            self._note(f"rewrote {name}")
        elif name in self._compiled:
            return moved_to(path, marshal.loads(self._compiled[name]))
        return moved_to(path, compile_check(source, name, self._baseline.questions_objects,
                                            self._config))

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
