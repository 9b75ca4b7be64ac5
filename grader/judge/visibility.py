"""Cuts the tests that gradescope-utils' @visibility hides out of a file that students may read."""
import ast
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from grader.syntax import UNREADABLE, name_of, statements_in

Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
# pytest and unittest use these without their being named.
FOUND_BY_NAME = re.compile(r"(?i)test|set_?up|tear_?down|pytest|__")


class Split(NamedTuple):
    public: bytes  # Its lines keep their numbers.
    hidden: bytes


def split(source: bytes, named_elsewhere: bytes = b"") -> Split:
    """What only the hidden tests use goes with them, unless another file names it."""
    try:
        tree = ast.parse(source if b"visibility" in source else "")
    except UNREADABLE:  # Loading it will tell the instructor why.
        return Split(source, b"")
    if not (tests := list(_hidden_tests(tree))):
        return Split(source, b"")
    lines = source.splitlines(keepends=True)
    cut = tests + _used_only_by(tests, tree, lines, named_elsewhere)
    numbers = {number for node in cut for number in _span(node, lines)}
    public = [b"\n" if number in numbers else line for number, line in enumerate(lines)]
    for node in statements_in(tree):
        for block in (getattr(node, "body", []), getattr(node, "orelse", [])):
            if block and all(each in cut for each in block) \
                    and getattr(node, "lineno", 0) - 1 not in numbers:
                public[block[0].lineno - 1] = lines[block[0].lineno - 1][:block[0].col_offset] \
                    + b"pass\n"
    return Split(b"".join(public), b"".join(lines[number] for number in sorted(numbers)))


def _hidden_tests(tree: ast.Module) -> Iterator[ast.stmt]:
    values = {name_of(target): node.value for node in tree.body if isinstance(node, ast.Assign)
              for target in node.targets}
    names = {"visibility", *(alias.asname for node in tree.body if isinstance(node, ast.ImportFrom)
                             for alias in node.names if alias.name == "visibility")}

    def hides(decorator: ast.expr) -> bool:
        call = values.get(name_of(decorator), decorator)
        if not (isinstance(call, ast.Call) and name_of(call.func) in names):
            return False
        given = [values.get(name_of(each), each)
                 for each in (*call.args, *(keyword.value for keyword in call.keywords))]
        return any(isinstance(each, ast.Constant) and each.value != "visible" for each in given)

    return (node for node in statements_in(tree)
            if isinstance(node, Definition) and any(map(hides, node.decorator_list)))


def _used_only_by(tests: Sequence[ast.stmt], tree: ast.Module, lines: Sequence[bytes],
                  named_elsewhere: bytes) -> list[ast.stmt]:
    """Return the helpers, values and imports that these tests reach, and no others do."""
    def words_on(numbers: set[int]) -> set[bytes]:
        return set(re.findall(rb"[\w\x80-\xff]+", b"".join(lines[each] for each in numbers)))

    blocks = [tree.body, *(node.body for node in tree.body if isinstance(node, ast.ClassDef)
                           and node not in tests and not _defines(node))]
    helpers = {node: {name.encode() for name in names} for block in blocks for node in block
               if node not in tests and (names := _defines(node)) and _owns_its_lines(node, lines)}
    spans = {node: set(_span(node, lines)) for node in (*tests, *helpers)}

    def reached(words: set[bytes]) -> list[ast.stmt]:
        found: list[ast.stmt] = []
        while more := [node for node in helpers if node not in found and helpers[node] & words]:
            found += more
            words = words.union(*(words_on(spans[node]) for node in more))
        return found

    rest = set(range(len(lines))).difference(*spans.values())
    needed = reached(words_on(rest) | set(re.findall(rb"\w+", named_elsewhere)))
    return [node for node in reached(words_on(set().union(*(spans[each] for each in tests))))
            if node not in needed]


def _defines(node: ast.stmt) -> list[str]:
    """Return the names that a statement binds, if it matters only to code that names them."""
    names = []
    if isinstance(node, (ast.Import, ast.ImportFrom)):
        return [name for alias in node.names if alias.name != "*"
                for name in [alias.asname or alias.name.partition(".")[0]]]
    if isinstance(node, ast.Assign) and all(isinstance(each, ast.Name) for each in node.targets):
        return [name for each in node.targets
                if not (name := name_of(each)).startswith(("pytest", "__"))]
    if isinstance(node, ast.AnnAssign) and isinstance(node.target, ast.Name):
        return [node.target.id]
    if isinstance(node, Definition) and "autouse" not in "".join(map(ast.dump,
                                                                     node.decorator_list)):
        names = [node.name]
        if isinstance(node, ast.ClassDef) and (node.bases or any(
                getattr(each, "name", "").startswith("test") for each in node.body)):
            return []
    return [name for name in names if not FOUND_BY_NAME.match(name)]


def _owns_its_lines(node: ast.stmt, lines: Sequence[bytes]) -> bool:
    before = lines[node.lineno - 1][:node.col_offset]
    after = lines[(node.end_lineno or node.lineno) - 1][node.end_col_offset:]
    return not before.strip() and not after.lstrip().startswith(b";")


def _span(node: ast.stmt, lines: Sequence[bytes]) -> range:
    """Return its lines, counted from 0, with the comments right above it and at its end."""
    start = min(each.lineno for each in (node, *getattr(node, "decorator_list", []))) - 1
    end = node.end_lineno or node.lineno
    while start > 2 and lines[start - 1].lstrip().startswith(b"#"):  # Two may name the encoding.
        start -= 1
    while end < len(lines) and re.match(rb"[ \t]{%d,}#" % (node.col_offset + 1), lines[end]):
        end += 1
    return range(start, end)
