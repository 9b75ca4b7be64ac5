"""Describes the tests that pytest has collected as official checks."""
import warnings
from collections.abc import Iterable, Iterator
from contextlib import redirect_stdout
from inspect import CO_ASYNC_GENERATOR, CO_COROUTINE, CO_GENERATOR
from io import StringIO
from typing import Any
from unittest import TestCase

import pytest

from grader.errors import GraderError
from grader.judge.importer import Importer
from grader.judge.part_checks import PartChecks, is_hidden
from grader.judge.session import CheckSession
from grader.judge.verdict import Details, OfficialCheck
from grader.link.placeholder import Placeholder


def list_with_placeholders(part: PartChecks, file: str) -> list[OfficialCheck]:
    """List a file's checks with no student's code, so that the list is the same for all."""
    with warnings.catch_warnings(), redirect_stdout(StringIO()), \
            Importer(part, lambda name: Placeholder(), {}) as importer:
        warnings.simplefilter("ignore")
        try:
            return list(describe(CheckSession(part, importer, lambda error: None).collect(file)))
        except (Exception, SystemExit, pytest.fail.Exception) as error:
            raise GraderError(f"The check file {file} does not load. "
                              f"{part.describe_error(error)}") from None


def describe(items: Iterable[pytest.Item]) -> Iterator[OfficialCheck]:
    for cases in by_function(items).values():
        yield from (_describe(item, case, len(cases)) for case, item in enumerate(cases))


def by_function(items: Iterable[pytest.Item]) -> dict[tuple[str, str], list[pytest.Item]]:
    functions: dict[tuple[str, str], list[pytest.Item]] = {}
    for item in items:
        functions.setdefault((_file_of(item), _function_of(item)), []).append(item)
    return functions


def _file_of(item: pytest.Item) -> str:
    return item.nodeid.partition("::")[0]


def _function_of(item: Any) -> str:
    return ".".join([*(node.name for node in item.listchain() if isinstance(node, pytest.Class)),
                     getattr(item, "originalname", item.name)])


def _describe(item: Any, case: int, cases: int) -> OfficialCheck:
    file, function = _file_of(item), getattr(item, "function", None)  # A doctest has none.
    details = _details_of(function)
    hidden = is_hidden(file) or bool(details.visibility)
    summary = " ".join((function and function.__doc__ or "").strip().partition("\n\n")[0].split())
    if details.visibility == "hidden":  # Its author expects no student ever to read this.
        summary = ""
    title = summary.removesuffix(".") or getattr(item, "originalname", item.name)
    if details.number:
        title = f"{details.number}) {title}"
    if hasattr(item, "callspec"):  # The id of a case is made of its inputs.
        title += f" [case {case + 1}]" if hidden else f" [{item.callspec.id}]"
    code = getattr(function, "__code__", None)
    is_plain = bool(code and not code.co_flags & (CO_GENERATOR | CO_COROUTINE | CO_ASYNC_GENERATOR)
                    and not (item.cls or item.fixturenames or any(item.iter_markers())))
    return OfficialCheck(item.nodeid, file, _function_of(item), case, cases, item.name, title,
                         hidden, details, is_plain, _line_of(item))


def _line_of(item: Any) -> int:
    kind = getattr(item, "cls", None) or object
    by_alphabet = isinstance(item, pytest.DoctestItem) or issubclass(kind, TestCase)
    return by_alphabet and item.location[1] or 0


def _details_of(function: Any) -> Details:
    """Return what @check says of a test, and what gradescope-utils' decorators do."""
    said = getattr(function, "__dict__", {})
    details = said["details"] if isinstance(said.get("details"), Details) else Details()
    points = 0 if said.get("__leaderboard_column__") else said.get("__weight__")
    visibility = str(said.get("__visibility__") or "visible")
    return details._replace(
        points=None if points is None else float(points), number=str(said.get("__number__", "")),
        visibility="" if visibility == "visible" else visibility,
        in_place_of_errors=str(said.get("__hide_errors__") or ""))
