"""Notices when the functions that decide a test's result have been replaced."""
import sys
from collections.abc import Iterator
from types import BuiltinFunctionType, FunctionType
from typing import Any

PYTEST = ("pytest", "_pytest.nodes", "_pytest.python", "_pytest.reports", "_pytest.runner",
          "_pytest.unittest", "pluggy", "grader.runner.", "grader.sandbox.guest.",
          "grader.link.rigged", "grader.private_names", "grader.source.guest.reaches",
          "grader.syntax")
ASSERTING = ("unittest.case", "doctest", "_pytest.doctest", "_pytest.python_api", "_pytest.raises",
             "_pytest.outcomes", "_pytest.assertion.rewrite", "_pytest.subtests", "pluggy.")
CODE = (FunctionType, BuiltinFunctionType, property, classmethod, staticmethod, type)


class Machinery:
    """The functions and classes of some modules. "name." is a whole package."""

    def __init__(self, *names: str) -> None:
        packages = tuple(name for name in names if name.endswith("."))
        modules = {name: module for name, module in sys.modules.items()
                   if name in names or name.startswith(packages)}
        classes = {kind for module in modules.values() for kind in vars(module).values()
                   if isinstance(kind, type) and kind.__module__ in modules}
        self._owners = [*modules.values(), *classes]
        self._originals: list[tuple[Any, Any, int, dict[str, Any]]] = []

    def remember(self) -> None:
        """Take them as they are now for the originals."""
        self._originals = [(owner, vars(owner), len(vars(owner)), _code_in(owner))
                           for owner in self._owners]

    def changed(self) -> Iterator[str]:
        """Name what has been replaced. Adding to a module, as in `pytest.shared = f`, is fine."""
        for owner, members, count, code in self._originals:
            if not code.items() <= members.items() or (
                    len(members) != count and isinstance(owner, type) and _code_in(owner) != code):
                yield str(getattr(owner, "__name__"))


def _code_in(owner: Any) -> dict[str, Any]:
    return {name: value for name, value in vars(owner).items() if isinstance(value, CODE)}
