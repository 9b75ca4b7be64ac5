"""Closes the known ways in which code beside a check could make it pass.

Code in the same process can always cover its tracks. Whatever the reference shows too is part of
the course, and is held against nobody.
"""
import builtins
import sys
from collections.abc import Callable, Generator
from contextlib import redirect_stdout
from io import FileIO, StringIO
from typing import Any
from unittest import mock

import pytest

from grader.files import module_name
from grader.runner.guest.machinery import PYTEST, Machinery
from grader.runner.guest.operands import ALSO_ASKED, SHOW, show_operands, values_in
from grader.sandbox.guest import private_names
from grader.sandbox.guest.messages import Place, Raised
from grader.sandbox.guest.remote.values import SCALARS
from grader.sandbox.guest.rigged import RIGGED, is_rigged
from grader.sandbox.guest.student_files import StudentFiles

ASSERTING = ("unittest.case", "doctest", "_pytest.doctest", "_pytest.python_api", "_pytest.raises",
             "_pytest.outcomes", "_pytest.assertion.rewrite", "_pytest.subtests", "pluggy.")
MATCHERS = (type(mock.ANY), *type(pytest.approx(0)).__bases__)


class Tampering:
    def __init__(self, files: StudentFiles, excused: list[str], is_recording: bool) -> None:
        """While the reference runs, `excused` is filled. For a student, it is read."""
        self.reaches: list[str] = []
        self._files, self._excused, self._is_recording = files, excused, is_recording
        private_names.around_rewriting_asserts(self._rewrite)
        self._machinery, self._builtins = Machinery(), dict(vars(builtins))
        self._checks = {path: _read(path) for path in files.check_paths() if path.endswith(".py")}
        self._compared: dict[tuple[Any, ...], Any] = {}

    def pytest_load_initial_conftests(self) -> None:
        """Plugins have had their turn, and a conftest.py may now import the student's code."""
        self._machinery = Machinery(*PYTEST, *ASSERTING)
        names = map(self._files.relative, self._checks)
        pytest.register_assert_rewrite(*{
            module.split(".", start)[-1] for name in names if not name.endswith("__init__.py")
            for module in [f"starter.{module_name(name)}"] for start in range(name.count("/") + 2)})
        setattr(builtins, SHOW, self._show)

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
        if self._files.is_calling() or any(map(self._is_students, hooks)):
            self._note("added a plugin to the grader's pytest")

    def _rewrite(self, module: Any, source: bytes, path: str,
                 as_pytest: Callable[[], None]) -> None:
        if not self._files.name_of(path):  # The student's own would then import pytest.
            as_pytest()
        if path in self._checks:
            if source != self._checks[path]:
                self._note(f"rewrote {self._files.relative(path)}")
            show_operands(module, self._files.relative(path))

    def begin(self) -> None:
        self._compared = {}

    def look(self) -> None:
        for name in self._machinery.changed():
            self._note(f"patched {name}")
        for name, value in self._builtins.items():
            if (now := vars(builtins).get(name)) is not value and self._is_students(now):
                self._note(f"patched the built-in {name}")

    def rigged_object(self) -> Raised | None:
        """Question what the test compared. That waits for its end, so as to change no verdict."""
        compared, self._compared = self._compared, {}
        with redirect_stdout(StringIO()):
            for (kind, about, file, line, side), value in compared.items():
                sign = f"{file}:{line}:{side}"
                if sign in self._excused or not any(
                        is_rigged(value, each) for each in (about, *ALSO_ASKED.get(about, ()))):
                    continue
                if not self._is_recording:
                    return Raised(text=RIGGED.format(kind.__name__), calls=[Place(file, line, "")])
                self._excused.append(sign)
        return None

    def _show(self, operand: Any, *place: Any) -> Any:
        if type(operand) not in SCALARS:
            for value in values_in(operand):
                if (type(value), *place) not in self._compared and self._may_be_rigged(type(value)):
                    self._compared[(type(value), *place)] = value
        return operand

    def _may_be_rigged(self, kind: type) -> bool:
        return issubclass(kind, MATCHERS) or any(map(self._is_students, kind.__mro__))

    def _is_students(self, thing: Any) -> bool:
        if code := getattr(thing, "__code__", None):
            return bool(self._files.name_of(str(getattr(code, "co_filename", ""))))
        home = sys.modules.get(str(getattr(thing, "__module__", "")))
        return bool(self._files.name_of(str(getattr(home, "__dict__", {}).get("__file__"))))

    def _note(self, sign: str) -> None:
        if sign not in self._excused:
            (self._excused if self._is_recording else self.reaches).append(sign)


def _read(path: str) -> bytes:
    with FileIO(path) as file:
        return file.read()
