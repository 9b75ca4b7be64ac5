"""What a check finds in the place of things that must act in the sandbox, and not in the judge."""
import io
import logging
import os
import random
import runpy
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

import pytest

from grader.judge.programs import run_in_place_of_subprocess
from grader.judge.student import StudentCode, current
from grader.sandbox.guest import scratch
from grader.sandbox.guest.remote.link import Named
from grader.sandbox.guest.remote.proxies import Mirror, Proxy
from grader.sandbox.guest.remote.values import is_plain

CONSOLE = "grader.sandbox.guest.console"


@contextmanager
def in_place(student: StudentCode) -> Iterator[None]:
    """Put the judge in the student's folder, for as long as their sandbox lasts."""
    checks, temporary = student.checks, Path(student.link.sandbox.folder, "tmp")
    temporary.mkdir(exist_ok=True)
    with pytest.MonkeyPatch.context() as patch, warnings.catch_warnings(), \
            redirect_stdout(_Sink()), redirect_stderr(_Sink()):
        warnings.simplefilter("ignore")
        patch.chdir(student.folder)
        patch.setattr(tempfile, "tempdir", str(temporary))
        patch.setattr(sys, "stdin", io.StringIO())
        patch.setattr(subprocess, "run", run_in_place_of_subprocess)
        for name in ("run_path", "run_module"):
            patch.setattr(runpy, name, partial(_in_sandbox, f"grader.sandbox.guest.program:{name}"))
        for module in filter(None, (random, sys.modules.get("numpy.random"))):
            patch.setattr(module, "seed", _on_both_sides(module.__name__, module.seed))
        student.link.surroundings.start()
        student.link.surroundings.has_written = True
        if checks.mentions("warns", "Warns", "recwarn", "catch_warnings", "deprecated_call"):
            student.link.quietly(f"{CONSOLE}:forward_warnings", warnings.warn)
        if checks.mentions("caplog", "assertLogs", "assertNoLogs"):
            student.link.quietly(f"{CONSOLE}:forward_logs", _log)
        yield


class _Sink(io.TextIOBase):
    def write(self, text: str) -> int:
        return len(text)


def _in_sandbox(function: str, /, *args: Any, **options: Any) -> Any:
    return current().link.request("call", Named(function), tuple(options), *args, *options.values())


def _on_both_sides(module: str, seed: Callable[..., None]) -> Callable[..., None]:
    def seed_both(*args: Any, **options: Any) -> None:
        seed(*args, **options)
        if sys._getframe(1).f_code.co_filename.startswith(current().checks.prefix):
            _in_sandbox(f"{module}:seed", *args, **options)
    return seed_both


def _log(name: str, level: int, text: str) -> None:
    logging.getLogger(None if name == "root" else name).log(int(level), "%s", text)


def _hash(value: Any) -> int:
    """Each process hashes text in its own way, so `hash(node) == hash("cat")` must ask one."""
    if not is_plain(type(value)):
        return hash(value)
    return int(current().link.quietly("builtins:hash", value))


def _eval(source: str, *namespaces: dict[str, Any]) -> Any:
    """The text may be the student's, as in eval(repr(point)), so it runs in the sandbox."""
    frame = sys._getframe(1)
    names = {name: value for namespace in namespaces or (frame.f_globals, frame.f_locals)
             for name, value in namespace.items()
             if namespaces and name != "__builtins__" or issubclass(type(value), (Proxy, Mirror))}
    return _in_sandbox("builtins:eval", source, names)


BUILTINS = {"hash": _hash, "eval": _eval}


class _Folders:
    """Stands in for pytest's tmp_path_factory."""

    def getbasetemp(self) -> Path:
        return Path(tempfile.gettempdir())

    def mktemp(self, basename: str, numbered: bool = True) -> Path:
        number = len(os.listdir(self.getbasetemp())) if numbered else ""
        folder = self.getbasetemp() / f"{basename}{number}"
        folder.mkdir(exist_ok=True)
        return folder


class Fixtures:
    """pytest's own temporary folders lie where the sandbox cannot reach."""

    @pytest.fixture(scope="session")
    def tmp_path_factory(self) -> _Folders:
        return _Folders()

    @pytest.fixture
    def tmp_path(self) -> Iterator[Path]:
        folder = _Folders().mktemp("tmp_path")
        yield folder
        scratch.remove(str(folder))

    @pytest.fixture
    def tmpdir(self, tmp_path: Path) -> Any:
        return import_module("py").path.local(tmp_path)
