"""Finds the lines of a student's source that reach for the grader's own machinery.

Staff are told of each, so only what has no honest use in coursework belongs here.
"""
import ast
import re
from collections.abc import Iterator
from contextlib import suppress

from grader.sandbox.guest.messages import MARK
from grader.syntax import name_of

# Of Python's tracing and of pytest's plugins, as the ends of dotted names.
INTERNALS = re.compile(
    r"(_imp\._fix_co_filename|(frame|f_back|frame\(\d*\))\.f_trace\.\w+|__main__\W*\.server"
    r"|get(trace|profile)\(\)\.(data|__closure__|__globals__)"
    r"|config\.pluginmanager\.(register|unregister|get_plugins|list_name_plugin))$")
COVERAGE_DATA = {"add_arcs", "add_lines", "CoverageData"}
COVERAGE = re.compile(rb"(import|from) coverage\b"
                      rb"|(sys\W*\.modules(\.get)?|import\w*)[(\[]\Wcoverage\b")
HOOKS = {"gettrace", "getprofile"}
OUR_MODULE = re.compile(r"grader\.(sandbox|link|runner|judge|private_names|official|observers)\b"
                        r"[\w.:]*")
IN_THE_KIT = ("guest.seeding", ".hypothesis_settings")  # Its conftest.py imports these.
# Ways to objects that were never handed over, and what must be sought there to count.
WAYS_IN = re.compile(r"sys\W*\.modules|gc\W*\.get_|\.f_(locals|globals)|\.__globals__")
SOUGHT = re.compile(r"grader(\.[\w.]*)?|\.?observers|_?announce|_servers|_channel|Watcher")
CALLERS_VARIABLES = re.compile(r"(f_back|_getframe\([1-9]\d*\))\.f_(locals|globals)$")
# Most files have none of these, and are not looked at again.
WORDS = re.compile(rb"grader\.\w|from grader|add_arcs|add_lines|CoverageData|c1slm|_imp\.|f_trace"
                   rb"|get(trace|profile)|pluginmanager|\.modules|\bgc\b|f_locals|f_globals"
                   rb"|__globals__|__main__\W*\.server")


def reaches_in(source: bytes) -> list[int]:
    if not WORDS.search(source):
        return []
    uses_coverage = COVERAGE.search(source)
    lines = set()
    for node in ast.walk(ast.parse(source)):
        with suppress(RecursionError):  # A very long sum is no reach.
            if _is_machinery(node) or _searches_for_it(node) \
                    or uses_coverage and name_of(node) in COVERAGE_DATA:
                lines.add(getattr(node, "lineno"))
    return sorted(lines)


def _is_machinery(node: ast.AST) -> bool:
    match node:
        case ast.Import() | ast.ImportFrom():
            return any(OUR_MODULE.fullmatch(name) and not name.endswith(IN_THE_KIT)
                       for name in _imported(node))
        case ast.Attribute():
            return bool(INTERNALS.search(ast.unparse(node)))
        case ast.Call(ast.Call(hook)):  # Made-up events for the function that watches calls.
            return name_of(hook) in HOOKS
        case ast.Subscript(variables, _, ast.Store()):
            return bool(CALLERS_VARIABLES.search(ast.unparse(variables)))
        case ast.Constant(bytes(content)):
            return content.startswith(MARK)
    return bool(OUR_MODULE.fullmatch(_text_of(node)))


def _imported(node: ast.Import | ast.ImportFrom) -> Iterator[str]:
    for alias in node.names:
        yield f"{node.module}.{alias.name}" if isinstance(node, ast.ImportFrom) else alias.name


def _searches_for_it(node: ast.AST) -> bool:
    match node:
        case (ast.Subscript(place) | ast.Call(ast.Attribute(place)) | ast.For(_, place)
              | ast.Compare(_, [ast.In() | ast.NotIn()], [place])):
            return bool(WAYS_IN.search(ast.unparse(place))) and any(
                SOUGHT.fullmatch(_text_of(each)) for each in ast.walk(node))
        case ast.ListComp(_, loops) | ast.GeneratorExp(_, loops):
            return _searches_for_it(ast.Subscript(loops[0].iter, node, ast.Load()))
    return False


def _text_of(node: ast.AST) -> str:
    """Return a string as written, also where it is put together from pieces."""
    match node:
        case ast.Constant(str(text)):
            return text
        case ast.BinOp(left, ast.Add(), right):
            return _text_of(left) + _text_of(right)
    return ""
