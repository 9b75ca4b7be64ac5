"""Tells whether two texts are the same program."""
import ast
import re
import warnings
from typing import Any

from grader.syntax import UNREADABLE

OPPOSITES: dict[type, type] = {ast.In: ast.NotIn, ast.Is: ast.IsNot}


def parse(content: bytes) -> ast.Module:
    content.decode()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        tree = ast.parse(content)
        compile(tree, "", "exec")  # Only this finds a return outside a function.
    return tree


def meaning(text: str) -> str | None:
    """Return what is equal for texts that do the same, or None if this one is not Python."""
    try:
        return ast.dump(_OneSpelling().visit(parse(text.encode())))
    except UNREADABLE:
        return None


def without_tabs(text: str) -> str:
    """Mend a text that mixes tabs and spaces, if it is one program however wide a tab was meant."""
    if "\t" not in text or meaning(text):
        return text
    tries = [re.sub(r"(?m)^[ \t]+", lambda indent: indent[0].expandtabs(width), text)
             for width in (2, 8, 4)]
    programs = {program: each for each in tries if (program := meaning(each))}
    return programs.popitem()[1] if len(programs) == 1 else text


class _OneSpelling(ast.NodeTransformer):
    def visit(self, node: ast.AST) -> Any:
        match self.generic_visit(node):
            case ast.Import(names):
                return [ast.Import([alias]) for alias in names]
            case ast.Expr(ast.Constant(str(docstring))):  # Prose may be wrapped, but no example.
                return ast.Expr(ast.Constant(" ".join(
                    repr(line.strip()) if ">>>" in docstring else word
                    for line in docstring.strip().splitlines() for word in line.split())))
            case ast.Constant(value):  # Without its prefix, u.
                return ast.Constant(value)
            case ast.JoinedStr([] | [ast.Constant()] as parts):
                return parts[0] if parts else ast.Constant("")
            case ast.UnaryOp(ast.Not(), ast.Compare(left, [ast.In() | ast.Is() as sign], right)):
                return ast.Compare(left, [OPPOSITES[type(sign)]()], right)
            case ast.ExceptHandler(kind, name, body) if not any(
                    isinstance(each, ast.Name) and each.id in (name, "locals", "eval")
                    for each in ast.walk(node)):
                return ast.ExceptHandler(kind, None, body)
        return node
