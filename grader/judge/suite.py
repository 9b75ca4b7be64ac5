"""The list of a course's checks. It is made with no student's code, so it is the same for all."""
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import redirect_stdout
from inspect import CO_ASYNC_GENERATOR, CO_COROUTINE, CO_GENERATOR
from io import StringIO
from traceback import extract_tb
from typing import Any, NamedTuple

import pytest

from grader.course import Course
from grader.errors import GraderError
from grader.judge.checks import Details
from grader.judge.importer import Importer
from grader.judge.part_checks import PartChecks, is_hidden
from grader.judge.placeholder import Placeholder
from grader.judge.session import CheckSession, Pytest
from grader.judge.stand_ins import Fixtures

NO_CASES = "got empty parameter set"  # pytest's reason, where the cases come from the student.


class OfficialCheck(NamedTuple):
    file: str
    function: str  # With its class, if it has one.
    case: int  # Which of the function's parametrized cases it is, and of how many.
    cases: int
    name: str
    title: str
    hidden: bool
    details: Details
    is_plain: bool  # A function with no fixture or mark, which pytest would simply call.


class Suite:
    def __init__(self, course: Course, part_ids: Iterable[str]) -> None:
        self.parts = {part_id: PartChecks(course, part_id) for part_id in part_ids}
        self.runners: dict[str, Pytest] = {}
        self._checks = {part_id: _with_distinct_titles(list(self._list(part)))
                        for part_id, part in self.parts.items()}

    def of_part(self, part_id: str) -> list[OfficialCheck]:
        return self._checks[part_id]

    def _list(self, part: PartChecks) -> Iterator[OfficialCheck]:
        if missing := [file for file in part.rubric.checks if file not in part.sources]:
            raise GraderError(f"The check file {part.folder / missing[0]} is missing.")
        runner = self.runners[part.part_id] = Pytest(part, Fixtures())
        importer = Importer(part, lambda name, reload: Placeholder(), {})
        with warnings.catch_warnings(), redirect_stdout(StringIO()), \
                CheckSession(runner, part, importer, lambda error: None) as session:
            warnings.simplefilter("ignore")
            for file in part.rubric.checks:
                try:
                    items = session.collect(file)
                except pytest.skip.Exception:
                    continue
                except (Exception, SystemExit, pytest.fail.Exception) as error:
                    raise GraderError(f"The check file {file} does not load. "
                                      f"{describe_error(error, part)}") from None
                if not items:
                    raise GraderError(f"The check file {part.folder / file} holds no check.")
                for cases in by_function(items).values():
                    yield from (_describe(file, item, case, len(cases), part)
                                for case, item in enumerate(cases) if not is_left_out(item))


def by_function(items: list[pytest.Item]) -> dict[str, list[pytest.Item]]:
    functions: dict[str, list[pytest.Item]] = {}
    for item in items:
        functions.setdefault(_function_of(item), []).append(item)
    return functions


def describe_error(error: BaseException, part: PartChecks) -> str:
    frames = [frame for frame in extract_tb(error.__traceback__)
              if frame.filename.startswith(part.prefix)]
    place = f"{frames[-1].filename}:{frames[-1].lineno}: " if frames else ""
    return f"{place}{type(error).__name__}: {getattr(error, 'msg', None) or error}" + (
        f" ({error.filename}:{error.lineno})" if isinstance(error, SyntaxError) else "")


def is_left_out(item: Any) -> bool:
    """Say whether a test is marked as skipped, or as expected to fail, whoever's code it meets."""
    for mark in item.iter_markers():
        conditions = mark.args or [mark.kwargs.get("condition", True)]
        if mark.name == "skip" and not str(mark.kwargs.get("reason")).startswith(NO_CASES) or (
                mark.name in ("skipif", "xfail") and any(each is True for each in conditions)):
            return True
    return any(getattr(owner, flag, False) for owner in (item.cls, item.function)
               for flag in ("__unittest_skip__", "__unittest_expecting_failure__"))


def _function_of(item: Any) -> str:
    return ".".join([*(node.name for node in item.listchain() if isinstance(node, pytest.Class)),
                     item.originalname])


def _describe(file: str, item: Any, case: int, cases: int, part: PartChecks) -> OfficialCheck:
    details = getattr(item.function, "details", Details())
    if not details.weight > 0:
        raise GraderError(f"{file}::{item.name} needs a weight above 0.")
    summary = " ".join((item.function.__doc__ or "").strip().partition("\n\n")[0].split())
    title = summary.removesuffix(".") or item.originalname
    if hasattr(item, "callspec"):  # The id of a case is made of its inputs.
        title += f" [case {case + 1}]" if is_hidden(file) else f" [{item.callspec.id}]"
    return OfficialCheck(file, _function_of(item), case, cases, item.name, title, is_hidden(file),
                         details, _is_plain(item, part))


def _is_plain(item: Any, part: PartChecks) -> bool:
    code = getattr(item.function, "__code__", None)
    return bool(code and not code.co_flags & (CO_GENERATOR | CO_COROUTINE | CO_ASYNC_GENERATOR)
                and not (item.cls or item.fixturenames or any(item.iter_markers()))
                and not part.mentions("def pytest_"))


def _with_distinct_titles(checks: list[OfficialCheck]) -> list[OfficialCheck]:
    uses = Counter(check.title for check in checks)
    return [check._replace(title=f"{check.title} ({check.file}, {check.function})")
            if uses[check.title] > 1 else check for check in checks]
