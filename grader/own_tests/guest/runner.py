"""Runs the student's own tests under pytest-cov, with our configuration and none of theirs."""
import os
import re
import sys
import sysconfig
from argparse import Namespace
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import pytest
import pytest_cov.engine  # noqa: F401  (pytest-cov would import it only after the fork.)
from _pytest.assertion import rewrite
from coverage import collector
from coverage.exceptions import CoverageException
from pytest_cov.plugin import CovPlugin

from grader.own_tests.guest.asserts import show_values
from grader.own_tests.guest.events import Collected, FileCoverage, Tampered
from grader.own_tests.guest.plugins import CoverageSwitch, Watcher
from grader.own_tests.guest.tamper_check import TamperCheck
from grader.sandbox.guest import hypothesis_settings
from grader.sandbox.guest.pytest_session import configure, start_session

# Naming our own exclusions drops the default ones, such as "pragma: no cover".
COVERAGE_CONFIG = r"""
[run]
include = {files}
disable_warnings = no-data-collected, trace-changed
[report]
exclude_lines = ^if\s*\(?(__name__\s*==\s*['"]__main__['"]|['"]__main__['"]\s*==\s*__name__)\)?\s*:
    ^if\s+(typing\.)?TYPE_CHECKING:
partial_branches = (?!)
"""
FIXTURE = re.compile(rb"^@(?:pytest\.)?fixture\b.*?^def (\w+)", re.MULTILINE | re.DOTALL)
# Opened in the fork server, so each sandbox is born with pytest already started.
SESSION = start_session(configure(["--rootdir=.", "--capture=no"], without=["warnings"]))
# A test file that names pytest_plugins would bring in a configuration of its own.
setattr(SESSION.config.pluginmanager, "consider_module", lambda module: None)
setattr(rewrite, "rewrite_asserts", show_values)
# Two thirds of coverage's start go on a stack trace for its debug log, and on the same paths.
setattr(collector, "short_stack", str)
setattr(sysconfig, "get_paths", cache(sysconfig.get_paths))


def run(test_files: list[str], covered: list[str], leave_out: list[str],
        announce: Callable[[Any], None]) -> dict[str, FileCoverage]:
    """Announce each test and its result. Give coverage.py's findings for the covered files."""
    folder = Path.cwd()
    sources = {str(path): path.read_bytes() for path in folder.rglob("*.py")
               if not path.name.startswith(("test_", "conftest."))}
    if "hypothesis" in sys.modules:
        hypothesis_settings.load_profile()
    measure = _start_coverage(covered)
    plugins = [Watcher(str(folder), sources, announce), CoverageSwitch(), measure]
    for plugin in plugins:
        SESSION.config.pluginmanager.register(plugin)
    if "conftest.py" not in leave_out and _uses_conftest(test_files):
        shared = _module(folder, "conftest.py")
        if shared.ihook.pytest_make_collect_report(collector=shared).passed:
            SESSION._fixturemanager.parsefactories(holder=shared.obj, node=SESSION)  # No hooks.
    items = [item for name in test_files for item in SESSION.genitems(_module(folder, name))]
    announce(Collected([item.nodeid for item in items]))
    SESSION.items = [item for item in items if item.nodeid not in leave_out]
    SESSION.testsfailed = 0  # A file that cannot be imported must not stop the other.
    SESSION.config.hook.pytest_runtestloop(session=SESSION)
    for plugin in plugins:
        SESSION.config.pluginmanager.unregister(plugin)
    os.chdir(folder)
    is_edited = any(Path(path).read_bytes() != text for path, text in sources.items())
    if is_edited or TAMPER_CHECK.finds_changes():
        announce(Tampered())
        return {}
    findings = {}
    for name in covered:
        with suppress(CoverageException, SyntaxError, UnicodeError):  # A gate reports these.
            findings[name] = _findings(measure.cov_controller.cov, name)
    return findings


def warm_up() -> None:
    """Run small tests in the fork server, so that its children find every cache filled."""
    Path("sample.py").write_text("def double(x):\n    if x:\n        return [2 * x]\n" * 10)
    Path("test_sample.py").write_text("from sample import double\n" + "".join(
        f"def test_{n}():\n    assert double({n}) == [{2 * n}]\n" for n in range(1, 11)))
    run(["test_sample.py"], ["sample.py"], [], lambda event: None)


def _module(folder: Path, name: str) -> pytest.Module:
    return pytest.Module.from_parent(SESSION, path=folder / name, nodeid=name)


def _uses_conftest(test_files: list[str]) -> bool:
    """Say whether a test names a fixture of conftest.py. If none does, it is never imported."""
    if not Path("conftest.py").exists():
        return False
    words = {word for name in test_files for word in re.findall(rb"\w+", Path(name).read_bytes())}
    return not words.isdisjoint(FIXTURE.findall(Path("conftest.py").read_bytes()))


def _start_coverage(covered: list[str]) -> Any:
    Path(".coveragerc").write_text(COVERAGE_CONFIG.format(files=",".join(["-", *covered])), "utf-8")
    options = Namespace(cov_source=[True], cov_config=".coveragerc", cov_report={"": None},
                        cov_branch=True, cov_append=False, cov_fail_under=None, cov_precision=None)
    return CovPlugin(options, SESSION.config.pluginmanager)


def _findings(coverage: Any, file: str) -> FileCoverage:
    analysis = coverage._analyze(file)  # What its reports are made from, at a third of their cost.
    source = Path(file).read_bytes().splitlines()
    run_anyway = analysis.excluded & set(coverage.get_data().lines(os.path.abspath(file)) or ())
    if any(source[line - 1].lstrip().startswith((b"def ", b"class ")) for line in run_anyway):
        coverage.clear_exclude()  # The code hides in a block that is meant not to run.
        analysis = coverage._analyze(file)
    counts = analysis.numbers
    return FileCoverage(
        (counts.n_executed, counts.n_statements), (counts.n_executed_branches, counts.n_branches),
        sorted(analysis.missing),
        [(start, end) for start, ends in analysis.missing_branch_arcs().items() for end in ends])


TAMPER_CHECK = TamperCheck()  # Last, so that it covers this module too.
