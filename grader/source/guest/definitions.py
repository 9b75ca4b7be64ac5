"""Makes a module of the definitions that a notebook's graded functions need.

Nothing else in the notebook is kept, so experiments, magics and cells that read the student's own
data can neither run nor cost points. No code runs here, but a parser can be made to crash.
"""
import ast
import builtins
import copy
import re
import symtable
import textwrap
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from grader.syntax import UNREADABLE

MAGIC = re.compile(r"\s*(?:[%!?]|[\w, ]+=\s*[%!]|[\w.]+\?+\s*$)")
NOT_PYTHON = re.compile(r"\s*%%(?!time|capture|prun|writefile.*\.py\b)")  # These hold Python.
DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
DEFINES = re.compile(r"^\s*(?:def|class)\s+(\w+)", re.MULTILINE)
# Every notebook has `display`. An annotation or a default may name what only the student has.
PRELUDE = """from __future__ import annotations
display = print
def _or_none(default):
    try:
        return default()
    except Exception:
        return None
"""
Line = tuple[str, int, int]  # The text, the number of its cell, and its number in that cell.


class Statement(NamedTuple):
    lines: list[Line]
    sets: set[str]  # Global names.
    reads: set[str]
    kind: str  # "definition", "future", "import", "other", or "broken" for a cell with bad syntax.

    @property
    def cell(self) -> int:
        return self.lines[0][1]


def extract(cells: list[str], wanted: list[str]) -> tuple[list[Line], list[tuple[str, int]]]:
    """Return the lines of a module that defines the wanted names as the notebook does.

    With none wanted, it holds all the code. With the lines comes each name that an experiment
    further down sets anew, and that cell's number.
    """
    statements = [statement for number, cell in enumerate(cells, 1) if not NOT_PYTHON.match(cell)
                  for statement in _statements(cell, number)]
    kept = _needed(statements, wanted) if wanted else _whole(statements)
    if experiments := _experiments(kept) if wanted else []:
        kept = _needed([each for each in statements if each not in experiments], wanted)
    if broken := [statement for statement in kept if statement.kind == "broken"]:
        return broken[0].lines, []
    lines = [line for each in statements if each.kind == "future" for line in each.lines]
    lines += [(text, 0, 0) for text in PRELUDE.splitlines()]
    lines += [line for statement in kept for line in statement.lines]
    return lines, [(min(each.sets), each.cell) for each in experiments]


def _whole(statements: list[Statement]) -> list[Statement]:
    """A cell with bad syntax matters only if no other defines what it does."""
    defined = {name for each in statements if each.kind != "broken" for name in each.sets}
    return [each for each in statements
            if each.kind != "future" and (each.kind != "broken" or each.sets - defined)]


def _experiments(statements: list[Statement]) -> list[Statement]:
    """Return what gives a name a new value, in a cell below all the code that uses it."""
    first_set = {name: each.cell for each in reversed(statements) for name in each.sets}
    last_read = {name: each.cell for each in statements for name in each.reads}
    return [each for each in statements if each.kind == "other" and any(
        first_set[name] <= last_read[name] < each.cell for name in each.sets & last_read.keys())]


def _needed(statements: list[Statement], wanted: list[str]) -> list[Statement]:
    """Follow the wanted names to all that they use."""
    setters: dict[str, list[int]] = {}
    for index, statement in enumerate(statements):
        for name in statement.sets:
            setters.setdefault(name, []).append(index)
    kept: set[int] = set()
    names = [(name, 0) for name in (*wanted, "*")]  # A star import might set any name.
    while names:
        name, reader = names.pop()
        found = setters.pop(name, [])
        # A function's last definition stands, even if a later cell reuses its name for a result.
        defining = [index for index in found if statements[index].kind in ("definition", "broken")]
        importing = [index for index in found if statements[index].kind == "import"]
        # A function that calls sum does not mean the `sum = 0` of an experiment further down.
        results = [index for index in found if index < reader or name not in vars(builtins)]
        for index in defining[-1:] or importing or results:
            kept.add(index)
            names += [(read, index) for read in sorted(statements[index].reads)]
    return [statements[index] for index in sorted(kept)]


def _statements(cell: str, number: int) -> list[Statement]:
    for texts in _readings_of(cell):
        with suppress(*UNREADABLE):
            nodes = parse_without_magics(texts).body
            return [_describe(each, texts, number) for node in nodes for each in _runnable(node)]
    lines = [(text, number, line) for line, text in enumerate(textwrap.dedent(cell).split("\n"), 1)]
    return [Statement(lines, set(DEFINES.findall(cell)), set(), "broken")]


