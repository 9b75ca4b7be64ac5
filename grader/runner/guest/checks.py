"""Runs check files under pytest itself, with the instructor's own settings and plugins."""
import os
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from importlib.metadata import entry_points
from io import StringIO
from pathlib import Path
from typing import Any

import msgspec
import pytest

from grader import private_names
from grader.judge.running import RUNNING
from grader.runner.guest import gs_utils
from grader.runner.guest.announcer import announcer
from grader.runner.guest.doctests import Doctests
from grader.runner.guest.events import Task
from grader.runner.guest.helpers import CodeBeside
from grader.runner.guest.machinery import ASSERTING, PYTEST, Machinery
from grader.runner.guest.pools import allow_pools
from grader.runner.guest.reporter import Reporter
from grader.runner.guest.tampering import Tampering
from grader.sandbox.guest import server
from grader.sandbox.guest.student_files import StudentFiles

# These follow the instructor's `addopts`, and so overrule them: every test runs, in this process.
OPTIONS = ["--rootdir=.", "--continue-on-collection-errors", "--maxfail=0", "--color=no",
           "--no-header", "--tb=line", "--assert=rewrite",
           "-W", "ignore::pytest.PytestAssertRewriteWarning"]


def run(fields: Any, key: bytes, send: Callable[[Any], None]) -> None:
    task, sandbox = msgspec.convert(fields, Task), server.current()
    _set_up(os.path.dirname(sandbox.folder))
    gs_utils.look_for_files_in(sandbox.files.folder)
    sys.meta_path.remove(sandbox.snapshot.modules)
    sys.meta_path.append(sandbox.snapshot.modules)  # Python's own order of looking comes first.
    if task.rubric:
        RUNNING.append(CodeBeside(sandbox.files.read(), task.rubric, task.policy,
                                  sandbox.observers))
    Doctests(sandbox.files, task.baseline.doctests, task.records).install()
    tampering = Tampering(sandbox.files, task, MACHINERY)
    reporter = Reporter(task, sandbox.files, tampering,
                        announcer(send, key, sandbox.files, tampering.reaches))
    options = [*OPTIONS, *(["-n0"] if "xdist" in sys.modules else [])]
    sys.stderr = complaints = StringIO()
    status = pytest.main([*options, "--", *task.files], plugins=[reporter, tampering])
    if status in (pytest.ExitCode.USAGE_ERROR, pytest.ExitCode.INTERNAL_ERROR):
        raise RuntimeError(reporter.internal_error or complaints.getvalue().strip()[-500:]
                           or f"pytest ended with {status!r}")


def warm_up() -> None:
    """Run a small test in the fork server, so that its children find pytest's caches filled."""
    Path("test_warm_up.py").write_text("def test_it(monkeypatch):\n    assert monkeypatch\n")
    with pytest.MonkeyPatch.context() as patch, open(os.devnull, "w") as null:
        patch.setattr(sys, "stdout", null)
        pytest.main([*OPTIONS, "-c", os.devnull, "--noconftest", "--disable-plugin-autoload",
                     "--import-mode=importlib", "--capture=no", "test_warm_up.py"])
    sys.modules.pop("test_warm_up", None)
    msgspec.convert({}, Task)
    StudentFiles(os.getcwd()).read()
    private_names.prepare_pytest_main()


def _set_up(top: str) -> None:
    """Give the tests the home, the temporary folder and the streams of an ordinary process."""
    for variable, name in (("HOME", "home"), ("USERPROFILE", "home"), ("TMPDIR", "tmp"),
                           ("TEMP", "tmp")):
        os.environ[variable] = os.path.join(top, name)
        os.makedirs(os.environ[variable], exist_ok=True)
    tempfile.tempdir = None
    os.environ.update(USER="student", GIT_CONFIG_NOSYSTEM="1", PATH=os.pathsep.join([
        os.path.dirname(sys.executable), "/usr/local/bin", os.defpath]))
    sys.stdin, sys.stdout = open(os.devnull), open(os.devnull, "w", encoding="utf-8")


def _preload() -> None:
    """Import, once for all submissions, what pytest.main would."""
    private_names.load_all_of_pytest()
    for plugin in entry_points(group="pytest11"):
        with suppress(Exception):  # pytest will tell of it, if it matters.
            import_module(plugin.module)
    private_names.prepare_pytest_main()
    allow_pools()


_preload()
MACHINERY = Machinery(*PYTEST, *ASSERTING)
