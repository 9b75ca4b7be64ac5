"""The pytest plugins under which a student's own tests run."""
import inspect
import os
import sys
import threading
from collections.abc import Callable, Generator
from types import FrameType
from typing import Any

import pytest
from msgspec.structs import replace

from grader.own_tests.guest.events import Begun, Ended, Loaded, Stubs
from grader.sandbox.guest import failure, hypothesis_settings, seeding
from grader.sandbox.guest.syntax import stubs_in


class CoverageSwitch:
    """A pytest plugin that has coverage trace the tests, and not pytest's work between them."""

    def __init__(self) -> None:
        self.tracer = sys.gettrace()
        sys.settrace(None)

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_runtest_call(self) -> Generator[None, Any, Any]:
        outer = sys.gettrace()
        sys.settrace(self.tracer)
        try:
            return (yield)
        finally:
            sys.settrace(outer)

    pytest_make_collect_report = pytest_fixture_setup = pytest_runtest_call
    pytest_runtest_teardown = pytest_runtest_call


class Watcher:
    """A pytest plugin that notes how each test ends, and whether it ran the student's code."""

    def __init__(self, folder: str, sources: dict[str, bytes],
                 announce: Callable[[Any], None]) -> None:
        self.folder, self.sources, self.announce = folder, sources, announce
        self.stubs = {(path, line): name for path, source in sources.items()
                      for name, line in stubs_in(source)}
        self.result = Ended("")
        self.reached: dict[str, Any] = {}  # Whether the student's code ran, and which stub.
        self.by_fixture: dict[Any, dict[str, Any]] = {}
        announce(Stubs([(os.path.relpath(path), line, name)
                        for (path, line), name in self.stubs.items()]))

    @pytest.hookimpl(wrapper=True)
    def pytest_make_collect_report(self, collector: pytest.Collector) -> Generator[None, Any, Any]:
        if not isinstance(collector, pytest.Module):
            return (yield)
        self._begin(collector.nodeid)
        report = yield
        if report.passed:
            self.announce(Loaded())
            return report
        error = getattr(report, "call").excinfo.value
        self._end(outcome="skipped" if report.skipped else "failed",
                  raised=failure.describe(error.__cause__ or error, self.folder))
        return report

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Generator[None, Any, Any]:
        self._begin(item.nodeid)
        hypothesis_settings.override_own(getattr(item, "function", None))
        outcome = yield
        self._end()
        return outcome

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_runtest_call(self) -> Generator[None, Any, Any]:
        threading.setprofile(self._note_call)
        outer = sys.getprofile()  # A test may ask for a fixture while it runs.
        sys.setprofile(self._note_call)
        try:
            return (yield)
        finally:
            sys.setprofile(outer)

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_fixture_setup(self, fixturedef: Any) -> Generator[None, Any, Any]:
        """Keep what a fixture ran apart: it runs once, and counts for each test that shares it."""
        outer, self.reached = self.reached, self.by_fixture.setdefault(fixturedef, {})
        self.reached.clear()
        try:
            return (yield from self.pytest_runtest_call())
        finally:
            self.reached = outer

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, item: pytest.Item,
                                  call: pytest.CallInfo[None]) -> Generator[None, Any, Any]:
        # pytest's own account of a failure reads every source file on the stack, which is slow.
        setattr(item, "_repr_failure_py", lambda *args, **options: "")
        report = yield
        if call.when != "teardown":
            for fixture in getattr(item, "_request")._fixture_defs.values():
                self.reached.update(self.by_fixture.get(fixture, {}))
        if self.result.outcome in ("", "passed"):
            if report.skipped or hasattr(report, "wasxfail"):
                self.result.outcome = "skipped"
            elif report.failed:
                self.result.outcome, self.result.drew = "failed", seeding.has_drawn()
                if call.excinfo:
                    self.result.raised = failure.describe(call.excinfo.value, self.folder)
            elif report.when == "call":
                self.result.outcome = "passed"
        return report

    def _begin(self, name: str) -> None:
        self.announce(Begun(name))
        self.result = Ended(name, outcome="")
        self.reached = {}
        os.chdir(self.folder)
        seeding.seed()

    def _end(self, **result: Any) -> None:
        self.announce(replace(self.result, **self.reached, **result))

    def _note_call(self, frame: FrameType, event: str, _: Any) -> None:
        code = frame.f_code
        if code.co_filename in self.sources and code.co_flags & inspect.CO_OPTIMIZED:
            self.reached["ran_code"] = True
            if not self.stubs:
                sys.setprofile(None)  # There is no more to learn, and watching is slow.
            elif stub := self.stubs.get((code.co_filename, code.co_firstlineno)):
                self.reached.setdefault("stub", stub)
