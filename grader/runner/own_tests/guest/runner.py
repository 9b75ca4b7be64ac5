"""Runs the student's own tests under pytest and coverage.py, with none of their configuration."""
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

import pytest
from coverage.exceptions import CoverageException

from grader import private_names
from grader.judge import hypothesis_settings
from grader.judge.pytest_session import configure, start_session
from grader.runner.guest.announcer import announcer
from grader.runner.guest.events import Collected, Covered, RunnerEvent
from grader.runner.guest.machinery import PYTEST, Machinery
from grader.runner.own_tests.guest.assertions import Assertions
from grader.runner.own_tests.guest.modules import PLUGINS, TracingImporter, with_helpers
from grader.runner.own_tests.guest.plugins import Watcher
from grader.runner.own_tests.guest.tamper_check import TamperCheck
from grader.runner.own_tests.guest.tracing import Tracer, coverage_of
from grader.sandbox.guest import server

CONFTESTS = ("conftest_above.py", "conftest.py")  # The nearer one's fixtures win.
# Opened in the fork server, so each sandbox is born with pytest already started.
SESSION = start_session(configure(["--rootdir=.", "--capture=no", "--assert=plain"],
                                  without=["warnings"]))


def run(test_files: list[str], code_files: list[str], covered: list[str], given: list[str],
        leave_out: list[str], key: bytes, send: Callable[[Any], None]) -> None:
    """Announce each test and its result, then the coverage of `covered` and of its helpers."""
    importer = _importer_for(code_files)
    tamper_check = importer.tamper_check
    tamper_check.watch(importer.tracer.path_of)
    announce = announcer(send, key, server.current().files, tamper_check.reaches)
    if not any(b"caplog" in source for source in importer.sources.values()):
        SESSION.config.pluginmanager.unregister(name="logging-plugin")  # It slows every test.
    watcher = Watcher(importer, announce, server.current().console.take)
    _run_tests(test_files, leave_out, importer, watcher, announce)
    tamper_check.check_files()
    for changed in MACHINERY.changed():
        tamper_check.note(f"patched {changed}")
    measured = [name for name in with_helpers(covered, importer.sources) if name not in given]
    announce(_coverage(measured, importer, watcher))


def warm_up() -> None:
    """Run small tests in the fork server, so that its children find every cache filled."""
    Path("sample.py").write_text("def double(x):\n    if x:\n        return [2 * x]\n" * 10)
    Path("test_sample.py").write_text("from sample import double\n" + "".join(
        f"def test_{n}():\n    assert double({n}) == [{2 * n}]\n" for n in range(1, 11)))
    importer = _importer_for(["sample.py"])
    watcher = Watcher(importer, lambda event: None, lambda: ("", ""))
    _run_tests(["test_sample.py"], [], importer, watcher, lambda event: None)
    _coverage(["sample.py"], importer, watcher)


def _importer_for(code_files: list[str]) -> TracingImporter:
    folder = Path.cwd()
    sources = {path.relative_to(folder).as_posix(): path.read_bytes()
               for path in sorted(folder.rglob("*.py"))}
    code_files = with_helpers(code_files, sources)
    traced = {str(folder / name): sources[name] for name in code_files}
    tamper_check = TamperCheck(str(folder), traced)
    tracer = Tracer(traced, tamper_check.note)
    return TracingImporter(str(folder), sources, code_files, tracer,
                           Assertions(str(folder), tracer.note_assertion), tamper_check)


def _run_tests(test_files: list[str], leave_out: list[str], importer: TracingImporter,
               watcher: Watcher, announce: Callable[[RunnerEvent], None]) -> None:
    if "hypothesis" in sys.modules:
        hypothesis_settings.load_profile()
    sys.meta_path.insert(0, importer)
    SESSION.config.pluginmanager.register(watcher)
    conftests = [name for name in CONFTESTS if name in importer.sources and name not in leave_out
                 and b"grader." not in importer.sources[name]]  # The kit's own has nothing to lend.
    items: list[pytest.Item] = []
    for name in (*conftests, *test_files):
        module = pytest.Module.from_parent(SESSION, path=Path(importer.folder, name), nodeid=name)
        if name in test_files:
            items += SESSION.genitems(module)
        elif module.ihook.pytest_make_collect_report(collector=module).passed:
            _borrow_from(module.obj)
    announce(Collected([item.nodeid for item in items]))
    SESSION.items = [item for item in items if item.nodeid not in leave_out]
    SESSION.testsfailed = 0  # A file that cannot be imported must not stop the other.
    SESSION.config.hook.pytest_runtestloop(session=SESSION)
    SESSION.config.pluginmanager.unregister(watcher)
    importer.tracer.stop()
    with suppress(ValueError):  # A test may have put another list in its place.
        sys.meta_path.remove(importer)
    os.chdir(importer.folder)


def _borrow_from(conftest: ModuleType) -> None:
    """Take its fixtures and its parameters for tests, but no hook that could change a result."""
    for name in vars(conftest).get(PLUGINS, ()):
        with suppress(Exception):  # The tests that need its fixtures will say so.
            private_names.add_fixtures(SESSION, import_module(name))
    private_names.add_fixtures(SESSION, conftest)
    if generate := vars(conftest).get("pytest_generate_tests"):
        SESSION.config.pluginmanager.register(type("Parameters", (), {
            "pytest_generate_tests": staticmethod(generate)})())


def _coverage(names: list[str], importer: TracingImporter, watcher: Watcher) -> Covered:
    watcher.credited.add(importer.tracer.imports)
    covered = Covered({})
    for name in names:
        path = str(Path(importer.folder, name))
        with suppress(CoverageException, SyntaxError, UnicodeError):  # A gate reports these.
            covered.files[name] = coverage_of(path, importer.sources[name], watcher.credited)
            covered.files[name].hides_code = path in importer.tamper_check.unmeasured
    return covered


# Last, so that it covers this module too.
MACHINERY = Machinery(*PYTEST, "coverage", "coverage.collector", "coverage.parser",
                      "coverage.python", "coverage.results")
MACHINERY.remember()
