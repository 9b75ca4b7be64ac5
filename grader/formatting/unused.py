"""Removes the imports that flake8 calls unused, where nothing else can depend on them."""
import ast
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from grader.sandbox.guest.imports import is_standard
from grader.source.style_hints import StyleFault

Import = ast.Import | ast.ImportFrom
IMPORTED_FOR_EFFECT = {"__future__", "antigravity", "readline", "rlcompleter", "this"}
LOOKS_UP_NAMES = {"eval", "exec", "globals", "locals", "vars", "doctest", "get_type_hints"}
HARMLESS_CALLS = {"compile", "dict", "frozenset", "getLogger", "list", "maketrans", "namedtuple",
                  "range", "set", "tuple", "TypeVar"}


class FileContext(NamedTuple):
    path: PurePosixPath
    others: Mapping[PurePosixPath, ast.Module]  # The submission's other files.
    required: set[str]  # The names that the rubrics ask of this file.


def remove_unused_imports(text: str, faults: Sequence[StyleFault], around: FileContext) -> str:
    if around.path.name in ("__init__.py", "conftest.py"):  # Their imports are for other files.
        return text
    tree, lines = ast.parse(text), text.encode().split(b"\n")
    found = sorted(_imports(tree), key=lambda each: (each[0].lineno, each[0].col_offset))
    for node, block in reversed(found):
        kept = [alias for alias in node.names if not (
            _is_repeated(node, alias, tree, block)
            or _is_reported(node, alias, faults) and _is_idle(node, alias, tree, around))]
        if kept == node.names:
            continue
        assert node.end_lineno
        node.names = kept
        before, after = (lines[node.lineno - 1][:node.col_offset],
                         lines[node.end_lineno - 1][node.end_col_offset:])
        new = [before + (ast.unparse(node).encode() if kept else b"pass") + after]
        is_alone = not before.strip() and not after.strip().startswith(b";")
        if not kept and is_alone and (block is tree.body or len(block) > 1):
            new = []
            block.remove(node)
        lines[node.lineno - 1:node.end_lineno] = new
    return b"\n".join(lines).decode()


def _imports(node: ast.AST) -> Iterator[tuple[Import, list[ast.stmt]]]:
    """Yield each import with its block, but none in a `try`, which may only test for a module."""
    for field in ("body", "orelse"):
        block = getattr(node, field, [])
        for statement in block:
            if isinstance(statement, Import):
                yield statement, block
            elif not hasattr(statement, "handlers"):
                yield from _imports(statement)


def _bound(alias: ast.alias) -> str:
    return alias.asname or alias.name.partition(".")[0]


def _source(node: Import, alias: ast.alias) -> str:
    if isinstance(node, ast.Import):
        return alias.name
    return "." * node.level + ".".join(filter(None, [node.module, alias.name]))


def _is_reported(node: Import, alias: ast.alias, faults: Sequence[StyleFault]) -> bool:
    named = _source(node, alias) + (f" as {alias.asname}" if alias.asname else "")
    return any(fault.code == "F401" and fault.line == node.lineno
               and fault.text.startswith(f"'{named}'") for fault in faults)


def _is_repeated(node: Import, alias: ast.alias, tree: ast.Module, block: list[ast.stmt]) -> bool:
    """Say whether the same import stands above, with only other names' imports in between."""
    if block is not tree.body:
        return False
    for earlier in reversed(block[:block.index(node)]):
        if not isinstance(earlier, Import):
            return False
        for other in reversed(earlier.names):
            if other.name == "*" or _bound(other) == _bound(alias):
                return (type(earlier) is type(node) and other.asname == alias.asname
                        and _source(earlier, other) == _source(node, alias))
    return False


