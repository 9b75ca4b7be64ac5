"""Finds the lines of a student's source that reach for the grader's own machinery.

Staff are told of each, so only what has no honest use in coursework belongs here.
"""
import ast
import re
from collections.abc import Iterator

from grader.sandbox.guest.messages import MARK
from grader.sandbox.guest.syntax import name_of

# Of coverage.py, of Python's tracing, of pytest's plugins and of the sandbox.
ATTRIBUTES = {"add_arcs", "CoverageData", "f_trace", "_fix_co_filename", "list_name_plugin"}
PAIRS = {("Coverage", "current"), ("pluginmanager", "register"), ("pluginmanager", "unregister"),
         ("pluginmanager", "get_plugins")}
HOOKS = {"gettrace", "getprofile"}
OUR_MODULE = re.compile(r"grader\.(sandbox|own_tests|judge|official|observers)\b[\w.:]*")
IN_THE_KIT = ("guest.seeding", "guest.hypothesis_settings")  # Its conftest.py imports these.
# Ways to objects that were never handed over, and what must be sought there to count.
WAYS_IN = {"modules", "get_objects", "get_referrers", "f_locals", "f_globals", "__globals__"}
SOUGHT = re.compile(r"grader(\.[\w.]*)?|\.?observers|_?announce|_servers|_channel|Watcher")
# Most files have none of these, and are not looked at again.
WORDS = re.compile("|".join([*ATTRIBUTES, *HOOKS, *WAYS_IN, *(owner for owner, _ in PAIRS),
                             "grader", "slm"]).encode())


def reaches_in(source: bytes) -> list[int]:
    if not WORDS.search(source):
        return []
    return sorted({getattr(node, "lineno") for node in ast.walk(ast.parse(source))
                   if _is_machinery(node) or _searches_for_it(node)})


def _is_machinery(node: ast.AST) -> bool:
    match node:
        case ast.Import() | ast.ImportFrom():
            return any(OUR_MODULE.fullmatch(name) and not name.endswith(IN_THE_KIT)
                       for name in _imported(node))
        case ast.Attribute(owner, name):
            return name in ATTRIBUTES or (name_of(owner), name) in PAIRS
        case ast.Call(ast.Call(hook)):  # Made-up events for the function that watches calls.
            return name_of(hook) in HOOKS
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
            return _is_way_in(place) and any(SOUGHT.fullmatch(_text_of(each))
                                             for each in ast.walk(node))
        case ast.ListComp(_, loops) | ast.GeneratorExp(_, loops):
            return _searches_for_it(ast.Subscript(loops[0].iter, node, ast.Load()))
    return False


def _is_way_in(place: ast.expr) -> bool:
    return any(isinstance(node, ast.Attribute) and node.attr in WAYS_IN
               and (node.attr != "modules" or "sys" in ast.unparse(node.value))
               for node in ast.walk(place))


def _text_of(node: ast.AST) -> str:
    """Return a string as written, also where it is put together from pieces."""
    match node:
        case ast.Constant(str(text)):
            return text
        case ast.BinOp(left, ast.Add(), right):
            return _text_of(left) + _text_of(right)
    return ""
