"""Notices when a student's code has replaced a piece of the machinery that measures its tests.

This stops the easy ways only: code in the same process can always cover its tracks.
"""
import sys
from types import FunctionType
from typing import Any

MACHINERY = ("pytest", "_pytest.nodes", "_pytest.python", "_pytest.reports", "_pytest.runner",
             "_pytest.unittest", "pluggy", "pytest_cov.engine", "coverage", "coverage.parser",
             "coverage.python", "coverage.results", "coverage.control", "coverage.sqldata",
             "grader.own_tests.guest.runner", "grader.own_tests.guest.plugins",
             "grader.sandbox.guest.messages")
CODE = (FunctionType, property, classmethod, staticmethod, type)


class TamperCheck:
    def __init__(self) -> None:
        modules = [sys.modules[name] for name in MACHINERY]
        classes = {kind for module in modules for kind in vars(module).values()
                   if isinstance(kind, type) and kind.__module__ in MACHINERY}
        self._originals = [(owner, _code_in(owner)) for owner in (*modules, *classes)]

    def finds_changes(self) -> bool:
        return any(_code_in(owner) != code for owner, code in self._originals)


def _code_in(owner: Any) -> dict[str, Any]:
    return {name: value for name, value in vars(owner).items() if isinstance(value, CODE)}
