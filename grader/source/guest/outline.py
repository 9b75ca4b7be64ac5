"""Lists the functions in some files. It runs none of them."""
import ast
from collections.abc import Iterator
from contextlib import suppress

from msgspec import Struct

from grader.syntax import UNREADABLE

MAX_TITLE = 200


class Function(Struct, frozen=True):
    """A function or a method, with those that are nested in it."""

    file: str
    title: str  # With its class.
    first: int
    last: int
    whiles: tuple[tuple[int, int], ...]  # The first and last line of each `while` loop.


def outline(files: dict[str, bytes]) -> list[Function]:
    functions: list[Function] = []
    for file, source in files.items():
        with suppress(*UNREADABLE):  # The first gate tells of it.
            functions += _defined_in(ast.parse(source), file, "")
    return functions


def _span(node: ast.stmt) -> tuple[int, int]:
    return node.lineno, node.end_lineno or 0


def _defined_in(parent: ast.AST, file: str, prefix: str) -> Iterator[Function]:
    for node in ast.iter_child_nodes(parent):
        if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)):
            yield Function(file, (prefix + node.name)[:MAX_TITLE], *_span(node), tuple(
                _span(loop) for loop in ast.walk(node) if isinstance(loop, ast.While)))
        elif isinstance(node, ast.ClassDef):
            yield from _defined_in(node, file, f"{prefix}{node.name}.")
        elif not isinstance(node, ast.expr):
            yield from _defined_in(node, file, prefix)
