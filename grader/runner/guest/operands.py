"""Compiles a check so that it shows us each value that it is about to compare."""
import ast
from collections.abc import Iterator

from grader.syntax import name_of

SHOW = "@show"  # A built-in that no check can name.
BY_OPERATOR: dict[type, str] = {
    ast.In: "membership", ast.Sub: "difference", ast.Eq: "equality", ast.NotEq: "equality",
    ast.Lt: "order", ast.LtE: "order", ast.Gt: "order", ast.GtE: "order"}
BY_ASSERTION = {"assertIn": "membership", "assertLess": "order", "assertGreater": "order",
                "assertIs": "", "assertNot": "", "assertRaises": "", "assertTrue": "",
                "assertFalse": "", "assert": "equality"}


def show_operands(module: ast.Module, file: str) -> None:
    """Wrap each in a call that gives it back. Do so after pytest has rewritten the asserts.

    The call also gets how the value is compared with the operand before it, as a key of QUESTIONS
    in rigged.py, whether another follows, and the place.
    """
    in_patterns = {id(node) for case in ast.walk(module) if isinstance(case, ast.match_case)
                   for node in ast.walk(case.pattern)}
    shown = {}
    for number, node in enumerate(ast.walk(module)):
        operands = [] if id(node) in in_patterns else list(_operands(node))
        if any(about for _, about in operands):
            for place, (operand, about) in enumerate(operands, 1):
                shown[id(operand)] = _call(operand, about, place < len(operands), file,
                                           getattr(node, "lineno"), number)
    for node in list(ast.walk(module)):
        for field, value in ast.iter_fields(node):
            if isinstance(value, list):
                value[:] = [shown.get(id(each), each) for each in value]
            elif id(value) in shown:
                setattr(node, field, shown[id(value)])


def _operands(node: ast.AST) -> Iterator[tuple[ast.expr, str]]:
    match node:
        case ast.Compare(left, operators, others):
            yield left, ""
            yield from zip(others, (BY_OPERATOR.get(type(each), "") for each in operators))
        case ast.BinOp(left, operator, right):
            yield from ((left, ""), (right, BY_OPERATOR.get(type(operator), "")))
        case ast.Call(ast.Attribute(mock, name)) if name.startswith("assert_") and "call" in name:
            yield mock, "equality"
        case ast.Call(function, [first, second, *_]) if ast.Starred not in (type(first),
                                                                            type(second)):
            yield first, ""
            yield second, next((about for start, about in BY_ASSERTION.items()
                                if name_of(function).startswith(start)), "")


def _call(operand: ast.expr, *constants: str | int) -> ast.expr:
    name, *arguments = (ast.copy_location(each, operand) for each in (
        ast.Name(SHOW, ast.Load()), *map(ast.Constant, constants)))
    return ast.copy_location(ast.Call(name, [operand, *arguments], []), operand)
