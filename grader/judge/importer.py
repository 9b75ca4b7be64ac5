"""The import hook under which checks run: the student's modules are proxies, and the checks' own
modules are loaded afresh for each submission."""
import sys
from collections.abc import Callable, Mapping
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any, cast

from grader.judge import asserts
from grader.judge.part_checks import PartChecks
from grader.link.proxies import method_to_call

PACKAGE = "slm_checks"  # The checks import each other by plain name, or as `.name`.


class Importer:
    def __init__(self, checks: PartChecks, load_student: Callable[[str], Any],
                 given: Mapping[str, Any]) -> None:
        """Each of the checks' modules starts with the names in `given`."""
        self._checks, self._load_student = checks, load_student
        self._given = {**given, asserts.FAILED: asserts.fail, asserts.METHOD: method_to_call}
        self._tops = {PACKAGE, *checks.student_modules, *checks.own_modules}
        self._displaced: dict[str, Any] = {}

    def load(self, file: str) -> ModuleType:
        return import_module(f"{PACKAGE}.{file.removesuffix('.py').replace('/', '.')}")

    def __enter__(self) -> "Importer":
        self._displaced = self._take_modules()
        sys.meta_path.insert(0, self)
        return self

    def __exit__(self, *_: object) -> None:
        sys.meta_path.remove(self)
        self._take_modules()
        sys.modules.update(self._displaced)

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        top, _, inner = name.partition(".")
        if top not in self._tops:
            return None
        stem = inner.replace(".", "/")
        is_package = not inner or any(file.startswith(f"{stem}/") for file in self._checks.sources)
        if top == PACKAGE and not (is_package or f"{stem}.py" in self._checks.sources
                                   or inner.partition(".")[0] in self._checks.student_modules):
            return None
        return ModuleSpec(name, cast(Any, self), is_package=is_package)

    def create_module(self, spec: ModuleSpec) -> None:
        return None  # An ordinary one will do.

    def exec_module(self, module: ModuleType) -> None:
        name = module.__name__
        top, _, inner = name.partition(".")
        if top in self._checks.student_modules:
            sys.modules[name] = self._load_student(name)
        elif top in self._checks.own_modules:
            sys.modules[name] = import_module(f"{PACKAGE}.{name}")
        elif inner.partition(".")[0] in self._checks.student_modules:
            sys.modules[name] = import_module(inner)
        else:
            self._run(module, inner.replace(".", "/"))

    def _run(self, module: ModuleType, stem: str) -> None:
        for file in (f"{stem}.py", f"{stem}/__init__.py"):
            if file in self._checks.sources:
                vars(module).update(self._given, __file__=str(self._checks.folder / file))
                exec(self._checks.code(file), vars(module))

    def _take_modules(self) -> dict[str, Any]:
        tops = tuple(f"{top}." for top in self._tops)
        return {name: sys.modules.pop(name) for name in list(sys.modules)
                if name in self._tops or name.startswith(tops)}
