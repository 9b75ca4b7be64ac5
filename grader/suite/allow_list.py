"""Says whether a check file uses only what is the same in two processes, and so may run apart."""
import ast
from collections.abc import Collection, Iterator
from pathlib import PurePosixPath

from grader.judge.part_checks import NOTEBOOK_TESTS, SETTINGS_FILES, PartChecks
from grader.link.proxies import is_dunder
from grader.syntax import UNREADABLE, name_of, possible_imports

HELPERS = "grader.judge"
WHOLE_MODULES = {
    *"""__future__ bisect cmath collections collections.abc copy datetime fractions functools heapq
    itertools json math numbers numpy numpy.testing operator random re statistics string textwrap
    typing unicodedata""".split(),
    *(f"{HELPERS}.{name}" for name in ("asserts", "books", "checks"))}
PARTS_OF_MODULES = {
    "pytest": {"approx", "fail", "fixture", "mark", "param", "raises"}, "unittest": {"TestCase"},
    "contextlib": {"redirect_stdout", "redirect_stderr", "suppress"}, "io": {"StringIO"},
    "decimal": {"Decimal"}, HELPERS: {"books", "checks"}}
NAMES = {  # Built-ins, and pytest's own fixtures and settings.
    *"breakpoint compile dir eval exec globals id input locals memoryview open vars".split(),
    "pytestmark", "pytest_plugins"}
FIXTURES = set("""cache capfd capfdbinary caplog capsysbinary capteesys monkeypatch pytestconfig
    record_property recwarn request tmp_path tmp_path_factory tmpdir tmpdir_factory""".split())
ATTRIBUTES = set("""skipTest assertLogs assertNoLogs assertWarns assertWarnsRegex addClassCleanup
    getstate setstate get_state set_state""".split())
OF_ARRAYS = {"base", "flags", "tofile", "dump"}
OF_NUMPY = set("""shares_memory may_share_memory errstate seterr load loadtxt genfromtxt fromfile
    memmap save savez savetxt""".split())
DUNDERS = {"__name__", "__main__", "__doc__", "__class__", "__init__", "__getitem__"}
SHARED_SET_UP = ("pytest_", "setUpClass", "tearDownClass", "setUpModule", "tearDownModule",
                 "setup_class", "teardown_class", "setup_module", "teardown_module")
ACTIVE_MARKS = ("skip", "skipif", "xfail", "filterwarnings", "usefixtures")


def objection_to(file: str, part: PartChecks, plugins: Collection[str]) -> str:
    """Return the first line that keeps a file from running apart, or nothing if there is none."""
    if file in NOTEBOOK_TESTS:
        return "they are a notebook's tests"
    if file not in part.sources:
        return "doctest or a plugin collects them"
    folders = [str(folder / "x")[:-1] for folder in PurePosixPath(file).parents]
    for name in (f"{folder}{name}" for folder in folders for name in ("conftest.py",
                                                                      *SETTINGS_FILES)):
        if name in part.files:
            return f"{name} applies"
    for name, tree in modules_behind(file, part).items():
        if found := min(_Reader(tree, part, plugins).objections(), default=None):
            return f"{name}:{found[0]} {found[1]}"
    return ""


def uses_helpers(file: str, part: PartChecks) -> bool:
    return any(HELPERS.encode() in part.sources[name] for name in modules_behind(file, part))


def modules_behind(file: str, part: PartChecks) -> dict[str, ast.Module]:
    """Return a check file and the helpers that it imports. Observers run in the sandbox."""
    trees, queue = {}, [file, "__init__.py"]
    for name in queue:
        if name in part.sources and name not in trees and name != "observers.py":
            try:
                trees[name] = ast.parse(part.sources[name])
            except UNREADABLE:
                continue  # Loading it will tell the instructor why.
            queue += possible_imports(trees[name], name)
    return trees


class _Reader:
    def __init__(self, tree: ast.Module, part: PartChecks, plugins: Collection[str]) -> None:
        self._part, self._plugins = part, plugins
        body = [node for node in tree.body
                if not (isinstance(node, ast.If) and "__main__" in ast.unparse(node.test))]
        self._nodes = [node for statement in body for node in ast.walk(statement)]
        self._in_functions = {id(inner) for node in self._nodes if isinstance(node, ast.FunctionDef)
                              for inner in ast.walk(node) if isinstance(inner, ast.stmt)}
        self._modules = {alias.asname or alias.name: alias.name for node in self._nodes
                         if isinstance(node, ast.Import) for alias in node.names}
        self._attributes = ATTRIBUTES | (OF_ARRAYS if "numpy" in part.libraries
                                         or "numpy" in self._modules.values() else set())

    def objections(self) -> Iterator[tuple[int, str]]:
        for node in self._nodes:
            if what := self._objection(node):
                yield getattr(node, "lineno"), what

    def _objection(self, node: ast.AST) -> str:
        match node:
            case ast.Import(aliases):
                return max(self._to_import(node, each.name) for each in aliases)
            case ast.ImportFrom(module, aliases, 0):
                return self._to_import(node, str(module), [each.name for each in aliases])
            case ast.Name(name) if name in NAMES or _is_private(name) and isinstance(
                    node.ctx, ast.Load):
                return f"uses {name}"
            case ast.Constant(str(name)) if _is_private(name):
                return f"uses {name}"
            case ast.Attribute(owner, name) if not self._is_allowed(owner, name):
                return f"uses {ast.unparse(node)[-60:]}"
            case ast.arg(name) if name in FIXTURES:
                return f"uses the fixture {name}"
            case ast.keyword("scope"):
                return "shares a fixture between tests"
            case ast.FunctionDef(name) if name.startswith(SHARED_SET_UP):
                return f"defines {name}"
            case ast.AsyncFunctionDef():
                return "defines a coroutine"
        return ""

    def _to_import(self, node: ast.AST, module: str, names: Collection[str] = ()) -> str:
        top = module.partition(".")[0]
        if top in self._part.student_modules:
            return f"imports {module} inside a function" if id(node) in self._in_functions else ""
        if module in WHOLE_MODULES or top in self._part.own_modules:
            refused = (ATTRIBUTES | (OF_NUMPY if top == "numpy" else set())) & {*names}
        elif module in PARTS_OF_MODULES:
            refused = set(names) - PARTS_OF_MODULES[module]
        else:
            return f"imports {module}"
        return f"imports {module}.{min(refused)}" if refused else ""

    def _is_allowed(self, owner: ast.expr, name: str) -> bool:
        if name_of(owner) == "mark":  # Any other mark is a label that nothing reads.
            return name not in ACTIVE_MARKS and not any(name in each for each in self._plugins)
        module = self._modules.get(getattr(owner, "id", ""), "")
        if module in PARTS_OF_MODULES:
            return name in PARTS_OF_MODULES[module]
        return not (name in self._attributes or _is_private(name)
                    or module == "numpy" and name in OF_NUMPY)


def _is_private(name: str) -> bool:
    return is_dunder(name) and name.strip("_").isidentifier() and name not in DUNDERS
