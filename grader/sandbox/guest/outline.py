"""Lists the functions in some files, and the names that each uses. It runs none of them."""
import ast
import re
from collections.abc import Iterator, Sequence

from msgspec import Struct

MODULE = "<module>"
SMALLEST_LIMIT = 20
MUTABLE = (ast.List, ast.Dict, ast.Set, ast.Call)


class Function(Struct, frozen=True):
    """A function or a method, with those that are nested in it. Or else a file's top level."""

    file: str
    owner: str  # Its class, if it has one.
    name: str
    first: int
    last: int
    size: int  # In expressions.
    uses: tuple[str, ...]  # A name that is read from `self` begins with a dot.
    stores: tuple[str, ...]  # The attributes that it assigns.
    whiles: tuple[tuple[int, int], ...]  # The first and last line of each `while` loop.
    returns: bool  # Whether it returns a value. If not, its work shows only in other functions.
    words: frozenset[str]  # The stems of all the words in it.
    has_limit: bool  # Whether it holds a number large enough to be one.
    has_mutable_default: bool

    @property
    def title(self) -> str:
        return f"{self.owner}.{self.name}" if self.owner else self.name


def outline(files: dict[str, bytes]) -> list[Function]:
    functions: list[Function] = []
    for file, source in files.items():
        try:
            body = ast.parse(source).body
        except (SyntaxError, ValueError, RecursionError):
            continue  # The first gate tells of it.
        functions += _defined_in(body, file, "")
        if rest := [node for node in body if isinstance(node, (ast.If, ast.Expr, ast.For, ast.Try))
                    and not isinstance(getattr(node, "value", None), ast.Constant)]:
            functions.append(_describe(rest, file, "", MODULE))
    return functions


def _defined_in(body: list[ast.stmt], file: str, owner: str) -> Iterator[Function]:
    for node in body:
        if isinstance(node, ast.ClassDef):
            yield from _defined_in(node.body, file, node.name)
        elif isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)):
            yield _describe([node], file, owner, node.name)


def _describe(body: Sequence[ast.stmt], file: str, owner: str, name: str) -> Function:
    nodes = [node for statement in body for node in ast.walk(statement)]
    types = {id(part) for node in nodes for field in ("annotation", "returns")
             if (hint := getattr(node, field, None)) for part in ast.walk(hint)}
    types |= {id(part) for node in nodes if isinstance(node, ast.Call)
              and getattr(node.func, "id", "") == "isinstance" for part in ast.walk(node)}
    local = {node.arg for node in nodes if isinstance(node, ast.arg)}
    uses, stores = set(), set()
    for node in nodes:
        if isinstance(node, ast.Name) and node.id not in local and id(node) not in types:
            uses.add(node.id)
        elif isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store):
            stores.add(node.attr)
        elif isinstance(node, ast.Attribute):
            is_own = isinstance(node.value, ast.Name) and node.value.id in ("self", "cls")
            uses.add(f".{node.attr}" if is_own else node.attr)
    defaults = [each for node in nodes if isinstance(node, ast.arguments) for each in node.defaults]
    return Function(
        file, owner, name, first=body[0].lineno, last=body[-1].end_lineno or 0,
        size=1 + sum(isinstance(node, ast.expr) and id(node) not in types for node in nodes),
        uses=tuple(sorted(uses)), stores=tuple(sorted(stores)),
        whiles=tuple((node.lineno, node.end_lineno or 0) for node in nodes
                     if isinstance(node, ast.While)),
        returns=any(isinstance(node, (ast.Return, ast.Yield)) and node.value for node in nodes),
        words=stems(" ".join(value for node in nodes for _, value in ast.iter_fields(node)
                             if isinstance(value, str))),
        has_limit=any(isinstance(node, ast.Constant) and isinstance(node.value, int)
                      and node.value >= SMALLEST_LIMIT and node not in defaults for node in nodes),
        has_mutable_default=any(isinstance(each, MUTABLE) for each in defaults))


def stems(text: str) -> frozenset[str]:
    return frozenset(word[:4] for word in re.findall("[a-z]{3,}", text.lower()))
