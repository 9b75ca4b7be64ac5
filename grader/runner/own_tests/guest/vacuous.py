"""Tells an assertion that can fail from one whose outcome is fixed by how it is written."""
import ast
from collections import Counter
from functools import cached_property

from grader.syntax import name_of

PURE = {"len", "str", "repr", "int", "float", "bool", "list", "tuple", "set", "dict", "sorted",
        "sum", "min", "max", "abs", "range", "all", "any", "type", "isinstance", "approx"}
TYPES = {"str", "int", "float", "bool", "list", "tuple", "set", "dict", "object"}
MUTABLE = (ast.List, ast.Dict, ast.Set, ast.Call)
MAX_ALIASES = 5


class Scope:
    """The names of a file, or of one outermost function with all that is nested in it."""

    def __init__(self, node: ast.AST, outer: "Scope | None" = None) -> None:
        self._node, self._outer = node, outer

    @cached_property
    def _names(self) -> tuple[Counter[str], Counter[str], dict[str, ast.AST]]:
        """Return how often each name is bound, how often it is read, and what binds it."""
        bound: Counter[str] = Counter()
        read: Counter[str] = Counter()
        values: dict[str, ast.AST] = {}
        for node in ast.walk(self._node):
            if isinstance(node, ast.Name):
                (read if isinstance(node.ctx, ast.Load) else bound)[node.id] += 1
            elif isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Name):
                values[node.targets[0].id] = node.value
            elif isinstance(node, ast.arg):
                bound[node.arg] += 1
            elif isinstance(node, ast.Global):
                bound.update(2 * node.names)
            elif isinstance(node, ast.alias):
                bound[node.asname or node.name] += 1
                values[node.asname or node.name] = node
        return bound, read, values

    def resolve(self, node: ast.AST, depth: int = 0) -> ast.AST:
        """Return what a name stands for, if it is bound once, to something that cannot change."""
        if not isinstance(node, ast.Name) or depth > MAX_ALIASES:
            return node
        bound, read, values = self._names
        if not bound[node.id]:
            return self._outer.resolve(node, depth) if self._outer else node
        value = values.get(node.id)
        if bound[node.id] > 1 or value is None:
            return node
        if isinstance(value, ast.alias):
            return value
        if isinstance(value, ast.Name):
            return self.resolve(value, depth + 1) if bound[value.id] == 1 else node
        may_change = read[node.id] > 1 and any(isinstance(each, MUTABLE)
                                               for each in ast.walk(value))
        return value if not may_change and self.is_constant(value, depth + 1) else node

    def is_constant(self, node: ast.AST, depth: int = 0) -> bool:
        match node:
            case ast.Name(name):
                return name in TYPES and not self._names[0][name] or not isinstance(
                    self.resolve(node, depth), (ast.Name, ast.alias))
            case ast.Call(function, args, keywords):
                return _is_pure(function) and all(self.is_constant(each, depth)
                                                  for each in (*args, *keywords))
            case ast.Lambda() | ast.Yield() | ast.Await():
                return False
        return all(self.is_constant(child, depth) for child in ast.iter_child_nodes(node))

    def is_fixed(self, test: ast.AST) -> bool:
        """Say whether a condition comes out the same whatever the student's code does."""
        match test:
            case ast.UnaryOp(ast.Not(), operand):
                return self.is_fixed(operand)
            case ast.BoolOp(ast.Or(), values) if self._has_sure_option(values):
                return True
            case ast.BoolOp(_, values):
                return all(map(self.is_fixed, values))
            case ast.Compare(left, [operator], [right]) if self._is_sure(left, operator, right):
                return True
            case (ast.Tuple([_, *_]) | ast.List([_, *_]) | ast.Lambda() | ast.GeneratorExp()
                  | ast.Call(ast.Name("isinstance"), [_, ast.Name("object")])):
                return not any(isinstance(each, ast.Starred) for each in ast.walk(test))
            case ast.Name() if isinstance(self.resolve(test), ast.alias):
                return True
        return self.is_constant(test)

    def are_same(self, left: ast.AST, right: ast.AST) -> bool:
        """Say whether two expressions are one value. Two calls of the student's code are not."""
        return type(left) is type(right) and all(
            _is_pure(each.func) for each in ast.walk(left) if isinstance(each, ast.Call)
        ) and ast.dump(self.resolve(left)) == ast.dump(self.resolve(right))

    def _has_sure_option(self, options: list[ast.expr]) -> bool:
        written = set(map(ast.unparse, options))
        return any(self.is_fixed(option) and not is_false(self.resolve(option))
                   or _opposite(option) in written for option in options)

    def _is_sure(self, left: ast.expr, operator: ast.cmpop, right: ast.expr) -> bool:
        match left, operator, right:
            case ((ast.Call(ast.Name("len")), ast.GtE(), ast.Constant(0))
                  | (ast.Constant(0), ast.LtE(), ast.Call(ast.Name("len")))):
                return True
            case ast.Name(), ast.IsNot(), ast.Constant(None):
                return isinstance(self.resolve(left), ast.alias)
        return self.are_same(left, right)


def _is_pure(function: ast.expr) -> bool:
    """Say whether a function's result depends on nothing but its arguments."""
    if isinstance(function, ast.Attribute):
        return function.attr == "approx" or isinstance(function.value, ast.Constant)
    return name_of(function) in PURE


def is_false(node: ast.AST) -> bool:
    return isinstance(node, ast.Constant) and not node.value


def _opposite(test: ast.expr) -> str:
    match test:
        case ast.Compare(left, [ast.Eq()], right):
            return ast.unparse(ast.Compare(left, [ast.NotEq()], right))
        case ast.Compare(left, [ast.Is()], right):
            return ast.unparse(ast.Compare(left, [ast.IsNot()], right))
        case ast.Compare(left, [ast.In()], right):
            return ast.unparse(ast.Compare(left, [ast.NotIn()], right))
    return ast.unparse(ast.UnaryOp(ast.Not(), test))
