"""Finds small bugs to plant in a student's source, without running it.

Each bug gives a wrong answer and seldom an exception: a test that asserts nothing would notice
an exception. Nothing is planted where a test has no duty to look, such as in an error's wording.
"""
import ast
import copy
from collections.abc import Iterator
from itertools import accumulate
from typing import Any

OPPOSITES: dict[type[ast.AST], Any] = {
    one: other
    for pair in [(ast.Eq, ast.NotEq), (ast.Lt, ast.GtE), (ast.Gt, ast.LtE), (ast.Is, ast.IsNot),
                 (ast.In, ast.NotIn), (ast.And, ast.Or)]
    for one, other in (pair, pair[::-1])}
UNTESTED_FIELDS = {"annotation", "returns", "decorator_list", "keywords", "defaults", "kw_defaults"}


def find_bugs(file: str) -> list[tuple[int, int, str]] | None:
    """Return each bug as the bytes to replace, from and to, and the text to put there."""
    with open(file, "rb") as stream:
        source = stream.read()
    try:
        module = ast.parse(source)
    except (SyntaxError, ValueError):
        return None
    line_starts = [0, *accumulate(map(len, source.splitlines(keepends=True)))]
    bugs = {(line_starts[node.lineno - 1] + node.col_offset,
             line_starts[node.end_lineno - 1] + node.end_col_offset, text)
            for parent in _walk(module) for node, text in _changes(parent)}
    return sorted(bugs)


def _walk(node: ast.AST) -> Iterator[ast.AST]:
    if _is_exempt(node):
        return
    yield node
    if isinstance(node, (ast.Raise, ast.JoinedStr)):
        return
    for field, value in ast.iter_fields(node):
        for child in value if isinstance(value, list) else [value]:
            if isinstance(child, ast.AST) and field not in UNTESTED_FIELDS:
                yield from _walk(child)


def _is_exempt(node: ast.AST) -> bool:
    match node:
        case ast.Expr(value=ast.Constant()) | ast.Assert() | ast.Call(func=ast.Name("open")):
            return True
        case ast.Expr(col_offset=0):  # A line that tries the code out.
            return True
        case ast.Expr(value=ast.Call(func=ast.Attribute(ast.Name("logging" | "warnings")))):
            return True
        case ast.Assign(targets=[ast.Name("__slots__" | "__all__")]) | ast.match_case():
            return True
        case ast.If(test=test):
            return any(word in ast.unparse(test) for word in ("__main__", "TYPE_CHECKING"))
        case ast.Raise():
            return "NotImplementedError" in ast.unparse(node)
    return False


def _changes(node: ast.AST) -> Iterator[tuple[Any, str]]:
    """Yield a node, this one or a child, with the text that makes it wrong."""
    match node:
        case ast.If(test=test) | ast.While(test=test) | ast.IfExp(test=test):
            yield test, _negated(test)
        case ast.comprehension(ifs=[test, *_]):
            yield test, _negated(test)
        case ast.Compare(ops=[_]):
            yield node, _negated(node)
        case ast.BoolOp(op=op, values=values):
            yield node, ast.unparse(ast.BoolOp(OPPOSITES[type(op)](), values))
        case ast.Constant(value=bool(value)):
            yield node, repr(not value)
        case ast.Constant(value=int(value)):
            yield node, repr(value + 1)
        case ast.Constant(value=str(value)):
            yield node, repr(value + "X")
        case ast.AugAssign(target=target, value=value):
            yield node, f"{ast.unparse(target)} = {ast.unparse(value)}"
        case ast.Expr(value=ast.Call(func=ast.Attribute(attr="close"))):
            pass
        case ast.Expr(value=ast.Call() | ast.Yield()) | ast.Raise() | ast.Break() | ast.Continue():
            yield node, "pass"
        case ast.Assign(targets=[ast.Subscript()]):
            yield node, "pass"
        case ast.Return(value=ast.Constant() | ast.Name("NotImplemented") | None):
            pass
        case ast.Return(value=ast.Call(func=ast.Name("hash" | "len")) as value):
            yield value, "0"
        case ast.Return(value=value):
            yield value, "None"


def _negated(test: ast.expr) -> str:
    match test:
        case ast.Constant(value=value):
            return repr(not value)
        case ast.UnaryOp(op=ast.Not(), operand=operand):
            return ast.unparse(operand)
        case ast.Compare(ops=[op]):
            opposite: Any = copy.copy(test)
            opposite.ops = [OPPOSITES[type(op)]()]
            return ast.unparse(opposite)
    return ast.unparse(ast.UnaryOp(ast.Not(), test))