def _readings_of(cell: str) -> Iterator[list[str]]:
    """IPython takes the first line's indent off each line that has it."""
    yield textwrap.dedent(cell).split("\n")
    texts = cell.split("\n")
    first = next((text for text in texts if text.strip()), "")
    yield [text.removeprefix(first[:len(first) - len(first.lstrip())]) for text in texts]


def _runnable(node: ast.stmt) -> list[ast.stmt]:
    """Split an import, so that one missing library costs no other. Drop what needs `await`."""
    if isinstance(node, (ast.Import, ast.ImportFrom)):
        imports = [copy.copy(node) for _ in node.names]
        for each, alias in zip(imports, node.names):
            each.names = [alias]
        return [*imports]
    if not isinstance(node, DEFINITIONS):
        try:
            compile(ast.Module([node], []), "cell", "exec")
        except SyntaxError:
            return []
    return [node]


def parse_without_magics(texts: list[str]) -> ast.Module:
    """Replace each magic with `pass`. Only the parser can tell one from a line in a string."""
    while True:
        try:
            return ast.parse("\n".join(texts))
        except SyntaxError as error:
            index = min(error.lineno or 1, len(texts)) - 1
            while index and texts[index - 1].endswith("\\"):
                index -= 1
            if not MAGIC.match(texts[index]):
                raise
            last = index
            while texts[last].endswith("\\") and last + 1 < len(texts):  # It goes on below.
                last += 1
            texts[index:last + 1] = [re.sub(r"\S.*", "pass", texts[index]), *[""] * (last - index)]


def _describe(node: ast.stmt, texts: list[str], number: int) -> Statement:
    code = ast.unparse(node)
    if code.startswith("from __future__ "):
        return Statement([(code, number, node.lineno)], set(), set(), "future")
    table = symtable.symtable(code, "cell", "exec")
    sets = {name.get_name() for name in table.get_symbols()
            if name.is_assigned() or name.is_imported()}
    reads = {*_globals_read(table), *_names_in_annotations(node)}
    if isinstance(node, DEFINITIONS):
        texts = _with_safe_defaults(node, texts)
        first = min(each.lineno for each in (node, *node.decorator_list))
        lines = [(texts[line - 1], number, line)
                 for line in range(first, (node.end_lineno or first) + 1)]
        return Statement(lines, {node.name}, reads, "definition")
    # This may need a file or a library that only the student has. If so, only its users fail.
    guarded = f"try:\n{textwrap.indent(code, '    ')}\nexcept Exception:\n    pass"
    lines = [(text, number, node.lineno) for text in guarded.split("\n")]
    if isinstance(node, (ast.Import, ast.ImportFrom)):
        return Statement(lines, sets or {"*"}, reads, "import")
    if isinstance(node, ast.Assign) and isinstance(node.value, ast.Lambda):
        return Statement(lines, sets, reads, "definition")
    return Statement(lines, sets | set(_changed_in_place(node)), reads, "other")


def _with_safe_defaults(node: ast.stmt, texts: list[str]) -> list[str]:
    """Have a default that is the student's own data stand as None, if it cannot be had."""
    if not isinstance(node, ast.FunctionDef):
        return texts
    lines = [text.encode() for text in texts]  # Columns count bytes.
    for default in reversed([*node.args.defaults, *node.args.kw_defaults]):
        if default and not isinstance(default, ast.Constant):
            for row, column, text in ((default.end_lineno or 0, default.end_col_offset, b")"),
                                      (default.lineno, default.col_offset, b"_or_none(lambda: ")):
                lines[row - 1] = lines[row - 1][:column] + text + lines[row - 1][column:]
    return [line.decode() for line in lines]


def _globals_read(table: symtable.SymbolTable) -> Iterator[str]:
    yield from (name.get_name() for name in table.get_symbols()
                if name.is_referenced() and name.is_global())
    for inner in table.get_children():
        yield from _globals_read(inner)


def _names_in_annotations(statement: ast.stmt) -> Iterator[str]:
    """Python ignores a type in quotes, but pyflakes looks for its import."""
    for node in ast.walk(statement):
        if annotation := getattr(node, "annotation", None) or getattr(node, "returns", None):
            yield from re.findall(r"\w+", ast.unparse(annotation))


def _changed_in_place(statement: ast.stmt) -> Iterator[str]:
    """Find `marks` in `marks.add(...)` and in `marks[...] = ...`."""
    for node in ast.walk(statement):
        match node:
            case (ast.Expr(ast.Call(ast.Attribute(ast.Name(name))))
                  | ast.Subscript(ast.Name(name), _, ast.Store())):
                yield name
