"""Has ruff remove unused imports, except those that matter in ways that it cannot see."""
import ast
import re
from collections.abc import Iterator, Mapping
from pathlib import PurePosixPath
from typing import NamedTuple

from grader.formatting import ruff

Import = ast.Import | ast.ImportFrom
Modules = Mapping[PurePosixPath, ast.Module]
IMPORTED_FOR_EFFECT = {"antigravity", "readline", "rlcompleter", "this"}
LOOKS_UP_NAMES = {"eval", "exec", "globals", "locals", "vars", "doctest", "get_type_hints"}
PLAIN_DECORATORS = {"classmethod", "dataclass", "property", "staticmethod"}


class FileContext(NamedTuple):
    path: PurePosixPath
    others: Modules  # The submission's other files.
    required: set[str]  # The names that the rubrics ask of this file.


def remove_unused_imports(text: str, around: FileContext) -> str:
    if around.path.name in ("__init__.py", "conftest.py"):  # Their imports are for other files.
        return text
    tree = ast.parse(text)
    kept = set(_imports_that_may_matter(tree, around))
    shorter = ruff.remove_imports(text, "F401,F811" if _imports_first(tree) else "F401", kept)
    return shorter if kept <= {source for _, source in _imports(ast.parse(shorter))} else text


def _imports(tree: ast.AST) -> Iterator[tuple[str, str]]:
    """Yield the name that each import binds, and the dotted name of what it imports."""
    for node in ast.walk(tree):
        if isinstance(node, Import):
            package = ""
            if isinstance(node, ast.ImportFrom):
                package = "." * node.level + (f"{node.module}." if node.module else "")
            for alias in node.names:
                yield alias.asname or alias.name.partition(".")[0], package + alias.name


def _imports_first(tree: ast.Module) -> bool:
    """A repeated import does nothing only if no other code can have changed the name between."""
    code = next((place for place, node in enumerate(tree.body)
                 if not isinstance(node, Import) and not _is_constant(node)), len(tree.body))
    return (not any(any(_imports(node)) for node in tree.body[code:])
            and all(name != "*" for name, _ in _imports(tree)))


def _imports_that_may_matter(tree: ast.Module, around: FileContext) -> Iterator[str]:
    wanted = around.required.union(
        *(_names_taken(other, around.path.stem) for other in around.others.values()))
    if _words(tree) & LOOKS_UP_NAMES:
        wanted |= _words_in_strings(tree)
    # An import in a `try` may be there only to find out whether the module is installed.
    wanted.update(name for node in ast.walk(tree) if hasattr(node, "handlers")
                  for name, _ in _imports(node))
    # After `import xml.dom` here, any file that has `xml` can use `xml.dom`.
    dotted = {ast.unparse(node) for module in (tree, *around.others.values())
              for node in ast.walk(module) if isinstance(node, ast.Attribute)}
    for name, source in _imports(tree):
        if (name in wanted or ".".join(source.split(".")[:2]) in dotted
                or _has_effect(source, around.others)):
            yield source


def _names_taken(other: ast.Module, module: str) -> set[str]:
    """Return what another file may reach through a module: by import, dot or mock.patch."""
    strings = _words_in_strings(other)
    paths = [source.split(".") for _, source in _imports(other)]
    paths = [path for path in paths if module.lower() in map(str.lower, path)]
    if not paths and module not in strings:
        return set()
    if any(path[-1] == "*" for path in paths):
        return strings | _words(other)
    return strings.union(*paths, (node.attr for node in ast.walk(other)
                                  if isinstance(node, ast.Attribute)))


def _has_effect(source: str, files: Modules) -> bool:
    """Say whether importing this may do more than define names."""
    path = source.lower().split(".")
    run = {file: tree for file, tree in files.items()
           if (file.parent.name if file.stem == "__init__" else file.stem).lower() in path}
    rest = {file: tree for file, tree in files.items() if file not in run}
    return path[0] in IMPORTED_FOR_EFFECT or any(
        # pytest finds tests and fixtures among a test file's imports.
        any(word.startswith("test") for word in path) or _words(tree) & {"pytest", "unittest"}
        or not all(map(_only_defines, tree.body))
        or any(_has_effect(each, rest) for _, each in _imports(tree)) for tree in run.values())


def _only_defines(node: ast.stmt) -> bool:
    match node:
        case ast.FunctionDef() | ast.ClassDef():
            return {*map(ast.unparse, node.decorator_list)} <= PLAIN_DECORATORS and (
                isinstance(node, ast.FunctionDef) or all(map(_only_defines, node.body)))
        case ast.Assign([ast.Name()]) | ast.AnnAssign(ast.Name()):
            return not any(isinstance(each, ast.Call) for each in ast.walk(node))
        case ast.If(test, _, []):
            return ast.unparse(test) in ("__name__ == '__main__'", "TYPE_CHECKING")
    return isinstance(node, Import | ast.Pass) or _is_constant(node)


def _is_constant(node: ast.stmt) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def _words(tree: ast.AST) -> set[str]:
    return {word for node in ast.walk(tree) for field in ("id", "attr", "name", "module")
            for word in (getattr(node, field, None) or "").split(".")}


def _words_in_strings(tree: ast.AST) -> set[str]:
    return {word for node in ast.walk(tree) if isinstance(node, ast.Constant)
            for word in re.findall(r"\w+", str(node.value))}
