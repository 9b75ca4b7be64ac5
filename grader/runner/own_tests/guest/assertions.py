"""Hears, while a student's tests run, of each assertion that could fail one."""
import ast
import sys
from collections.abc import Callable, Iterator
from types import CodeType, FrameType, FunctionType
from typing import Any

import pytest

from grader.runner.own_tests.guest.rewriter import (ASSERTING, ASSERTION, FUNCTIONS, PYTEST_FAILURE,
                                                    Catcher, Rewriter)


class Assertions:
    """Compiled tests call this. `on_assertion` hears of each one that could fail its test."""

    def __init__(self, folder: str, on_assertion: Callable[[], None]) -> None:
        self._folder, self._on_assertion = folder, on_assertion
        self._catchers: dict[str, list[Catcher]] = {}
        self._asserting: set[str] = set()  # Functions with an assertion in them.
        self._mentions: dict[str, set[str]] = {}  # By function: the names that it uses.
        self._sharing: set[str] = set()  # Files with variables that their functions use.

    def compile(self, source: bytes, path: str) -> CodeType:
        module = ast.parse(source, path)
        rewriter = Rewriter(module)
        if rewriter.catchers:
            self._catchers[path] = rewriter.catchers
        self._asserting |= rewriter.asserting
        code = compile(module, path, "exec", dont_inherit=True)
        for each in codes_in(code):
            self._mentions.setdefault(each.co_name, set()).update(
                name for inner in codes_in(each) for name in inner.co_names)
        if _shared_names(module) & {name for each in codes_in(code) if each is not code
                                    for name in each.co_names}:
            self._sharing.add(path)
        return code

    def shares_values(self, path: str) -> bool:
        return path in self._sharing

    def are_written_in(self, function: str) -> bool:
        """Say whether a function or its helpers hold one, which a failure may have cut off."""
        reached = [function]
        for name in reached:
            reached += self._mentions.get(name, set()).difference(reached)
        return function not in self._mentions or not self._asserting.isdisjoint(reached)

    def reached(self, line: int, kind: str, depth: int = 1) -> None:
        frame: FrameType | None = sys._getframe(depth) if self._catchers else None
        while frame:
            catchers = self._catchers.get(frame.f_code.co_filename, ())
            if any(each.catches(line, kind) for each in catchers):
                return
            frame = frame.f_back
            line = frame.f_lineno if frame else 0
        self._on_assertion()

    def calling(self, function: Any, line: int) -> Any:
        """Note a library's assertion. One of the student's own is judged by what it holds."""
        inner = getattr(function, "func", function)  # As in partial(self.assertEqual, ...).
        name, code = getattr(inner, "__name__", None), getattr(inner, "__code__", None)
        if isinstance(name, str) and ASSERTING.match(name) \
                and not (isinstance(code, CodeType) and code.co_filename.startswith(self._folder)):
            self.reached(line, ASSERTION if name.startswith("assert") else PYTEST_FAILURE, 2)
        return function

    def entering(self, manager: Any, line: int) -> Any:
        """Note a `pytest.raises` that was made elsewhere, as among a test's parameters."""
        if isinstance(manager, pytest.RaisesExc | pytest.RaisesGroup | pytest.WarningsRecorder):
            self.reached(line, PYTEST_FAILURE, 2)
        return manager

    def comparing_with_itself(self, value: Any, line: int) -> Any:
        """`x == x` can fail only where the student wrote the `==`."""
        method = type(value).__eq__
        if isinstance(method, FunctionType) \
                and method.__code__.co_filename.startswith(self._folder):
            self.reached(line, ASSERTION, 2)
        return value

    @staticmethod
    def describe(left: Any, symbol: str, right: Any) -> str:
        return f"assert {_shortened(left)} {symbol} {_shortened(right)}"


def _shared_names(module: ast.Module) -> set[str]:
    """Return the variables that a file and its classes set."""
    statements = [inner for node in module.body
                  for inner in (node.body if isinstance(node, ast.ClassDef) else [node])]
    return {node.id for statement in statements if not isinstance(statement, FUNCTIONS)
            for node in ast.walk(statement)
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}


def _shortened(value: Any, limit: int = 250) -> str:
    text = repr(value)
    return text if len(text) <= limit else f"{text[:limit]} [... cut]"


def codes_in(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from codes_in(constant)
