"""Compiles a check so that it shows us each value that it is about to compare."""
import ast
from collections.abc import Iterator
from itertools import pairwise

from grader.sandbox.guest.syntax import name_of

SHOW = "@show"  # A built-in that no check can name.
BY_OPERATOR = {ast.Eq: "equality", ast.NotEq: "equality", ast.In: "equality",
               **dict.fromkeys((ast.Lt, ast.LtE, ast.Gt, ast.GtE), "order")}
BY_ASSERTION = {"assertIn": "membership", "assertLess": "order", "assertGreater": "order",
                "assertAlmostEqual": "difference", "assertIs": "", "assertNot": "",
                "assertRaises": "", "assertTrue": "", "assertFalse": "", "assert": "equality"}
Operand = tuple[ast.expr, str]  # And the kind of question that it is asked, as in rigged.py.


def show_operands(module: ast.Module, file: str) -> None:
    """Wrap each in a call that gives it back. Do so after pytest has rewritten the asserts."""
    in_patterns = {id(node) for case in ast.walk(module) if isinstance(case, ast.match_case)
                   for node in ast.walk(case.pattern)}
    shown = {}
    for node in ast.walk(module):
        for side, (operand, about) in enumerate(_operands(node)):
            if about and id(node) not in in_patterns and not isinstance(
                    operand, (ast.Constant, ast.Starred)):
                shown[id(operand)] = _call(operand, about, file, getattr(node, "lineno"), side)
    for node in list(ast.walk(module)):
        for field, value in ast.iter_fields(node):
            if isinstance(value, list):
                value[:] = [shown.get(id(each), each) for each in value]
            elif id(value) in shown:
                setattr(node, field, shown[id(value)])


def _operands(node: ast.AST) -> Iterator[Operand]:
    match node:
        case ast.Compare(left, operators, others):
            for operator, (one, other) in zip(operators, pairwise([left, *others])):
                about = BY_OPERATOR.get(type(operator), "")
                yield one, about
                yield other, "membership" if isinstance(operator, ast.In) else about
        case ast.BinOp(left, ast.Sub(), right):
            yield from ((left, "difference"), (right, "difference"))
        case ast.Call(ast.Attribute(mock, name)) if name.startswith("assert_") and "call" in name:
            yield mock, "equality"
        case ast.Call(function, arguments):
            about = next((about for start, about in BY_ASSERTION.items()
                          if name_of(function).startswith(start)), "")
            yield from ((each, about) for each in arguments[:2])


def _call(operand: ast.expr, *constants: str | int) -> ast.expr:
    name, *arguments = (ast.copy_location(each, operand) for each in (
        ast.Name(SHOW, ast.Load()), *map(ast.Constant, constants)))
    return ast.copy_location(ast.Call(name, [operand, *arguments], []), operand)
