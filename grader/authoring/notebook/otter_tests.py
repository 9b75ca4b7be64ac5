"""Reads the test cells of one of Otter's questions, and shares out its points as Otter does."""
import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import yaml
from msgspec.structs import replace
from nbformat import NotebookNode

from grader.authoring.notebook.source import Source, points_in
from grader.errors import UsageError
from grader.runner.notebook.tests import Case, Kind, Test

HIDDEN = re.compile(r"(?i)[ \t]*#.*\bhidden\b.*\n?")
CONFIG = re.compile(
    r"(?i).*#\s*BEGIN\s*TEST\s*CONFIG.*\n((?:.*\n)*?).*#\s*END\s*TEST\s*CONFIG.*\n?")


class _TestCell(NamedTuple):
    case: Case
    settings: dict[str, Any]


def settings_in(text: str) -> dict[str, Any]:
    try:
        settings = yaml.safe_load(text) or {}
    except yaml.YAMLError as error:
        raise UsageError(f"its settings are not YAML: {error}") from None
    if not isinstance(settings, dict):
        raise UsageError("its settings are not lines of the form `key: value`")
    return settings


def add_tests(source: Source, question: Mapping[str, Any], cells: Sequence[NotebookNode],
              kind: Kind) -> None:
    name, read = question["name"], list(map(_read, cells))
    points = _points(question.get("points"), [each.settings.get("points") for each in read])
    if question.get("all_or_nothing"):
        whole = Test(place=name, name=name, title=name, kind=kind, points=sum(points),
                     cases=[each.case for each in read])
        visible = [each.case for each in read if not each.settings["hidden"]]
        source.add(whole, replace(whole, cases=visible) if visible else None)
        return
    for number, ((case, settings), share) in enumerate(zip(read, points), 1):
        test = Test(place=name, name=f"{name}-{number}", title=f"{name}, test {number}", kind=kind,
                    cases=[case], points=share, hint=str(settings.get("failure_message") or ""))
        source.add(test, None if settings["hidden"] else test)


def _read(cell: NotebookNode) -> _TestCell:
    code, hidden = cell.source, HIDDEN.match(cell.source)
    settings = {"hidden": bool(hidden)}
    code = code[hidden.end():] if hidden else code
    if config := CONFIG.match(code):
        code, settings = code[config.end():], settings | settings_in(config[1])
    output = "".join(each.text if each.get("name") == "stdout" else each.data.get("text/plain", "")
                     for each in cell.outputs
                     if each.get("name") == "stdout" or each.output_type == "execute_result")
    return _TestCell(Case(code, output), settings)


def _points(total: Any, own: list[Any]) -> list[float]:
    if isinstance(total, dict):
        total = points_in(total.get("each", 1)) * len(own)
    elif isinstance(total, list):
        if len(total) != len(own):
            raise UsageError(f"`points` has {len(total)} numbers, for {len(own)} tests")
        total, own = None, total
    priced = sum(points_in(points) for points in own if points is not None)
    left = (0 if priced else 1) if total is None else round(points_in(total) - priced, 9)
    if left < 0:
        raise UsageError("the tests have more points than their question")
    return [left / own.count(None) if points is None else float(points) for points in own]
