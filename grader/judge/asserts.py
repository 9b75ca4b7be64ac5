"""Compiles a check so that a failed `assert` keeps the values that it compared.

pytest's own rewriting makes text of them at once, which would call the student's __repr__, and
would not say which value was expected. Calls of methods are marked too, so that one request to the
sandbox can both fetch a method and call it.
"""
import ast
import marshal
import sys
from pathlib import Path
from types import CodeType
from typing import Any

from grader.judge.cache import marshalled
from grader.syntax import SYMBOLS, statements_in

# No check can have a name like these.
FAILED, LEFT, RIGHT, METHOD = "@failed", "@left", "@right", "@method"


class MismatchError(AssertionError):
    """A comparison failed. For `==` and `is`, the actual value is usually on the left."""

    def __init__(self, left: Any, right: Any, symbol: str = "==", message: Any = "") -> None:
        super().__init__(message)
        self.left, self.right, self.symbol = left, right, symbol


def is_failed_assertion(error: BaseException) -> bool:
    pytest = sys.modules.get("pytest")  # Plain checks run without it.
    return isinstance(error, (AssertionError, pytest.fail.Exception if pytest else ()))


def compile_check(path: Path, source: bytes) -> CodeType:
    inputs = b"".join([source, bytes(path), Path(__file__).read_bytes()])
    code: CodeType = marshal.loads(marshalled(path, "code", inputs, lambda: _compile(path, source)))
    return code


def _compile(path: Path, source: bytes) -> CodeType:
    module = ast.parse(source, str(path))
    for node in statements_in(module):
        if isinstance(node, ast.Assert):
            _keep_values(node)
    for call in [node for node in ast.walk(module) if isinstance(node, ast.Call)]:
        _mark_method_call(call)
    return compile(ast.fix_missing_locations(module), str(path), "exec", optimize=0)


def _mark_method_call(node: ast.Call) -> None:
    if isinstance(node.func, ast.Attribute) and not node.func.attr.startswith("_"):
        node.func = ast.Call(ast.Name(METHOD, ast.Load()),
                             [node.func.value, ast.Constant(node.func.attr)], [])


def _keep_values(node: ast.Assert) -> None:
    """Put a MismatchError in the place of the message, which is made only on failure."""
    test = node.test
    if not (isinstance(test, ast.Compare) and len(test.ops) == 1):
        node.msg = node.msg or ast.Constant(f"This is not true: {ast.unparse(test)}")
        return
    test.left = ast.NamedExpr(ast.Name(LEFT, ast.Store()), test.left)
    test.comparators = [ast.NamedExpr(ast.Name(RIGHT, ast.Store()), test.comparators[0])]
    node.msg = ast.Call(ast.Name(FAILED, ast.Load()), [
        ast.Name(LEFT, ast.Load()), ast.Name(RIGHT, ast.Load()),
        ast.Constant(SYMBOLS[type(test.ops[0])]), node.msg or ast.Constant("")], [])


def fail(left: Any, right: Any, symbol: str, message: Any) -> None:
    raise MismatchError(left, right, symbol, message)
