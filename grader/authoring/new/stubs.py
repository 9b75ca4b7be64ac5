"""Derives a stub from a module of the solution: what it offers, and nothing of how."""
import ast
from collections.abc import Iterator

from grader.authoring.new.sources import Function, is_main_block, parse, source_of

Import = ast.Import | ast.ImportFrom
TYPE_MAKERS = {"TypeVar", "ParamSpec", "TypeVarTuple", "NewType", "namedtuple", "NamedTuple",
               "TypedDict", "Enum", "IntEnum", "StrEnum", "Flag", "IntFlag"}
# Python calls these while it makes a class, so a stub of one would stop the import.
CLASS_HOOKS = {"__init_subclass__", "__set_name__", "__class_getitem__"}
READ_BY_PYTHON = {"__slots__", "__match_args__"}  # None will not do for these.
LAZY_ANNOTATIONS = "from __future__ import annotations"
ENUM_HOOKS = {"__new__", "__init__", "_generate_next_value_"}


class Stub:
    """`tested` are the names that the tests use, and `own` the solution's top-level modules."""

    def __init__(self, file: str, source: bytes, tested: set[str], own: set[str]) -> None:
        self._file, self._tested, self._own = file, tested, own
        self._tree = parse(source)
        self._statements = list(_flattened(self._tree.body))
        self._bound = {name: node for node in reversed(self._statements) for name in _binds(node)}
        self._wanted = {name for name, node in self._bound.items() if self._is_offered(name, node)}

    def tree(self) -> ast.Module:
        """Return the stub, with all that its signatures refer to."""
        while True:
            body = [stub for node in self._statements for stub in self._top_level(node)]
            used = {name for node in body for name in _names_in(node)} & self._bound.keys()
            if used <= self._wanted:
                future = ast.parse(LAZY_ANNOTATIONS).body if _annotates_with_none(body) else []
                return ast.fix_missing_locations(
                    ast.Module(_docstring(self._tree) + future + body, []))
            self._wanted |= used

    def _is_offered(self, name: str, node: ast.stmt) -> bool:
        if isinstance(node, Import):
            is_exported = self._file.endswith("__init__.py") and _is_public(name)
            return self._is_own(node) and (name in self._tested or is_exported)
        is_definition = isinstance(node, (Function, ast.ClassDef)) and not self._is_enum(node)
        return name in self._tested and name != "__all__" or is_definition and _is_public(name)

    def _top_level(self, node: ast.stmt) -> Iterator[ast.stmt]:
        if isinstance(node, Import):
            yield from self._import(node)
        elif is_main_block(node) and isinstance(node, ast.If):
            calls = [ast.unparse(each) for each in node.body]
            is_kept = "main" in self._wanted and calls in (["main()"], ["sys.exit(main())"])
            yield ast.If(node.test, node.body if is_kept else [_raise(self._file)], [])
        elif isinstance(node, ast.If):  # Imports for a type checker alone.
            if body := [stub for each in node.body if isinstance(each, Import)
                        for stub in self._import(each)]:
                yield ast.If(node.test, body, [])
        elif names := [name for name in _binds(node) if name in self._wanted]:
            if isinstance(node, Function):
                yield self._function(node, node.name, set())
            elif isinstance(node, ast.ClassDef):
                yield self._class(node)
            elif self._bound[names[0]] is node:
                yield from [node] if self._is_harmless(node) else map(_placeholder, names)

    def _import(self, node: Import) -> Iterator[ast.stmt]:
        is_future = getattr(node, "module", None) == "__future__"
        names = [alias for alias in node.names
                 if is_future or alias.name == "*" or _alias_name(alias) in self._wanted]
        if names:
            yield ast.Import(names) if isinstance(node, ast.Import) \
                else ast.ImportFrom(node.module, names, node.level)

    def _function(self, node: Function, name: str, in_class: set[str]) -> Function:
        node.body = [*_docstring(node), _raise(name)]
        node.decorator_list = [each for each in node.decorator_list
                               if self._can_decorate(each, in_class)]
        node.args.defaults = [self._default(each, in_class) for each in node.args.defaults]
        node.args.kw_defaults = [each and self._default(each, in_class)
                                 for each in node.args.kw_defaults]
        return node

    def _class(self, node: ast.ClassDef) -> ast.ClassDef:
        node.decorator_list = [each for each in node.decorator_list
                               if self._can_decorate(each, set())]
        node.bases = list(filter(self._can_inherit, node.bases))
        node.keywords = [each for each in node.keywords if self._is_outside(each.value)]
        node.body = [*_docstring(node), *self._members(node)] or [ast.Pass()]
        return node

    def _members(self, owner: ast.ClassDef) -> Iterator[ast.stmt]:
        is_enum = self._is_enum(owner)
        is_metaclass = any(ast.unparse(base).endswith(("type", "Meta")) for base in owner.bases)
        in_class = {name for node in owner.body for name in _binds(node)}
        for place, node in enumerate(owner.body):
            names = [name for name in _binds(node) if name in self._tested or _is_public(name)]
            if isinstance(node, Function):
                is_hook = node.name in CLASS_HOOKS or is_enum and node.name in ENUM_HOOKS
                if (names or node.name.endswith("__")) and not is_hook and not is_metaclass:
                    yield self._function(node, f"{owner.name}.{node.name}", in_class)
            elif READ_BY_PYTHON.intersection(_binds(node)):
                yield from [node] if self._is_outside(getattr(node, "value")) else []
            elif not names:
                continue
            elif isinstance(node, ast.ClassDef):
                yield self._class(node)
            elif is_enum and isinstance(node, ast.Assign):
                if not self._is_outside(node.value) or any(
                        isinstance(each, ast.Lambda) for each in ast.walk(node.value)):
                    is_text = any(base.endswith("StrEnum") for base in self._ancestry(owner))
                    node.value = ast.Constant(names[0] if is_text else 1 << place)
                yield node
            elif isinstance(node, ast.AnnAssign) and (not node.value or (
                    "ClassVar" not in ast.unparse(node.annotation) and self._is_record(owner))):
                node.value = node.value and self._default(node.value, in_class)
                yield node
            else:
                yield from (_placeholder(name) for name in names if name in self._tested)

    def _default(self, value: ast.expr, in_class: set[str]) -> ast.expr:
        """Return a default as it is, or None where it needs a part of the solution."""
        if isinstance(value, ast.Attribute) and self._is_enum(self._node_of(value.value)):
            return value
        if isinstance(value, ast.Name) and value.id not in in_class and _is_public(value.id):
            return value  # What it names becomes a stub or a placeholder in its turn.
        if all(name not in in_class and (self._is_outside(ast.Name(name))
                                         or self._is_harmless(self._bound[name]))
               for name in _names_in(value)):
            return value
        return ast.Constant(None)

    def _can_decorate(self, decorator: ast.expr, in_class: set[str]) -> bool:
        """A decorator of the solution's own would be a stub, and stop the import."""
        if isinstance(decorator, ast.Attribute) and ast.unparse(decorator.value) in in_class:
            return True  # Such as @balance.setter.
        return in_class.isdisjoint(_names_in(decorator) - {"property"}) and all(
            self._is_outside(ast.Name(name)) or self._is_harmless(self._bound[name])
            for name in _names_in(decorator))

    def _can_inherit(self, base: ast.expr) -> bool:
        """A base that the solution works out would be a placeholder, and stop the import."""
        if isinstance(base, ast.Call):
            return self._is_outside(base)
        return all(isinstance(node, (ast.ClassDef, Import)) or self._is_harmless(node)
                   for name in _names_in(base) if (node := self._bound.get(name)))

    def _is_harmless(self, node: ast.stmt) -> bool:
        """Say whether an assignment names a type, or a plain value that no test asks for."""
        if type(node).__name__ == "TypeAlias":
            return True
        if not isinstance(node, (ast.Assign, ast.AnnAssign)) or not (value := node.value):
            return False
        if isinstance(value, ast.Call):
            return ast.unparse(value.func).rpartition(".")[2] in TYPE_MAKERS
        if isinstance(value, ast.Constant):
            return self._tested.isdisjoint(_binds(node))
        return all(isinstance(each, (ast.Name, ast.Attribute, ast.Subscript, ast.Tuple, ast.BitOr,
                                     ast.BinOp, ast.Load, ast.List))
                   or isinstance(each, ast.Constant) and each.value in (None, ...)
                   for each in ast.walk(value)) and all(
            name.istitle() or not name.isupper() and name[0].isupper() for name in _binds(node))

    def _is_outside(self, value: ast.expr) -> bool:
        """Say whether an expression uses only Python and its libraries."""
        nodes = (self._bound.get(name) for name in _names_in(value))
        return all(node is None or isinstance(node, Import) and not self._is_own(node)
                   for node in nodes)

    def _is_own(self, node: Import) -> bool:
        module = source_of(node, self._file) if isinstance(node, ast.ImportFrom) \
            else node.names[0].name
        return module.partition(".")[0] in self._own

    def _node_of(self, value: ast.expr) -> ast.stmt | None:
        return self._bound.get(value.id) if isinstance(value, ast.Name) else None

    def _ancestry(self, node: ast.ClassDef) -> Iterator[str]:
        for base in node.bases:
            parent = self._node_of(base)
            if isinstance(parent, ast.ClassDef) and parent.lineno < node.lineno:
                yield from self._ancestry(parent)
            else:
                yield ast.unparse(base)

    def _is_enum(self, node: ast.stmt | None) -> bool:
        return isinstance(node, ast.ClassDef) and any(
            base.endswith(("Enum", "Flag")) for base in self._ancestry(node))

    def _is_record(self, node: ast.ClassDef) -> bool:
        """Say whether a class's annotated names are the parameters of its constructor."""
        return bool(node.decorator_list) or any(
            base.endswith(("NamedTuple", "BaseModel", "Struct")) for base in self._ancestry(node))


