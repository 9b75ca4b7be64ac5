"""Makes a student's failed `assert a == b` show both values.

pytest's own rewriting tells more, but takes a quarter of the time that the tests take in all.
"""
import ast
from typing import Any

from grader.sandbox.guest.syntax import SYMBOLS, statements_in

TEMPLATE = 'assert (_a_ := 0) {0} (_b_ := 0), f"assert {{_a_!r:.250}} {0} {{_b_!r:.250}}"'


def show_values(module: ast.Module, *_: Any) -> None:
    for node in statements_in(module):
        if (isinstance(node, ast.Assert) and node.msg is None
                and isinstance(node.test, ast.Compare) and len(node.test.ops) == 1):
            source = TEMPLATE.format(SYMBOLS[type(node.test.ops[0])])
            new: Any = ast.parse("\n" * (node.lineno - 1) + source).body[0]  # On the same line.
            new.test.left.value = node.test.left
            new.test.comparators[0].value = node.test.comparators[0]
            node.test, node.msg = new.test, new.msg
