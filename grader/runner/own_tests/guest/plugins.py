"""The pytest plugin under which a student's own tests run."""
import os
from collections.abc import Callable, Generator
from typing import Any

import pytest
from msgspec.structs import replace

from grader import private_names
from grader.judge import hypothesis_settings
from grader.runner.guest.events import Begun, Ended, Loaded, RunnerEvent, Stub, Stubs
from grader.runner.own_tests.guest.modules import TracingImporter
from grader.runner.own_tests.guest.tracing import Trace
from grader.sandbox.guest import failure, seeding
from grader.sandbox.guest.student_files import StudentFiles
from grader.syntax import stubs_in


class Watcher:
    """Notes how each test ends, what it ran and whether it asserted."""

    def __init__(self, importer: TracingImporter, announce: Callable[[RunnerEvent], None],
                 take_output: Callable[[], tuple[str, str]]) -> None:
        self._folder, self._tracer = importer.folder, importer.tracer
        self._assertions, self._tamper_check = importer.assertions, importer.tamper_check
        self._announce, self._take_output = announce, take_output
        stubs = [Stub(file, line, name) for file in sorted(importer.code_files)
                 for name, line in stubs_in(importer.sources[file])]
        self._stubs = [(os.path.join(self._folder, stub.file), stub) for stub in stubs]
        self._result, self._trace = Ended(""), Trace()
        self._by_fixture: dict[Any, Trace] = {}
        self._by_file: dict[str, Trace] = {}  # What ran as each test file was imported.
        self._is_registered = False
        self.credited = Trace()  # All that counts toward coverage.
        announce(Stubs(stubs))

    def pytest_plugin_registered(self, plugin: object) -> None:
        """pytest first tells of the plugins that it has already, and of this one last."""
        if self._is_registered and StudentFiles(self._folder).is_calling():
            self._tamper_check.note("added a plugin to the grader's pytest")
        self._is_registered |= plugin is self

    @pytest.hookimpl(wrapper=True)
    def pytest_make_collect_report(self, collector: pytest.Collector) -> Generator[None, Any, Any]:
        if not isinstance(collector, pytest.Module):
            return (yield)
        self._begin(collector.nodeid)
        with self._tracer.recording(self._by_file.setdefault(collector.nodeid, Trace())):
            report = yield
        if report.passed:
            self._announce(Loaded())
            return report
        error = getattr(report, "call").excinfo.value
        self._end(outcome="skipped" if report.skipped else "failed",
                  raised=failure.describe(error.__cause__ or error, self._folder))
        return report

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Generator[None, Any, Any]:
        self._begin(item.nodeid)
        hypothesis_settings.override_own(getattr(item, "function", None))
        outcome = yield
        trace = self._trace
        # A test that failed may have stopped short of its assertion.
        asserted = trace.asserted or self._result.outcome != "passed" \
            and self._assertions.are_written_in(getattr(item, "originalname", item.name))
        if asserted and trace.by_file:
            self._credit(item)
        entered = (stub.name for path, stub in self._stubs
                   if any(start == -stub.line for start, _ in trace.arcs(path)))
        self._end(ran_code=bool(trace.by_file), asserted=asserted, stub=next(entered, ""))
        return outcome

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_runtest_call(self) -> Generator[None, Any, Any]:
        with self._tracer.recording(self._trace):
            return (yield)

    pytest_runtest_teardown = pytest_runtest_call

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_fixture_setup(self, fixturedef: Any) -> Generator[None, Any, Any]:
        """Keep what a fixture ran apart: it runs once, and counts for each test that shares it."""
        trace = self._by_fixture[fixturedef] = Trace()
        with self._tracer.recording(trace):
            return (yield)

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, item: pytest.Item,
                                  call: pytest.CallInfo[None]) -> Generator[None, Any, Any]:
        private_names.skip_failure_report(item)
        report = yield
        if call.when != "teardown":
            for fixture in private_names.fixtures_used_by(item):
                self._trace.add(self._by_fixture.get(fixture, Trace()))
        if self._result.outcome in ("", "passed"):
            if report.skipped or hasattr(report, "wasxfail"):
                self._result.outcome = "skipped"
            elif report.failed:
                self._result.outcome, self._result.drew = "failed", seeding.has_drawn()
                if call.excinfo:
                    self._result.raised = failure.describe(call.excinfo.value, self._folder)
            elif report.when == "call":
                self._result.outcome = "passed"
        return report

    def _credit(self, item: pytest.Item) -> None:
        """Code that ran as a test file was imported counts if its tests get values from it."""
        self.credited.add(self._trace)
        file = item.nodeid.partition("::")[0]
        if hasattr(item, "callspec") or self._assertions.shares_values(str(item.path)):
            self.credited.add(self._by_file.get(file, Trace()))

    def _begin(self, name: str) -> None:
        self._announce(Begun(name))
        self._result, self._trace = Ended(name, outcome=""), Trace()
        self._take_output()
        os.chdir(self._folder)
        seeding.seed()

    def _end(self, **fields: Any) -> None:
        result = replace(self._result, **fields)
        if result.outcome == "failed":
            printed = "".join(self._take_output()).replace(self._folder + os.sep, "")
            result.keep_printed(failure.ADDRESS.sub("", printed))
        self._announce(result)