def _is_idle(node: Import, alias: ast.alias, tree: ast.Module, around: FileContext) -> bool:
    """Say whether both the name and the act of importing can be done without."""
    name, path = _bound(alias), _source(node, alias).strip(".").split(".")
    if name == "*" or name in around.required or path[0] in IMPORTED_FOR_EFFECT:
        return False
    if _words(tree) & LOOKS_UP_NAMES and name in _words(tree, in_strings=True):
        return False
    if any(_may_take(other, around.path.stem, name) for other in around.others.values()):
        return False
    # After `import xml.dom` here, any file that has `xml` can use `xml.dom`.
    if any(isinstance(each, ast.Attribute) and each.attr in path[1:]
           and ast.unparse(each.value) == path[0]
           for module in (tree, *around.others.values()) for each in ast.walk(module)):
        return False
    return is_standard(path[0]) or not _has_effect(path, around.others, set())


def _words(tree: ast.AST, in_strings: bool = False) -> set[str]:
    if in_strings:
        return {word for node in ast.walk(tree) if isinstance(node, ast.Constant)
                for word in re.findall(r"\w+", str(node.value))}
    return {word for node in ast.walk(tree) for field in ("id", "attr", "name", "module")
            for word in (getattr(node, field, None) or "").split(".")}


def _may_take(other: ast.Module, module: str, name: str) -> bool:
    """Say whether another file may reach a name through a module: by import, dot or mock.patch."""
    names_of_module = {module.lower()}
    for node in ast.walk(other):
        if isinstance(node, ast.alias) and node.asname and node.name.lower().endswith(module):
            names_of_module.add(node.asname.lower())
    strings = {node.value for node in ast.walk(other)
               if isinstance(node, ast.Constant) and isinstance(node.value, str)}
    if any(f"{module}.{name}" in string for string in strings):
        return True
    if module in strings and name in _words(other):  # As after import_module().
        return True
    for node in ast.walk(other):
        match node:
            case ast.ImportFrom(source, aliases) if (source or "").lower().endswith(module.lower()):
                taken = {alias.name for alias in aliases}
                if name in taken or "*" in taken and name in _words(other):
                    return True
            case (ast.Attribute(owner, attribute)
                  | ast.Call(_, [owner, ast.Constant(str(attribute)), *_])) if attribute == name:
                if ast.unparse(owner).lower().rpartition(".")[2] in names_of_module:
                    return True
    return False


def _has_effect(path: list[str], files: Mapping[PurePosixPath, ast.Module],
                seen: set[PurePosixPath]) -> bool:
    """Say whether importing this runs a file of the student's that does more than define names."""
    stems = {part.lower() for part in path}
    for file, tree in files.items():
        stem = file.parent.name if file.stem == "__init__" else file.stem
        if stem.lower() not in stems or file in seen:
            continue
        seen.add(file)
        # pytest finds tests and fixtures among a test file's imports.
        if _words(tree) & {"pytest", "unittest"} or any(
                word.lower().startswith("test") for word in (stem, *path)):
            return True
        if not all(_only_defines(statement, files, seen) for statement in tree.body):
            return True
    return False


def _only_defines(node: ast.stmt, files: Mapping[PurePosixPath, ast.Module],
                  seen: set[PurePosixPath]) -> bool:
    match node:
        case ast.Import() | ast.ImportFrom():
            return not any(_has_effect(_source(node, alias).split("."), files, seen)
                           for alias in node.names)
        case ast.FunctionDef() | ast.ClassDef():
            usual = "abstract|cache|classmethod|dataclass|property|setter|staticmethod|ordering"
            return all(re.search(usual, ast.unparse(each)) for each in node.decorator_list) and (
                isinstance(node, ast.FunctionDef)
                or all(_only_defines(each, files, seen) for each in node.body))
        case ast.Assign([ast.Name()]) | ast.AnnAssign(ast.Name()):
            return all(ast.unparse(each.func).rpartition(".")[2] in HARMLESS_CALLS
                       for each in ast.walk(node) if isinstance(each, ast.Call))
        case ast.If(test, _, []):
            return ast.unparse(test) in ("__name__ == '__main__'", "TYPE_CHECKING")
        case ast.Expr(ast.Constant()) | ast.Pass():
            return True
    return False
