"""Finds where source uses what a rubric forbids: a built-in, a method, a statement or an import."""
import ast
import builtins
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from grader.syntax import UNREADABLE, name_of

COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
SYNTAX: dict[str, tuple[type[ast.AST], ...]] = {
    **{word: (getattr(ast, word.title()),)
       for word in "while try lambda global nonlocal break continue assert raise match".split()},
    "for": (ast.For, ast.AsyncFor), "if": (ast.If, ast.IfExp), "with": (ast.With, ast.AsyncWith),
    "class": (ast.ClassDef,), "del": (ast.Delete,), "yield": (ast.Yield, ast.YieldFrom),
    "import": (ast.Import, ast.ImportFrom), "comprehension": COMPREHENSIONS}
LITERALS = (ast.List, ast.Tuple, ast.Set, ast.Dict, ast.Constant, ast.JoinedStr, *COMPREHENSIONS)
MAKERS = {f"builtins.{name}" for name in "list tuple set dict str sorted super".split()}
IMPORTERS = ("builtins.__import__", "importlib.import_module")


class Use(NamedTuple):
    file: str
    line: int
    rule: str
    is_sure: bool  # If not, it may be a method of the student's own.


def kind_of(rule: str) -> str:
    """Say in words what a rule forbids, or nothing if it cannot be understood."""
    if rule in SYNTAX or re.fullmatch(r"import \w+(\.\w+)*|\w+(\.\w+)+", rule):
        return "a comprehension" if rule == "comprehension" else f"`{rule}`"
    if re.fullmatch(r"\.\w+", rule):
        return f"the method `{rule}`"
    return f"the built-in `{rule}`" if hasattr(builtins, rule) else ""


def forbidden_uses(files: list[str], rules: list[str]) -> list[Use]:
    modules = {}
    for file in files:
        try:
            modules[file] = _Module(ast.parse(Path(file).read_bytes()))
        except UNREADABLE:
            continue  # Another gate tells of it.
    attributes: dict[str, list[tuple[_Module, ast.AST]]] = defaultdict(list)
    for module in modules.values():
        for name, node in module.attributes():
            attributes[name].append((module, node))
    return sorted({Use(file, line, rule, is_sure) for file, module in modules.items()
                   for rule in rules for line, is_sure in module.uses(rule, attributes)})


Attributes = Mapping[str, list[tuple["_Module", ast.AST]]]  # Where the student defines each.


