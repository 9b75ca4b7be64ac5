"""The official checks as one pytest session: collected once, then run on each submission."""
import sys
from collections.abc import Iterable
from typing import Any, NamedTuple

import pytest

from grader.course import Course
from grader.errors import GraderError
from grader.judge.checks import Details
from grader.judge.explain import MismatchError
from grader.sandbox.guest.pytest_session import open_session

UNUSED_PLUGINS = ["capture", "legacypath", "logging", "skipping", "subtests", "tmpdir", "unittest",
                  "warnings"]


class OfficialCheck(NamedTuple):
    item: pytest.Function
    title: str
    hidden: bool
    details: Details


class Suite:
    """It is also the session's plugin, through which it learns how each check ends."""

    def __init__(self, course: Course, part_ids: Iterable[str]) -> None:
        paths = [course.official / part_id / name
                 for part_id in part_ids for name in course.rubrics[part_id].checks]
        if missing := [path for path in paths if not path.is_file()]:
            raise GraderError(f"The check file {missing[0]} is missing.")
        self._error: BaseException | None = None
        sys.dont_write_bytecode = False  # Rewriting the checks' asserts is too slow to repeat.
        session = open_session(["--import-mode=importlib", f"--rootdir={course.official.parent}",
                                f"--confcutdir={course.official}", *map(str, paths)],
                               without=UNUSED_PLUGINS)
        session.config.pluginmanager.register(self)
        if paths:  # A kit may have no check at all.
            session.config.hook.pytest_collection(session=session)
        items = session.items
        if empty := set(paths) - {item.path for item in items}:
            raise GraderError(f"The check file {min(empty)} holds no check.")
        self._checks = [_describe(item) for item in items]

    def of_part(self, part_id: str) -> list[OfficialCheck]:
        return [check for check in self._checks if check.item.path.parent.name == part_id]

    def run(self, check: OfficialCheck) -> BaseException | None:
        """Run one check through pytest, and return what it raised."""
        self._error = None
        check.item.ihook.pytest_runtest_protocol(item=check.item, nextitem=None)
        return self._error

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if not report.passed:
            raise GraderError(f"The check file {report.nodeid} does not load:\n{report.longrepr}")

    def pytest_runtest_protocol(self, item: pytest.Function) -> bool | None:
        """With no fixture, there is nothing to set up or tear down."""
        if item.fixturenames:
            return None
        call = pytest.CallInfo.from_call(item.runtest, "call", reraise=KeyboardInterrupt)
        self._error = call.excinfo.value if call.excinfo else None
        return True

    def pytest_assertrepr_compare(self, op: str, left: Any, right: Any) -> list[str]:
        if op in ("==", "is"):
            raise MismatchError(actual=left, expected=right)
        return [f"{op}"]

    def pytest_runtest_makereport(self, item: pytest.Item, call: Any) -> pytest.TestReport:
        """Keep the exception, and spare pytest its own slow account of it."""
        if call.excinfo and not self._error:
            self._error = call.excinfo.value
        return pytest.TestReport(item.nodeid, ("", None, ""), {},
                                 "failed" if call.excinfo else "passed", None, call.when)


def _describe(item: Any) -> OfficialCheck:
    details = getattr(item.function, "details", None)
    title = " ".join((item.function.__doc__ or "").split())
    if not (details and details.hint.strip() and details.weight > 0 and title):
        raise GraderError(f"{item.nodeid} needs @check, with a hint and a weight above 0, "
                          "and a docstring for its title.")
    if hasattr(item, "callspec"):
        title = f"{title} [{item.callspec.id}]"
    is_hidden = item.path.name.startswith("hidden")
    return OfficialCheck(item, title.removesuffix("."), is_hidden, details)
