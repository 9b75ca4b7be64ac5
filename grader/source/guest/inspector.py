"""Reads a student's source without running it: syntax, helper modules and style.

This is done in a sandbox because a parser, too, can be made to hang or crash.
"""
import ast
import os
import re
import warnings
from pathlib import Path

from grader import private_names
from grader.sandbox.guest.imports import is_standard
from grader.source.guest.bugs import find_bugs
from grader.source.guest.definitions import extract
from grader.source.guest.forbidden import forbidden_uses
from grader.source.guest.outline import outline
from grader.source.guest.reaches import reaches_in
from grader.source.guest.slips import slips_in
from grader.syntax import UNREADABLE, possible_imports, statements_in
from grader.system import scratch

__all__ = ["examine", "extract", "find_bugs", "forbidden_uses", "outline", "receive",
           "slips_in", "style_faults"]

# Parsed once, before the fork: finding flake8's plugins takes longer than checking a file.
FLAKE8 = private_names.flake8_with(["--isolated", "--disable-noqa"])
OUR_CODES = re.compile(r"[EFWN]\d+")  # Not those of other plugins that happen to be installed.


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


def style_faults(file: str, max_line_length: int) -> list[tuple[int, int, str, str]]:
    """Return the line, column, code and text of everything that flake8 finds."""
    return sorted(fault for fault in FLAKE8(file, max_line_length) if OUR_CODES.fullmatch(fault[2]))
