"""The comments with which nbgrader and Otter mark a solution, in a notebook or a Python file."""
import ast
import re
from collections.abc import Iterable, Iterator
from importlib.util import decode_source

from grader.authoring.new.sources import Function, parse
from grader.errors import UsageError

SOLUTION_LINE = re.compile(
    r"""(\s*)((?:[\w.]+(?=[^\w.])(?:\[.*\])*(?:,\s*)?)+\s*=(?!=))?.*# ?SOLUTION""")
DROPPED = re.compile(r"# (SOLUTION NO PROMPT|BEGIN PROMPT|END PROMPT|SEED)\s*$")
BOUNDARY = re.compile(r"(?i)#+[ \t]*(begin|end)[ \t]+(solution|hidden tests)\b")
# A comment that only says SOLUTION is a heading, and must not give the rest of its file away.
MARKED = re.compile(rb"(?m)#[ \t]*(BEGIN|END) SOLUTION|^[ \t]*[^#\s].*# ?SOLUTION( NO PROMPT)?\s*$")


def without_regions(lines: Iterable[str], begin: str, end: str,
                    stub: Iterable[str] = ()) -> list[str]:
    """Put the stub, at the marker's indentation, in place of each marked region."""
    kept, is_inside = [], False
    for line in lines:
        if begin in line or end in line:
            if is_inside == (begin in line):
                raise UsageError(f"{begin} and {end} do not come in pairs")
            is_inside = not is_inside
            margin = line[:len(line) - len(line.lstrip())]
            kept += [margin + each for each in stub if is_inside]
        elif not is_inside:
            kept.append(line)
    if is_inside:
        raise UsageError(f"{begin} has no {end}")
    return kept


def without_solutions(lines: Iterable[str], stubs: Iterable[str] = ()) -> Iterator[str]:
    """Follow Otter's rules. `stubs` has, line by line, what stands in for a region begun there."""
    marked, stand_ins = [], iter(stubs)
    for line in lines:
        stub = next(stand_ins, "...")
        if found := re.match(r"(\s*).*# BEGIN SOLUTION(?! NO PROMPT)", line):
            marked.append(found[1] + stub)
        marked += [] if DROPPED.search(line) else [line]
    for line in without_regions(marked, "# BEGIN SOLUTION", "# END SOLUTION"):
        if "SOLUTION" in line and (found := SOLUTION_LINE.match(line)):
            line = f"{found[1]}{found[2]} ..." if found[2] else f"{found[1]}..."
        yield line


def stub_by_markers(file: str, source: bytes) -> bytes | None:
    """Return a Python file without what its markers enclose, if it has any."""
    if not MARKED.search(source):
        return None
    text = BOUNDARY.sub(lambda found: f"# {found[1]} {found[2]}".upper(), decode_source(source))
    lines = re.sub(r"(?m)\A((?:#.*\n)?#.*coding[:=][ \t]*)[\w.-]+", r"\1utf-8", text).split("\n")
    stubs = _stubs(parse(source), lines)
    try:
        kept = without_regions(without_solutions(lines, stubs), "# BEGIN HIDDEN TESTS",
                               "# END HIDDEN TESTS")
    except UsageError as error:
        raise UsageError(f"In {file}, {error}.") from None
    return "\n".join(kept).encode()


def _stubs(tree: ast.Module, lines: list[str]) -> Iterator[str]:
    """Outside a function a stub must not raise, or the file could not be imported."""
    functions = [node for node in ast.walk(tree) if isinstance(node, Function)]
    for number, line in enumerate(lines, 1):
        margin = len(line) - len(line.lstrip())
        names = [node.name for node in functions if node.col_offset < margin
                 and node.lineno < number <= (node.end_lineno or 0)]
        yield f"raise NotImplementedError({names[0]!r})" if names else "...  # YOUR CODE HERE"
