"""Tells the student's code from their tests, and imports each in its own way."""
import ast
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import CodeType, ModuleType
from typing import Any

from grader.runner.own_tests.guest.assertions import Assertions
from grader.runner.own_tests.guest.rewriter import RECORDER
from grader.runner.own_tests.guest.tamper_check import TamperCheck
from grader.runner.own_tests.guest.tracing import Tracer
from grader.syntax import UNREADABLE, possible_imports, statements_in

PLUGINS = "@plugins"  # Where a module's `pytest_plugins` is kept. They lend only their fixtures.
IMPORTS_BY_NAME = re.compile(rb"__import__|importlib|runpy|sys\.modules|\bexec\(")
NEVER_TRUE = re.compile(r"__name__ == '__main__'|'__main__' == __name__|(typing\.)?TYPE_CHECKING")


def with_helpers(names: Iterable[str], sources: Mapping[str, bytes]) -> list[str]:
    """Return these files and the student's modules that they import, at any remove."""
    found = [name for name in names if name in sources]
    stems = {name: name.removesuffix("/__init__.py").removesuffix(".py").rpartition("/")[2].encode()
             for name in sources}
    for name in found:
        source = sources[name]
        named = [other for other in sources if other not in found and stems[other] in source]
        if named:
            with suppress(*UNREADABLE):  # A gate reports these.
                imported = set(_imported_by(name, source))
                found += [other for other in named if other in imported]
    return found


def _imported_by(name: str, source: bytes) -> Iterator[str]:
    tree = ast.parse(source)
    for node in tree.body:
        if isinstance(node, ast.If) and NEVER_TRUE.fullmatch(ast.unparse(node.test)) and not any(
                isinstance(each, ast.ClassDef) for each in statements_in(node)):
            node.body = []
    yield from possible_imports(tree, name)
    if IMPORTS_BY_NAME.search(source):
        for each in ast.walk(tree):
            if isinstance(each, ast.Constant) and isinstance(each.value, str):
                yield each.value.removesuffix(".py").replace(".", "/") + ".py"


class TracingImporter:
    """A finder for the student's modules. They are compiled from the text that was handed in."""

    def __init__(self, folder: str, sources: Mapping[str, bytes], code_files: Iterable[str],
                 tracer: Tracer, assertions: Assertions, tamper_check: TamperCheck) -> None:
        self.folder, self.sources, self.code_files = folder, sources, set(code_files)
        self.tracer, self.assertions, self.tamper_check = tracer, assertions, tamper_check
        self._names = {part.removesuffix(".py") for name in sources for part in name.split("/")}

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if name.rpartition(".")[2] not in self._names:
            return None
        spec = PathFinder.find_spec(name, [self.folder] if path is None else path)
        if not (spec and spec.origin and self.name_of(spec.origin) in self.sources):
            return None
        spec.loader = _Loader(name, spec.origin, self)
        return spec

    def name_of(self, path: str) -> str:
        return os.path.relpath(path, self.folder).replace(os.sep, "/")


class _Loader(SourceFileLoader):
    def __init__(self, name: str, path: str, importer: TracingImporter) -> None:
        super().__init__(name, path)
        self._importer, self._file = importer, importer.name_of(path)

    def get_code(self, _: str | None) -> CodeType:
        importer, source = self._importer, self._importer.sources[self._file]
        if self._file in importer.code_files:
            return importer.tamper_check.compile(self.path)
        return importer.assertions.compile(source, self.path)

    def exec_module(self, module: ModuleType) -> None:
        importer, code = self._importer, self.get_code(None)
        importer.tamper_check.read(self._file, importer.sources[self._file])
        if self._file in importer.code_files:
            with importer.tracer.recording(importer.tracer.imports):
                exec(code, vars(module))
        else:
            vars(module)[RECORDER] = importer.assertions
            exec(code, vars(module))
        # pytest would let the modules named here change how tests run.
        if named := vars(module).pop("pytest_plugins", None):
            vars(module)[PLUGINS] = [named] if isinstance(named, str) else named