def _annotates_with_none(body: list[ast.stmt]) -> bool:
    """Say whether an annotation names a placeholder, as `Table[int]` might."""
    placeholders = {name for node in body if isinstance(node, ast.Assign)
                    and ast.unparse(node.value) == "None" for name in _binds(node)}
    return LAZY_ANNOTATIONS not in map(ast.unparse, body) and any(
        placeholders & _names_in(hint) for statement in body for node in ast.walk(statement)
        for field in ("annotation", "returns") if (hint := getattr(node, field, None)))


def _flattened(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    """Yield a module's statements, taking the first branch of each `if` and `try`."""
    for node in body:
        is_special = isinstance(node, ast.If) and (
            is_main_block(node) or "TYPE_CHECKING" in ast.unparse(node.test))
        if isinstance(node, (ast.If, ast.Try, ast.With)) and not is_special:
            yield from _flattened(node.body)
        else:
            yield node


def _binds(node: ast.stmt) -> list[str]:
    if isinstance(node, (Function, ast.ClassDef)):
        return [node.name]
    if isinstance(node, Import):
        return list(map(_alias_name, node.names))
    if isinstance(node, ast.If):
        return [name for each in node.body if isinstance(each, Import) and not is_main_block(node)
                for name in _binds(each)]
    if isinstance(node, (ast.Assign, ast.AnnAssign)) or type(node).__name__ == "TypeAlias":
        targets = getattr(node, "targets", None) or [getattr(node, "target", None)
                                                     or getattr(node, "name")]
        return [each.id for target in targets for each in ast.walk(target)
                if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Store)]
    return []


def _alias_name(alias: ast.alias) -> str:
    return alias.asname or alias.name.partition(".")[0]


def _names_in(node: ast.AST) -> set[str]:
    return {each.id for each in ast.walk(node) if isinstance(each, ast.Name)
            and not isinstance(getattr(each, "ctx", None), ast.Store)}


def _is_public(name: str) -> bool:
    return not name.startswith("_")


def _docstring(node: ast.Module | ast.ClassDef | Function) -> list[ast.stmt]:
    return node.body[:1] if ast.get_docstring(node) else []


def _raise(name: str) -> ast.stmt:
    return ast.parse(f"raise NotImplementedError({name!r})").body[0]


def _placeholder(name: str) -> ast.stmt:
    return ast.parse(f"{name} = None").body[0]
