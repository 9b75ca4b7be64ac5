"""Mends the faults within single lines that ruff leaves, or makes."""
import re
import textwrap
from collections.abc import Sequence
from typing import NamedTuple

COMMENT = re.compile(r"(\s*#+ ?)(.*)")
TRAILING_COMMENT = re.compile(r"(\s*)(\S.*?)\s\s+(# .*)")


class Fault(NamedTuple):
    line: int
    column: int
    code: str
    text: str


def close_gaps(text: str, faults: Sequence[Fault]) -> str:
    """Turn `x[i : j]` into `x[i:j]`."""
    lines = text.split("\n")
    for fault in sorted(faults, reverse=True):
        if fault.code == "E203":
            before, after = (lines[fault.line - 1][:fault.column],
                             lines[fault.line - 1][fault.column:])
            if before.strip():
                lines[fault.line - 1] = before.rstrip() + re.sub(r"^: (?=[^\s#])", ":", after)
    return "\n".join(lines)


def shorten(line: str, width: int) -> str:
    """Wrap a comment, after moving it above the code that shares its line."""
    if comment := COMMENT.fullmatch(line):
        return _wrap(comment[2], comment[1], width)
    if parts := TRAILING_COMMENT.fullmatch(line):
        indent, code, remark = parts.groups()
        return f"{shorten(indent + remark, width)}\n{indent}{code}"
    return line


def wrap(line: str, width: int) -> str:
    """Wrap a line of a docstring."""
    prose = line.lstrip()
    return _wrap(prose, line.removesuffix(prose), width)


def _wrap(prose: str, prefix: str, width: int) -> str:
    return textwrap.fill(prose, width, initial_indent=prefix, subsequent_indent=prefix,
                         break_long_words=False, break_on_hyphens=False)
