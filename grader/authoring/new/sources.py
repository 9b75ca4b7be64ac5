"""What an instructor's Python files show without being run."""
import ast
import re
import warnings
from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath

Function = ast.FunctionDef | ast.AsyncFunctionDef
TEST_FILE = re.compile(r"(test|hidden|public).*|.*_tests?")


def parse(content: bytes) -> ast.Module:
    """Return the syntax tree, or an empty one for a file that Python cannot read."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return ast.parse(content)
    except (SyntaxError, ValueError):
        return ast.Module([], [])


def top_level(scope: ast.AST) -> Iterator[ast.AST]:
    """Yield what runs on import: all but the bodies of functions, and the main block."""
    for node in ast.iter_child_nodes(scope):
        if not is_main_block(node):
            yield node
            if not isinstance(node, (Function, ast.Lambda)):
                yield from top_level(node)


def is_main_block(node: ast.AST) -> bool:
    return isinstance(node, ast.If) and "__main__" in ast.unparse(node.test)


def is_named_as_checks(file: str) -> bool:
    """These names mean something to us, though pytest would pass over them."""
    return PurePosixPath(file).name.startswith(("hidden", "public"))


def holds_tests(file: str, content: bytes) -> bool:
    """Say whether a file plainly defines a test. Only pytest itself can find them all."""
    path = PurePosixPath(file)
    if path.suffix != ".py" or path.stem == "conftest":
        return False
    tree = parse(content)
    is_named_so = bool(TEST_FILE.fullmatch(path.stem))
    for node in tree.body:
        if _is_test(node):
            return True
        if isinstance(node, ast.ClassDef):
            bases = " ".join(map(ast.unparse, node.bases))
            inherits = any(ast.unparse(base).rpartition(".")[2] not in ("TestCase", "object")
                           for base in node.bases)
            if (node.name.startswith("Test") or "Test" in bases) and (
                    any(map(_is_test, node.body)) or inherits and is_named_so):
                return True
        if isinstance(node, ast.Assign) and ast.unparse(node.value).endswith(".TestCase"):
            return True  # One of hypothesis's state machines.
    return is_named_so and b"setattr(" in content and b"TestCase" in content


def _is_test(node: ast.stmt) -> bool:
    return (isinstance(node, Function) and node.name.startswith("test")
            and not any("fixture" in ast.unparse(each) for each in node.decorator_list))


def imports_in(nodes: Iterable[ast.AST], file: str = "") -> set[str]:
    """Return dotted names. `from a import b` gives both a and a.b, as b may be a module."""
    names = set()
    for node in nodes:
        if isinstance(node, ast.Import):
            names |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            module = source_of(node, file)
            names |= {module, *(f"{module}.{alias.name}" for alias in node.names)}
    return {".".join(name.split(".")[:end + 1]) for name in names
            for end in range(name.count(".") + 1)} - {""}


def source_of(node: ast.ImportFrom, file: str) -> str:
    package = file.split("/")[:-node.level] if node.level else []
    return ".".join([*package, node.module] if node.module else package)


def strings_in(tree: ast.Module) -> set[str]:
    return {node.value for node in ast.walk(tree)
            if isinstance(node, ast.Constant) and isinstance(node.value, str)}


def is_data_module(tree: ast.Module) -> bool:
    """Say whether a module only names values."""
    return (any(isinstance(node, (ast.Assign, ast.AnnAssign)) for node in tree.body)
            and not any(isinstance(node, (Function, ast.ClassDef, ast.Lambda))
                        for node in ast.walk(tree))
            and not works_at_import(tree))


def works_at_import(tree: ast.Module) -> bool:
    """Say whether a module is a program with no main block."""
    for node in top_level(tree):
        if isinstance(node, (ast.Name, ast.Attribute)) and ast.unparse(node) in (
                "input", "print", "sys.stdin", "sys.argv", "sys.exit"):
            return True
    return any(isinstance(node, ast.Expr) and isinstance(node.value, ast.Call)
               and isinstance(node.value.func, ast.Name) for node in tree.body)
