"""A pytest session over one part's checks. pytest itself starts once, and serves many of these."""
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from types import ModuleType
from typing import Any

import pytest

from grader.judge.importer import Importer
from grader.judge.part_checks import PartChecks
from grader.sandbox.guest import private_names
from grader.sandbox.guest.pytest_session import configure, start_session

UNUSED_PLUGINS = ["legacypath", "tmpdir", "warnings"]
# Each of these costs time in every test, so it is loaded only if a check has one of its words.
OPTIONAL_PLUGINS = {"capture": ("capsys", "capfd", "capteesys", "subtests"), "logging": ("caplog",),
                    "subtests": ("subTest", "subtests"), "skipping": ("skip", "xfail")}
# pytest keeps the fixtures of every file that it has collected, so it is started again at times.
USES_PER_START = 100


class Pytest:
    """pytest, started once for a part. As its own plugin, it learns how each test ends."""

    def __init__(self, checks: PartChecks, *plugins: object) -> None:
        self.on_error: Callable[[BaseException], None] = lambda error: None
        self._checks, self._plugins, self._uses = checks, plugins, 0

    def session(self) -> pytest.Session:
        if self._uses % USES_PER_START == 0:
            unused = [name for name, words in OPTIONAL_PLUGINS.items()
                      if not self._checks.mentions(*words)]
            options = [] if "capture" in unused else ["--capture=no"]
            self._session = start_session(configure([f"--rootdir={self._checks.folder}", *options],
                                                    without=UNUSED_PLUGINS + unused))
            for plugin in (self, *self._plugins):
                self._session.config.pluginmanager.register(plugin)
        self._uses += 1
        return self._session

    def pytest_runtest_makereport(self, item: pytest.Item, call: Any) -> pytest.TestReport:
        """Keep the exception, and spare pytest its own slow account of it."""
        if call.excinfo:
            self.on_error(call.excinfo.value)
        return pytest.TestReport(item.nodeid, ("", None, ""), {},
                                 "failed" if call.excinfo else "passed", None, call.when)


class CheckSession(ExitStack):
    """The checks as they are imported once, for the list or for one sandbox."""

    def __init__(self, runner: Pytest, checks: PartChecks, importer: Importer,
                 on_error: Callable[[BaseException], None]) -> None:
        super().__init__()
        self._session, self._checks, self._importer = runner.session(), checks, importer
        self._config = self._session.config
        self._on_error = runner.on_error = on_error
        self._has_conftests = False
        self.enter_context(importer)
        self.callback(self._tear_down, None)

    def load(self, file: str) -> ModuleType:
        """Import a check file. What goes wrong is raised as it is."""
        if not self._has_conftests:
            for name in sorted(self._checks.sources, key=len):
                if Path(name).name == "conftest.py":
                    self._register(self._importer.load(name))
            self._has_conftests = True
        return self._importer.load(file)

    def collect(self, file: str) -> list[pytest.Item]:
        module = self.load(file)
        node = pytest.Module.from_parent(self._session, path=self._checks.folder / file)
        node.obj = module
        marks = vars(module).get("pytestmark", [])
        for mark in marks if isinstance(marks, list) else [marks]:
            node.add_marker(mark)
        items = _tests_in(node)
        self._config.hook.pytest_collection_modifyitems(session=self._session, config=self._config,
                                                        items=items)
        return items

    def run(self, item: pytest.Item) -> None:
        """The fixtures of its class and module stay set up, as the next test is not known yet."""
        self._tear_down(item)
        self._config.hook.pytest_runtest_protocol(item=item, nextitem=item.parent)

    def call(self, test: Callable[[], None]) -> None:
        """Run a test that needs nothing set up, for a tenth of what collecting it would cost."""
        if failed := pytest.CallInfo.from_call(test, "call", KeyboardInterrupt).excinfo:
            self._on_error(failed.value)

    def _register(self, plugin: object) -> None:
        if not self._config.pluginmanager.is_registered(plugin):
            self._config.pluginmanager.register(plugin, f"slm-{id(plugin)}")
            self.callback(self._config.pluginmanager.unregister, plugin)

    def _tear_down(self, next_item: pytest.Item | None) -> None:
        tear_down = private_names.teardown_of(self._session)
        with suppress(Exception, pytest.fail.Exception):  # Its tests have their verdicts.
            tear_down(next_item)


def _tests_in(node: pytest.Item | pytest.Collector) -> list[pytest.Item]:
    if isinstance(node, pytest.Item):
        return [node]
    return [item for child in node.collect() for item in _tests_in(child)]
