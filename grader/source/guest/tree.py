"""A student's file as a syntax tree, with the questions that the rules for slips ask of it."""
import ast
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from typing import Any, TypeVar

from pyflakes.checker import Checker

from grader.source.slip import Evidence, Slip

Node = TypeVar("Node")
SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda, ast.ClassDef)
KEPT_NODES = 20_000  # Many rules ask the same about a node.
SHRINKERS = {"remove", "pop", "discard", "clear"}
MUTATORS = SHRINKERS | {"append", "extend", "insert", "add", "update", "setdefault", "sort"}


class Tree:
    def __init__(self, file: str, source: bytes) -> None:
        self.file, self.module = file, ast.parse(source)
        self._parents = {child: node for node in ast.walk(self.module)
                         for child in ast.iter_child_nodes(node)}
        self._by_kind: dict[type, list[Any]] = {}

    def all(self, kind: type[Node]) -> list[Node]:
        if kind not in self._by_kind:
            self._by_kind[kind] = [node for node in self._parents if isinstance(node, kind)]
        return self._by_kind[kind]

    def parent(self, node: ast.AST) -> ast.AST:
        return self._parents[node]

    def around(self, node: ast.AST | None, kind: type[Node]) -> Node | None:
        """Return the nearest node of a kind that holds this one."""
        while node := node and self._parents.get(node):
            if isinstance(node, kind):
                return node
        return None

    def flagged(self, kind: Any) -> Iterator[ast.Name]:
        """Yield the names of which pyflakes has this kind of thing to say."""
        places = {(each.lineno, each.col) for each in self._flakes if type(each) is kind}
        return (name for name in self.all(ast.Name) if (name.lineno, name.col_offset) in places)

    @cached_property
    def _flakes(self) -> list[Any]:
        return list(Checker(self.module, self.file).messages)

    def slip(self, node: ast.AST, text: str, symptom: str = "", path: Evidence = "ran",
             on: Iterable[ast.AST] = (), but: Iterable[ast.AST] = ()) -> Slip:
        """`on` has the code at which the slip does its harm, if that is not the node itself."""
        return Slip(file=self.file, line=min(_lines([node])), text=text, symptom=symptom,
                    path=path, lines=_lines(list(on) or [node]) - _lines(but))


def _lines(nodes: Iterable[Any]) -> frozenset[int]:
    return frozenset(line for node in nodes for line in range(node.lineno, node.end_lineno + 1))


def inside(nodes: Iterable[ast.AST], kind: type[Node]) -> Iterator[Node]:
    """Yield what these nodes hold, outside the functions and classes that they define."""
    return (each for node in nodes for each in _held_by(node) if isinstance(each, kind))


@lru_cache(maxsize=KEPT_NODES)
def _held_by(node: ast.AST) -> list[ast.AST]:
    children = [] if isinstance(node, SCOPES) else ast.iter_child_nodes(node)
    return [node, *(each for child in children for each in _held_by(child))]


@lru_cache(maxsize=KEPT_NODES)
def code(node: ast.AST) -> str:
    return node.id if isinstance(node, ast.Name) else ast.unparse(node)


def parameters(function: ast.FunctionDef) -> list[str]:
    return [each.arg for each in function.args.posonlyargs + function.args.args]


def assignments(nodes: Iterable[ast.AST]) -> Iterator[tuple[ast.expr, ast.expr]]:
    """Yield the target and the value of each plain assignment."""
    for node in inside(nodes, ast.stmt):
        match node:
            case ast.Assign([target], value) | ast.AnnAssign(target, _, ast.expr() as value):
                yield target, value


def stores(nodes: Iterable[ast.AST], name: str) -> list[ast.expr]:
    """Return each place that gives a variable or an attribute a value."""
    return [node for node in inside(nodes, ast.expr)
            if isinstance(getattr(node, "ctx", None), ast.Store) and code(node) == name]


def changes(nodes: Iterable[ast.AST], name: str) -> Iterator[ast.AST]:
    """Yield each place that changes what a list, dict or set holds."""
    for node in inside(nodes, ast.AST):
        match node:
            case ast.Call(ast.Attribute(owner, method)) if method in MUTATORS:
                changed = owner
            case ast.Subscript(owner, _, ast.Store() | ast.Del()) | ast.AugAssign(owner):
                changed = owner
            case _:
                continue
        if code(changed).partition("[")[0] == name:
            yield node


def container_kind(node: ast.AST | None) -> str:
    """Return "list", "dict" or "set" for an expression that makes one."""
    match node:
        case ast.List() | ast.Dict() | ast.Set():
            return type(node).__name__.lower()
        case ast.Call(ast.Name("list" | "dict" | "set" as kind)):
            return kind
        case ast.Call(maker) if code(maker).endswith(("defaultdict", "Counter")):
            return "dict"
    return ""
