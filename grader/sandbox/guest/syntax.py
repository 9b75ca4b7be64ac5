"""What the syntax tree of a student's file shows."""
import ast
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

SYMBOLS = {ast.Eq: "==", ast.NotEq: "!=", ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=",
           ast.Is: "is", ast.IsNot: "is not", ast.In: "in", ast.NotIn: "not in"}


def statements_in(module: ast.Module) -> Iterator[ast.AST]:
    """Much quicker than ast.walk, which visits every expression too."""
    found: list[Any] = [module]
    for node in found:
        for block in ("body", "orelse", "finalbody", "handlers", "cases"):
            found += getattr(node, block, [])
        yield node


def stubs_in(source: bytes) -> Iterator[tuple[str, int]]:
    """Yield the name and first line of each function that can only raise NotImplementedError."""
    if b"NotImplementedError" not in source:
        return
    with suppress(SyntaxError, ValueError, RecursionError, MemoryError):
        for node in statements_in(ast.parse(source)):
            if isinstance(node, ast.FunctionDef) and _is_stub(node):
                yield node.name, min([node.lineno, *(each.lineno for each in node.decorator_list)])


def _is_stub(function: ast.FunctionDef) -> bool:
    if any("abstract" in ast.unparse(decorator) for decorator in function.decorator_list):
        return False
    for statement in function.body:
        if isinstance(statement, ast.Raise):
            return ast.unparse(statement).startswith("raise NotImplementedError")
        if any(isinstance(node, ast.Return) for node in ast.walk(statement)):
            return False
    return False