class _Module:
    def __init__(self, tree: ast.Module) -> None:
        self._tree = tree
        self._parents: dict[ast.AST, ast.AST] = {}
        self._scopes: dict[ast.AST, ast.AST] = {tree: tree}  # By node: where its names are found.
        self._nodes: list[ast.AST] = [tree]
        for node in self._nodes:
            for child, scope in self._children(node):
                self._parents[child], self._scopes[child] = node, scope
                self._nodes.append(child)
        self._globals = {(self._scopes[node], name) for node in self._nodes
                         if isinstance(node, ast.Global) for name in node.names}
        self._bindings: dict[tuple[ast.AST, str], list[ast.AST]] = defaultdict(list)
        for node in self._nodes:
            if name := _bound_by(node):
                scope = self._scopes[node]
                while isinstance(self._parents[node], ast.NamedExpr) \
                        and isinstance(scope, COMPREHENSIONS):
                    scope = self._scopes[scope]
                self._bindings[tree if (scope, name) in self._globals else scope, name].append(node)

    def attributes(self) -> Iterator[tuple[str, ast.AST]]:
        for (scope, name), nodes in self._bindings.items():
            if isinstance(scope, ast.ClassDef):
                yield from ((name, node) for node in nodes)
        yield from ((node.attr, node) for node in self._nodes
                    if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store))

    def uses(self, rule: str, attributes: Attributes) -> Iterator[tuple[int, bool]]:
        """Yield each line, and whether it surely breaks the rule."""
        is_own_too = any(not module._sets_data(node, attributes)
                         for module, node in attributes.get(rule[1:], []))
        for node in self._nodes:
            if rule.startswith("."):
                if owner := self._owner_of_method(node, rule[1:]):
                    yield (getattr(node, "end_lineno"),
                           not is_own_too or self._is_built_in(owner, attributes))
            elif self._breaks(node, rule):
                yield getattr(node, "lineno"), True

    def _children(self, node: ast.AST) -> Iterator[tuple[ast.AST, ast.AST]]:
        """Yield each with its scope. Annotations do no work, and are left out."""
        here = self._scopes[node]
        for field, value in ast.iter_fields(node):
            for child in value if isinstance(value, list) else [value]:
                if not isinstance(child, ast.AST) or field in ("annotation", "returns"):
                    continue
                if isinstance(node, COMPREHENSIONS) or field == "body" and isinstance(
                        node, (*FUNCTIONS, ast.ClassDef)):
                    yield child, node
                elif isinstance(child, ast.arg):
                    yield child, self._parents[node]
                elif field == "iter" and node in getattr(here, "generators", [])[:1]:
                    yield child, self._scopes[here]
                else:
                    yield child, here

    def _breaks(self, node: ast.AST, rule: str) -> bool:
        if rule in SYNTAX:
            return isinstance(node, SYNTAX[rule]) and not _is_main_block(node) \
                and getattr(node, "module", "") != "__future__"
        if rule.startswith("import "):
            wanted = rule.removeprefix("import ")
            return f"{self._imported_by(node)}.".lstrip("_").startswith(f"{wanted}.")
        wanted = rule if "." in rule else f"builtins.{rule}"
        return isinstance(node, ast.expr) and wanted in self._meanings(node)

    def _imported_by(self, node: ast.AST) -> str:
        match node, self._parents.get(node):
            case ast.alias(name), ast.ImportFrom(module, _, level):
                return "" if level else f"{module}.{name}"
            case ast.alias(name), _:
                return name
            case ast.Call(function, [ast.Constant(str(name)), *_]), _ if any(
                    each in IMPORTERS for each in self._meanings(function)):
                return name
        return ""

    def _meanings(self, node: ast.AST) -> list[str]:
        """Return the dotted names of what an expression takes from Python or from an import."""
        if found := self._as_attribute(node):
            return [f"{owner}.{found[1]}" for owner in self._meanings(found[0])]
        if isinstance(node, ast.Call) and (module := self._imported_by(node)):
            return [module]
        if not (isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)):
            return []
        if node.id == "__builtins__":
            return ["builtins"]
        if bindings := self._bindings_of(node):
            return [self._imported_by(each) if each.asname or "." not in each.name else node.id
                    for each in bindings if isinstance(each, ast.alias)]
        starred = (self._imported_by(each) for each in self._bindings.get((self._tree, "*"), []))
        return [f"builtins.{node.id}", *(name[:-1] + node.id for name in starred)]

    def _as_attribute(self, node: ast.AST) -> tuple[ast.expr, str] | None:
        match node:
            case ast.Attribute(owner, name, ast.Load()):
                return owner, name
            case ast.Call(ast.Name("getattr"), [owner, ast.Constant(str(name)), *_]):
                return owner, name
            case ast.Subscript(ast.Name("__builtins__") as owner, ast.Constant(str(name))):
                return owner, name
        return None

    def _bindings_of(self, name: ast.Name) -> list[ast.AST]:
        """Return what in the student's code gives a name its value, as Python looks it up."""
        scope, is_in_function = self._scopes[name], False
        while True:
            found = self._bindings.get((scope, name.id), [])
            if isinstance(scope, (*FUNCTIONS, *COMPREHENSIONS)):
                is_in_function |= isinstance(scope, FUNCTIONS)
            elif isinstance(scope, ast.ClassDef) and scope is not self._scopes[name]:
                found = []
            elif not is_in_function:  # Until its own value is set, it is still the built-in.
                found = [each for each in found if self._may_precede(each, name)]
            elif getattr(self._parents[name], "func", None) is name:
                found = [each for each in found if isinstance(each, (*FUNCTIONS, ast.alias))
                         or not any(map(_is_main_block, self._above(each)))]
            if found or scope is self._tree:
                return found
            scope = self._tree if (scope, name.id) in self._globals else self._scopes[scope]

    def _may_precede(self, binding: ast.AST, use: ast.Name) -> bool:
        around = set(self._above(use))
        if isinstance(self._scopes[binding], FUNCTIONS):  # It is declared global there.
            return True
        if any(isinstance(node, (ast.Assign, ast.AnnAssign)) and node in around
               for node in self._above(binding)):
            return False
        return getattr(binding, "lineno") <= use.lineno or any(
            isinstance(node, (ast.For, ast.While)) and node in around
            for node in self._above(binding))

    def _above(self, node: ast.AST) -> Iterator[ast.AST]:
        while node in self._parents:
            node = self._parents[node]
            yield node

    def _owner_of_method(self, node: ast.AST, method: str) -> ast.expr | None:
        """Return whose method of this name a node calls. A module's function is no method."""
        owner, name = self._as_attribute(node) or (None, "")
        if name != method or not owner:
            return None
        meanings = self._meanings(owner)
        if any(each.startswith("builtins.") and hasattr(builtins, each[9:]) for each in meanings):
            return owner  # As in map(list.sort, rows).
        if "os.path" in meanings or isinstance(owner, ast.Name) and any(
                isinstance(self._parents[each], ast.Import) for each in self._bindings_of(owner)):
            return None
        parent = self._parents[node]
        names = {name_of(each) for each in getattr(parent, "targets", [])}
        is_called = getattr(parent, "func", None) is node or names and any(
            isinstance(each, ast.Call) and name_of(each.func) in names for each in self._nodes)
        return owner if is_called else None

    def _is_built_in(self, value: ast.AST | None, attributes: Attributes, depth: int = 3) -> bool:
        """Say whether a value can only be a list, a string or the like."""
        if isinstance(value, ast.Call):
            return any(each in MAKERS for each in self._meanings(value.func)) and (
                name_of(value.func) != "super" or self._extends_only_built_ins(value))
        if value and MAKERS.intersection(self._meanings(value)):
            return True
        if isinstance(value, ast.Name):
            sources = [(self, each) for each in self._bindings_of(value)]
        elif isinstance(value, ast.Attribute):
            sources = attributes.get(value.attr, [])
        else:
            return isinstance(value, LITERALS) and getattr(value, "value", ...) is not None
        return depth > 0 and bool(sources) and all(
            module._sets_data(each, attributes, depth - 1) for module, each in sources)

    def _sets_data(self, target: ast.AST, attributes: Attributes, depth: int = 3) -> bool:
        statement = self._parents[target]
        return isinstance(statement, ast.AugAssign) or (
            isinstance(statement, (ast.Assign, ast.AnnAssign))
            and self._is_built_in(statement.value, attributes, depth))

    def _extends_only_built_ins(self, node: ast.AST) -> bool:
        bases = next((each.bases for each in self._above(node) if isinstance(each, ast.ClassDef)),
                     [])
        return all(MAKERS.intersection(self._meanings(base)) for base in bases)


def _bound_by(node: ast.AST) -> str:
    match node:
        case ast.Name(name, ast.Store()) | ast.arg(name):
            return name
        case ast.alias(name, asname):
            return asname or name.partition(".")[0]
    return getattr(node, "name", None) or getattr(node, "rest", None) or ""


def _is_main_block(node: ast.AST) -> bool:
    return isinstance(node, ast.If) and ast.unparse(node.test) == "__name__ == '__main__'"
