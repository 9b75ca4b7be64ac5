"""Lets a student's code import only the standard library, its own files and the listed libraries.

What those require counts as listed. To that code any other library is missing, even if installed.
The rule goes by who asks, so libraries and the grader still import what they need. It makes scores
the same everywhere. It is not a defence, which is the job of confinement.
"""
import builtins
import importlib
import importlib.util
import os
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec
from types import FrameType, ModuleType, SimpleNamespace
from typing import Any

from grader.sandbox.guest.requirements import required_by
from grader.sandbox.guest.student_files import StudentFiles

TEST_LIBRARIES = ["pytest", "hypothesis"]
_import, _import_module = builtins.__import__, importlib.import_module
_find_spec = importlib.util.find_spec


def is_standard(name: str) -> bool:
    """Say whether a top-level module comes with Python, whose own list leaves two out."""
    return name in sys.stdlib_module_names or name.startswith(("__main__", "_sysconfigdata"))


def what_is_allowed(libraries: Sequence[str]) -> str:
    *first, last = "Python's standard library", "your own files", *libraries
    return f"{', '.join(first)} and {last}"


def comes_with(top: str, libraries: Sequence[str], folders: Sequence[str]) -> bool:
    """Say whether a listed library requires this one, as pandas does NumPy."""
    listed = tuple(name for name in libraries if name not in TEST_LIBRARIES)
    return top in required_by(listed, tuple(folders))


class ImportRule:
    def __init__(self, files: StudentFiles, libraries: Sequence[str]) -> None:
        self._files, self._folder, self._libraries = files, files.folder + os.sep, libraries
        self._path = [folder for folder in sys.path if folder != files.folder]
        self._installed = tuple(folder + os.sep for folder in self._path
                                if folder.endswith("-packages"))
        # A library may keep its classes in a private twin, as pytest does in _pytest.
        self._listed = {*libraries, *(f"_{name}" for name in libraries)}

    def enforce(self) -> None:
        self._unload_namesakes()
        for module in (builtins, importlib):
            setattr(module, "__import__", self._import)
        setattr(importlib, "import_module", self._import_module)
        setattr(importlib.util, "find_spec", self._find_spec)

    def _unload_namesakes(self) -> None:
        """Let a student's packaging.py be found, though a library of that name is loaded.

        A module with a name of Python's own gets here only if the rubric asks for it.
        """
        own = {name.removesuffix(".py") for name in os.listdir(self._folder)
               if name.endswith(".py") or os.path.isfile(f"{self._folder}{name}/__init__.py")}
        for top in (own & sys.modules.keys()) - self._listed - {"grader"}:
            if top not in sys.builtin_module_names:
                for name in [name for name in sys.modules if name.partition(".")[0] == top]:
                    del sys.modules[name]

    def _import(self, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (),
                level: int = 0) -> ModuleType | SimpleNamespace:
        if sys._getframe(1).f_code.co_filename.startswith(self._installed) and globals:
            return _import(name, globals, locals, fromlist, level)
        # A compiled library has no frames, so its imports seem to come from whoever called it.
        # Python passes a list for those, where an import statement passes a tuple or None.
        is_compiled = fromlist == [] and "__import__" not in _names_used_by(sys._getframe().f_back)
        if level and self._climbs_out(globals or {}, level):
            if not name:
                return SimpleNamespace(**{each: self._import_module(each) for each in fromlist})
            level = 0
        if not (level or is_compiled):
            self._check(name)
        return _import(name, globals, locals, fromlist, level)

    def _climbs_out(self, importer: dict[str, Any], level: int) -> bool:
        """Say whether a relative import means the package whose files were laid out flat."""
        file = str(importer.get("__file__"))
        name = self._files.name_of(file)
        return bool(name) and level > name.count("/")

    def _import_module(self, name: str, package: str | None = None) -> ModuleType:
        self._check(package if package and name.startswith(".") else name)
        return _import_module(name, package)

    def _find_spec(self, name: str, package: str | None = None) -> ModuleSpec | None:
        if "." not in name and self._refuses(name):
            return None
        self._check(package if package and name.startswith(".") else name)
        return _find_spec(name, package)

    def _check(self, name: str) -> None:
        top = name.partition(".")[0]
        if self._refuses(top):
            raise ModuleNotFoundError(f"No module named {top!r}. Here you may import only "
                                      f"{what_is_allowed(self._libraries)}.", name=top)

    def _refuses(self, top: str) -> bool:
        if not top or top in self._listed or is_standard(top):
            return False
        return self._student_is_asking() and not self._is_own(top) \
            and not comes_with(top, self._libraries, self._path)

    def _student_is_asking(self) -> bool:
        """Look past code that imports on its caller's behalf, such as exec() or mock.patch()."""
        frame: FrameType | None = sys._getframe()
        while frame:
            file, module = frame.f_code.co_filename, str(frame.f_globals.get("__name__"))
            if self._files.name_of(file).endswith(".py"):  # And not a template, say.
                return True
            if os.path.isabs(file) and not (module == __name__
                                            or module.partition(".")[0] in sys.stdlib_module_names
                                            or frame.f_code.co_name == "importorskip"):
                return False
            frame = frame.f_back
        return False

    def _is_own(self, top: str) -> bool:
        if top in sys.modules:
            spec = getattr(sys.modules[top], "__spec__", None)
            if not isinstance(spec, ModuleSpec):
                return True  # A stand-in that a test made.
        elif not (spec := _find_spec(top)):
            return False
        places = [spec.origin] if spec.origin else spec.submodule_search_locations or []
        return all(os.path.abspath(place).startswith(self._folder) for place in places)


def _names_used_by(frame: FrameType | None) -> tuple[str, ...]:
    return frame.f_code.co_names if frame else ()
