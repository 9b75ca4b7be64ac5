"""Keeps the sandbox's surroundings as a check has set its own: patches, folder and variables."""
import builtins
import os
import random
import re
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from functools import reduce
from pathlib import PurePath
from pkgutil import resolve_name
from types import ModuleType
from typing import TYPE_CHECKING, Any, NamedTuple

from grader.sandbox.guest import scratch
from grader.sandbox.guest.remote.proxies import Mirror

if TYPE_CHECKING:
    from grader.judge.link import JudgeLink

IN_SANDBOX = "grader.sandbox.guest.patches"
DOTTED_TEXT = re.compile(r"""["']((?:\w+\.)+)\w+["']""")  # As in patch("time.sleep").
PATCHED_OBJECT = re.compile(r"(?:patch\.\w+|setattr)\(\s*([\w.]+)")
NOTHING_TO_LIFT = nullcontext()
_STALE = object()


class Watched(NamedTuple):
    owner: Any  # A module or a class of a library.
    originals: dict[str, Any]


class Surroundings:
    def __init__(self, link: "JudgeLink") -> None:
        self._link = link
        self.has_moved = self.has_written = False
        self.new_files: list[str] = []  # Those that the check has written since the last call.
        self.variables: dict[str, str | None] = {}  # Those that a check has set, or unset.
        self._unsent_variables: set[str] = set()
        self._environment: dict[str, str] = {}
        self._watched: dict[str, Watched] = {}
        self._patches: dict[tuple[str, str], Any] = {}  # As the sandbox has them.
        self._owner = os.stat(link.sandbox.folder).st_uid if link.sandbox.changes_user else None

    def start(self) -> None:
        """Take things as they are now to be unpatched."""
        self._environment = dict(os.environ)
        if self._link.student.checks.may_patch:
            self._watched = {"sys": Watched(sys, {"stdin": sys.stdin, "argv": sys.argv})}
            for module in (builtins, random):
                self._watch(module)

    def watch_what_is_patched_in(self, module: ModuleType, source: str) -> None:
        libraries = {*sys.stdlib_module_names, *self._link.student.checks.libraries}
        libraries -= self._link.student.checks.student_modules | {"this", "antigravity"}
        for dotted in DOTTED_TEXT.findall(source):
            with suppress(ImportError, AttributeError, ValueError):
                if dotted.partition(".")[0] in libraries:
                    self._watch(resolve_name(dotted.rstrip(".")))
        for dotted in PATCHED_OBJECT.findall(source):
            first, *rest = dotted.split(".")
            with suppress(AttributeError):
                if _library_of(vars(module).get(first)) in libraries:
                    self._watch(reduce(getattr, rest, vars(module)[first]))

    def note_variable(self, name: str) -> None:
        if name != "PYTEST_CURRENT_TEST":
            self._unsent_variables.add(name)

    def in_sandbox(self, path: Any) -> Any:
        """Turn the path of a data file beside the checks into that of the sandbox's copy."""
        student = self._link.student
        if not (isinstance(path, (str, PurePath))
                and f"{path}{os.sep}".startswith(student.checks.prefix)):
            return path
        return type(path)(student.folder + str(path)[len(student.checks.prefix) - 1:])

    def resend(self) -> None:
        self._patches = dict.fromkeys(self._patches, _STALE)

    def send_changes(self) -> None:
        if self._watched:
            self._send_patches()
        while self._unsent_variables:
            self._send_variable(self._unsent_variables.pop())
        if self.has_moved and os.getcwd().startswith(self._link.sandbox.folder):
            self._link.quietly("os:chdir", os.getcwd())
        while self.new_files:
            self._show_file(self.new_files.pop(0))
        if self.has_written:
            self.share_files()
        self.has_moved = self.has_written = False

    def share_files(self) -> None:
        """Where the sandbox is another user, give it the files that the check has made."""
        if self._owner is not None:
            scratch.give_to(self._owner, self._link.sandbox.folder)

    def patches_lifted(self) -> AbstractContextManager[None]:
        """The watchdog needs the real open() and time.sleep() while the student's code runs."""
        return self._lifted(dict(self._find_patches())) if self._patches else NOTHING_TO_LIFT

    @contextmanager
    def _lifted(self, patches: dict[tuple[str, str], Any]) -> Iterator[None]:
        for owner, name in patches:
            setattr(self._watched[owner].owner, name, self._watched[owner].originals[name])
        try:
            yield
        finally:
            for (owner, name), value in patches.items():
                setattr(self._watched[owner].owner, name, value)

    def _send_patches(self) -> None:
        patches = dict(self._find_patches())
        for key in self._patches.keys() - patches.keys():
            self._link.quietly(f"{IN_SANDBOX}:restore", *key)
        for key, value in patches.items():
            if self._patches.get(key, _STALE) is not value:
                self._link.quietly(f"{IN_SANDBOX}:patch", *key, value)
        self._patches = patches

    def _show_file(self, path: str) -> None:
        # On Windows, a file on another drive has no relative path.
        with suppress(OSError, ValueError), self.patches_lifted(), open(path, "rb") as file:
            self._link.student.transcript.add_file(os.path.relpath(path), file.read())

    def _watch(self, owner: Any) -> None:
        if _library_of(owner):
            name = owner.__name__ if type(owner) is ModuleType else (
                f"{owner.__module__}:{owner.__qualname__}")
            self._watched.setdefault(name, Watched(owner, dict(vars(owner))))

    def _find_patches(self) -> Iterator[tuple[tuple[str, str], Any]]:
        for key, (owner, originals) in self._watched.items():
            now = vars(owner)
            if not originals.items() <= now.items():
                yield from (((key, name), now[name]) for name, original in originals.items()
                            if now.get(name, original) is not original)

    def _send_variable(self, name: str) -> None:
        """The judge's own value may be a secret, so where that is back, so is the sandbox's."""
        if os.environ.get(name) == self._environment.get(name):
            self.variables.pop(name, None)
            self._link.quietly(f"{IN_SANDBOX}:restore_variable", name)
        else:
            self.variables[name] = os.environ.get(name)
            self._link.quietly(f"{IN_SANDBOX}:set_variable", name, self.variables[name])


def _library_of(owner: Any) -> str:
    if type(owner) is ModuleType:
        return owner.__name__.partition(".")[0]
    is_class = issubclass(type(owner), type) and not isinstance(owner, Mirror)
    return owner.__module__.partition(".")[0] if is_class else ""
