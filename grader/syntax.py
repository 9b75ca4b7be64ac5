"""What the syntax tree of a student's file shows."""
import ast
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

SYMBOLS = {ast.Eq: "==", ast.NotEq: "!=", ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=",
           ast.Is: "is", ast.IsNot: "is not", ast.In: "in", ast.NotIn: "not in"}
UNREADABLE = (SyntaxError, ValueError, RecursionError, MemoryError)  # What the parser can raise.


def statements_in(module: ast.AST) -> Iterator[ast.AST]:
    """Much quicker than ast.walk, which visits every expression too."""
    found: list[Any] = [module]
    for node in found:
        for block in ("body", "orelse", "finalbody", "handlers", "cases"):
            found += getattr(node, block, [])
        yield node


def name_of(node: ast.AST) -> str:
    """Return the last name of `a` or `a.b`, and nothing for any other expression."""
    return str(getattr(node, "attr", None) or getattr(node, "id", ""))


def possible_imports(tree: ast.Module, file: str) -> Iterator[str]:
    """Yield each path at which a module that the file imports could lie."""
    for node in statements_in(tree):
        if isinstance(node, (ast.Import, ast.ImportFrom)):
            level = getattr(node, "level", 0)
            package = file.split("/")[:-level] if level else []
            for alias in node.names:
                dotted = ".".join([*package, getattr(node, "module", None) or "", alias.name])
                names = [name for name in dotted.split(".") if name]
                for end in range(1, len(names) + 1):
                    yield "/".join(names[:end]) + ".py"
                    yield "/".join(names[:end]) + "/__init__.py"


def stubs_in(source: bytes) -> Iterator[tuple[str, int]]:
    """Yield the name and first line of each function that can only raise NotImplementedError."""
    if b"NotImplementedError" not in source:
        return
    with suppress(*UNREADABLE):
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
