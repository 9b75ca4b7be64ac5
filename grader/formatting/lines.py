"""Mends the faults within single lines that ruff leaves, or makes."""
import re
import textwrap
from collections.abc import Sequence

from grader.source.style_hints import StyleFault

COMMENT = re.compile(r"(\s*#+ ?)(.*)")
TRAILING_COMMENT = re.compile(r"(\s*)(\S.*?)\s\s+(# .*)")
STRING = re.compile(r"""([fF]?)(["'])((?:\\.|(?!\2)[^\\])*)\2""")


def close_gaps(text: str, faults: Sequence[StyleFault]) -> str:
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


def split_string(line: str, width: int) -> str:
    """Write a line's longest string in pieces, one below another, which Python joins again."""
    string = max(STRING.finditer(line), key=lambda found: len(found[0]), default=None)
    if not string:
        return line
    prefix, quote, body = string.groups()
    head, tail = line[:string.start()], line[string.end():]
    indent = line.removesuffix(line.lstrip())
    pieces = [prefix + quote + piece + quote for piece in textwrap.wrap(
        body, max(20, width - len(indent) - 8), expand_tabs=False, replace_whitespace=False,
        drop_whitespace=False, break_long_words=False, break_on_hyphens=False)]
    if len(pieces) < 2:
        return line
    if head == indent and tail in ("", ","):  # It already stands alone between brackets.
        return "\n".join(indent + piece for piece in pieces) + tail
    return "\n".join([f"{head}(", *(f"{indent}    {piece}" for piece in pieces),
                      f"{indent}){tail}"])


def wrap(line: str, width: int) -> str:
    """Wrap a line of a docstring."""
    prose = line.lstrip()
    return _wrap(prose, line.removesuffix(prose), width)


def _wrap(prose: str, prefix: str, width: int) -> str:
    return textwrap.fill(prose, width, initial_indent=prefix, subsequent_indent=prefix,
                         break_long_words=False, break_on_hyphens=False)
