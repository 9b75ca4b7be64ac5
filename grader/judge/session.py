"""A pytest session over one part's checks. pytest itself starts once, and serves many of these."""
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import pytest

from grader.judge.importer import Importer
from grader.judge.part_checks import PartChecks
from grader.judge.pytest_session import configure, start_session

# A check that needs one of these runs beside.
UNUSED_PLUGINS = ["legacypath", "logging", "skipping", "tmpdir", "warnings"]
# pytest keeps the fixtures of every file that it has collected, so it is started again at times.
USES_PER_START = 100


class _Pytest:
    """pytest, started once for a part. As its own plugin, it learns how each test ends."""

    def __init__(self, checks: PartChecks) -> None:
        self.on_error: Callable[[BaseException], None] = lambda error: None
        self._checks, self._uses = checks, 0

    def session(self) -> pytest.Session:
        if self._uses % USES_PER_START == 0:
            self._session = start_session(configure(
                [f"--rootdir={self._checks.folder}", "--capture=no"], without=UNUSED_PLUGINS))
            self._session.config.pluginmanager.register(self)
        self._uses += 1
        return self._session

    def pytest_runtest_makereport(self, item: pytest.Item, call: Any) -> pytest.TestReport:
        """Keep the exception, and spare pytest its own slow account of it."""
        if call.excinfo:
            self.on_error(call.excinfo.value)
        return pytest.TestReport(item.nodeid, ("", None, ""), {},
                                 "failed" if call.excinfo else "passed", None, call.when)


_pytest_for = lru_cache(maxsize=16)(_Pytest)


class CheckSession:
    """The checks as they are imported once, for the list or for one sandbox."""

    def __init__(self, checks: PartChecks, importer: Importer,
                 on_error: Callable[[BaseException], None]) -> None:
        self._checks, self._importer = checks, importer
        runner = _pytest_for(checks)
        self._session, runner.on_error = runner.session(), on_error

    def collect(self, file: str) -> list[pytest.Item]:
        """What goes wrong as the file is imported is raised as it is."""
        node = pytest.Module.from_parent(self._session, path=self._checks.folder / file,
                                         nodeid=file)
        node.obj = self._importer.load(file)
        return _tests_in(node)

    def run(self, item: pytest.Item) -> None:
        """Nothing stays set up: a check that shares a fixture with another runs beside."""
        item.config.hook.pytest_runtest_protocol(item=item, nextitem=None)


def _tests_in(node: pytest.Item | pytest.Collector) -> list[pytest.Item]:
    if isinstance(node, pytest.Item):
        return [node]
    return [item for child in node.collect() for item in _tests_in(child)]
