"""Reads a student's source without running it: its syntax and its helper modules.

This is done in a sandbox because a parser, too, can be made to hang or crash.
"""
import ast
import os
import warnings
from pathlib import Path

from grader.sandbox.guest.imports import is_standard
# Once it is confined, a sandbox cannot read the grader.
from grader.source.guest import bugs, definitions, forbidden, outline, slips  # noqa: F401
from grader.source.guest.reaches import reaches_in
from grader.syntax import UNREADABLE, possible_imports, statements_in
from grader.system import scratch


def receive(files: dict[str, bytes]) -> None:
    """Put one submission's files in the place of the last one's."""
    for name in os.listdir():
        scratch.remove(name)
    for name, content in files.items():
        scratch.write_file(name, content)


def examine(file: str) -> tuple[str, int, list[str], list[str], list[int]]:
    """Return a file's syntax error and its line, or else what it holds.

    That is the files and the libraries that it imports, and the lines that reach for the grader.
    """
    with open(file, "rb") as stream:
        content = stream.read()
    try:
        content.decode()
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            tree = ast.parse(content, file)
            compile(tree, file, "exec")  # Only this finds a return outside a function.
    except UnicodeDecodeError as error:
        return ("This file is not UTF-8 text. In your editor, save it again as UTF-8.",
                content.count(b"\n", 0, error.start) + 1, [], [], [])
    except UNREADABLE as error:
        return (f"{type(error).__name__}: {getattr(error, 'msg', error)}",
                getattr(error, "lineno", 0) or 0, [], [], [])
    helpers = {path for path in possible_imports(tree, file) if os.path.isfile(path)}
    return "", 0, sorted(helpers), _libraries(tree), reaches_in(content)


def _libraries(tree: ast.Module) -> list[str]:
    """Return what is imported that is neither the standard library's nor the submission's."""
    names = []
    for node in statements_in(tree):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            names.append(node.module)
    own = {part.lower().removesuffix(".py")
           for path in Path().rglob("*.py") for part in path.parts}
    return sorted(top for top in {name.partition(".")[0] for name in names}
                  if not is_standard(top) and top.lower() not in own)
