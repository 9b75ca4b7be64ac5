"""Compiles a check so that it shows us each value that it is about to compare."""
import ast
from collections.abc import Iterator
from itertools import islice, pairwise
from typing import Any
from unittest import mock

from grader.sandbox.guest.remote.values import SCALARS
from grader.sandbox.guest.syntax import name_of

SHOW = "@show"  # A built-in that no check can name.
BY_OPERATOR = {ast.Eq: "equality", ast.NotEq: "equality", ast.In: "equality",
               **dict.fromkeys((ast.Lt, ast.LtE, ast.Gt, ast.GtE), "order")}
BY_ASSERTION = {"assertIn": "membership", "assertLess": "order", "assertGreater": "order",
                "assertAlmostEqual": "difference", "assertIs": "", "assertNot": "",
                "assertRaises": "", "assertTrue": "", "assertFalse": "", "assert": "equality"}
MAX_VALUES = 100  # Looked at in one operand.
# A list that holds a rigged object says yes too, and approx subtracts.
ALSO_ASKED = {"equality": ("difference",), "membership": ("equality",), "difference": ("equality",)}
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


def values_in(operand: Any) -> Iterator[Any]:
    """Yield an operand and the first of what it holds, and run none of the student's code."""
    values = [operand]
    for value in values:
        kind = type(value)
        if kind not in (list, tuple, set, frozenset, dict):
            yield value
        if issubclass(kind, mock.NonCallableMock):
            values += [list(call) for call in value.call_args_list[-MAX_VALUES:]]
        elif len(values) < MAX_VALUES:
            held = next((dict.values(value) if base is dict else base.__iter__(value)
                         for base in (list, tuple, set, frozenset, dict) if issubclass(kind, base)),
                        ())
            values += [each for each in islice(held, MAX_VALUES) if type(each) not in SCALARS]


def _operands(node: ast.AST) -> Iterator[Operand]:
    match node:
        case ast.Compare(left, operators, others):
            for operator, (one, other) in zip(operators, pairwise([left, *others])):
                about = BY_OPERATOR.get(type(operator), "")
                yield one, about
                yield other, "membership" if isinstance(operator, ast.In) else about
        case ast.BinOp(left, ast.Sub(), right):
            yield from ((left, "difference"), (right, "difference"))
        case ast.Call(ast.Attribute(spy, name)) if name.startswith("assert_") and "call" in name:
            yield spy, "equality"
        case ast.Call(function, arguments):
            about = next((about for start, about in BY_ASSERTION.items()
                          if name_of(function).startswith(start)), "")
            yield from ((each, about) for each in arguments[:2])


def _call(operand: ast.expr, *constants: str | int) -> ast.expr:
    name, *arguments = (ast.copy_location(each, operand) for each in (
        ast.Name(SHOW, ast.Load()), *map(ast.Constant, constants)))
    return ast.copy_location(ast.Call(name, [operand, *arguments], []), operand)
