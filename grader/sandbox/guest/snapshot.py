"""Gives each check a fresh start, more cheaply than a new process would."""
import builtins
import os
import random
import sys
from functools import cache
from glob import glob
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any, cast

from grader.sandbox.guest import seeding
from grader.system import scratch


class StudentModules:
    """A finder under which each of the student's modules is compiled once, and run many times."""

    def __init__(self, folder: str, files: set[str]) -> None:
        self.folder, self.files = folder, files
        self.specs: dict[str, ModuleSpec] = {}

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        path = [self.folder] if path is None else path
        if name not in self.specs and path and path[0].startswith(self.folder):
            spec = PathFinder.find_spec(name, path)
            if spec and spec.has_location:
                setattr(spec.loader, "get_code", cache(getattr(spec.loader, "get_code")))
            if spec and (spec.has_location or glob("**/*.py", root_dir=name.replace(".", "/"),
                                                   recursive=True)):  # A folder of helpers.
                self.specs[name] = spec
            elif f"{name.lower()}.py" in self.files and name != name.lower():
                self.specs[name] = ModuleSpec(name, cast(Any, self))
        return self.specs.get(name)

    def create_module(self, spec: ModuleSpec) -> None:
        return None  # An ordinary one will do.

    def exec_module(self, module: ModuleType) -> None:
        """Tokenizer.py was renamed to tokenizer.py, but the student's imports were not."""
        sys.modules[module.__name__] = import_module(module.__name__.lower())

    def forget(self) -> None:
        for name in self.specs:
            sys.modules.pop(name, None)


class Snapshot:
    """The process as it was before any of the student's code ran."""

    def __init__(self, folder: str) -> None:
        self.folder = folder
        self.files = set(os.listdir(folder))
        self.modules = StudentModules(folder, self.files)
        sys.meta_path.insert(sys.meta_path.index(PathFinder), self.modules)
        self.path = sys.path.copy()
        self.recursion_limit = sys.getrecursionlimit()
        self.namespaces = [(vars(module), vars(module).copy()) for module in (builtins, random)]

    def restore(self) -> bool:
        """Forget the student's modules and undo their traces. False: only a new process will do."""
        for namespace, saved in self.namespaces:
            namespace.update(saved)
            if len(namespace) > len(saved):
                for name in namespace.keys() - saved.keys():
                    del namespace[name]
        self.modules.forget()
        sys.path[:] = self.path
        sys.settrace(None)
        sys.setprofile(None)
        sys.setrecursionlimit(self.recursion_limit)
        os.umask(scratch.UMASK)
        os.chdir(self.folder)
        present = set(os.listdir())
        for name in present - self.files:
            scratch.remove(name)
        if present != self.files:  # Windows cannot remove a file that the code has left open.
            present = set(os.listdir())
        seeding.seed()
        return len(sys._current_frames()) == 1 and present == self.files
