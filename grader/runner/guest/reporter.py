"""The pytest plugin that announces how each check ends. It decides nothing that pytest does not."""
import os
import sys
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager
from typing import Any

import pytest

from grader.judge import hypothesis_settings
from grader.judge.listing import describe
from grader.runner.guest import gs_utils
from grader.runner.guest.events import (STARTING, Begun, Ended, Listed, Loaded, Recorded,
                                        RunnerEvent, Task, Typed)
from grader.runner.guest.keyboard import Keyboard
from grader.runner.guest.tampering import Tampering
from grader.sandbox.guest import failure, server
from grader.sandbox.guest.messages import Raised
from grader.sandbox.guest.student_files import StudentFiles

Hook = Generator[None, Any, Any]


class Reporter:
    def __init__(self, task: Task, files: StudentFiles, tampering: Tampering,
                 announce: Callable[[RunnerEvent], None]) -> None:
        self._task, self._baseline, self._files = task, task.baseline, files
        self._tampering, self._announce = tampering, announce
        self._result, self._skips = Ended(""), 0
        self._keyboard = Keyboard()
        self._test: Any = None  # The function under way.
        self.internal_error = ""

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_load_initial_conftests(self) -> Hook:
        if "hypothesis" in sys.modules:
            hypothesis_settings.load_profile()
        with self._announced(STARTING):
            yield
        self._announce(Loaded())

    @pytest.hookimpl(wrapper=True)
    def pytest_make_collect_report(self, collector: pytest.Collector) -> Hook:
        if isinstance(collector, pytest.Session):
            return (yield)
        with self._announced(collector.nodeid):
            report = yield
        if report.passed:
            self._announce(Loaded())
        else:
            self._note_error(getattr(report, "call").excinfo.value)
            self._end("skipped" if report.skipped else "failed", report)
        return report

    @pytest.hookimpl(wrapper=True)
    def pytest_collection_finish(self, session: pytest.Session) -> Hook:
        yield
        task, done = self._task, set(self._task.done)
        # In a file of the student's, only the reference's doctests count.
        items = [item for item in session.items if isinstance(item, pytest.DoctestItem)
                 or not self._files.name_of(str(item.path))]
        self._announce(Listed(list(describe(items))))
        session.items[:] = [item for item in items if not task.only_lists
                            and item.nodeid not in done and task.only in ("", item.nodeid)]

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Hook:
        self._test = getattr(item, "function", None)
        hypothesis_settings.override_own(self._test)
        with self._announced(item.nodeid):
            if self._task.traces:
                self._result.typed = self._keyboard.typed = Typed()
            outcome = yield
        if self._task.records and self._skips:
            self._baseline.skips[item.nodeid] = self._skips
        if self._skips > self._baseline.skips.get(item.nodeid, 0):
            self._note_outcome("skipped")
        self._end(self._result.outcome or "failed")
        return outcome

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_runtest_call(self) -> Hook:
        """Trace only where the student's code can run, as tracing slows pytest down too."""
        tracer = server.current().tracer
        if not self._task.traces or tracer.is_on:
            return (yield)
        tracer.start(self._keyboard.on_call)
        try:
            return (yield)
        finally:
            self._result.ran += tracer.stop()

    pytest_fixture_setup = pytest_runtest_call

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, item: pytest.Item, call: pytest.CallInfo[None]) -> Hook:
        report = yield
        if call.excinfo and (report.failed or not self._result.raised):
            self._note_error(call.excinfo.value, replace=self._result.outcome != "failed")
        if report.failed and self._result.raised and not isinstance(item, pytest.Function) \
                and "NotImplementedError" not in self._result.raised.kinds:
            self._result.raised.kinds, self._result.raised.text = [], self._cleaned(
                report.longreprtext)[-failure.MAX_TEXT:]
        return report

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        is_subtest = isinstance(report, pytest.SubtestReport)
        if report.failed:
            self._note_outcome("failed")
        elif is_subtest:
            self._skips += report.skipped
        elif report.skipped or hasattr(report, "wasxfail"):
            self._note_outcome("skipped")
        elif report.when == "call" and report.passed:
            if not self._result.outcome:
                self._look_for_rigging()
            self._note_outcome("passed")
        if report.when == "call" and not is_subtest and (score := gs_utils.take_score(self._test)):
            self._note_score(*score)
        if self._result.outcome == "failed":
            self._note_printed(report)

    def pytest_internalerror(self, excinfo: pytest.ExceptionInfo[BaseException]) -> None:
        self.internal_error = self._cleaned(excinfo.exconly())

    def pytest_sessionfinish(self) -> None:
        if self._task.records:
            self._announce(Recorded(self._baseline))

    @contextmanager
    def _announced(self, name: str) -> Iterator[None]:
        """What gets past pytest, such as exit() during an import, ends the run."""
        self._result, self._skips = Ended(name, outcome=""), 0
        self._tampering.questioner.begin()
        self._announce(Begun(name))
        try:
            yield
        except BaseException as error:
            self._note_error(error)
            self._end("failed")
            raise

    def _look_for_rigging(self) -> None:
        if rigged := self._tampering.questioner.found:
            self._result.outcome, self._result.raised = "failed", rigged
            gs_utils.take_score(self._test)

    def _note_score(self, points: float, most: float) -> None:
        """As in Gradescope, the points stand even if the test went on to fail."""
        if self._result.outcome == "passed" and not points >= most:
            self._result.outcome = "failed"
            self._result.raised = Raised(text=f"This test gave {points:g} of {most:g} points.")
        if points > 0 and most > 0 and not self._tampering.questioner.found:
            self._result.share = min(1, points / most)

    def _note_outcome(self, outcome: str) -> None:
        if outcome == "failed" or self._result.outcome in ("", "passed"):
            self._result.outcome = outcome

    def _note_error(self, error: BaseException, replace: bool = True) -> None:
        if replace or not self._result.raised:
            self._result.raised = self._described(error)

    def _described(self, error: Any) -> Raised:
        """Look inside the errors in which pytest and doctest wrap the real one."""
        if type(error).__name__ in ("CollectError", "ConftestImportFailure"):
            error = error.__cause__ or error
        elif type(error).__name__ == "UnexpectedException":
            error = error.exc_info[1]
        return failure.describe(error, self._files.folder)

    def _note_printed(self, report: pytest.TestReport | pytest.CollectReport) -> None:
        if printed := report.capstdout + report.capstderr:
            self._result.keep_printed(self._cleaned(printed))

    def _cleaned(self, text: str) -> str:
        return failure.ADDRESS.sub("", text.replace(self._files.folder + os.sep, ""))

    def _end(self, outcome: str, report: pytest.CollectReport | None = None) -> None:
        self._result.outcome = outcome
        if report:
            self._note_printed(report)
        if outcome == "passed":
            self._result.raised = None
        self._tampering.look()
        self._announce(self._result)
