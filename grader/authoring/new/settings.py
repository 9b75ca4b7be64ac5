"""Writes a new part's rubric and handout, and its course's settings, from the templates."""
import json
import re
from collections.abc import Mapping
from pathlib import Path
from string import Template
from typing import Any

import msgspec

from grader.authoring.draft import Draft
from grader.authoring.new.measure import Trials
from grader.authoring.new.place import Place
from grader.course import LAB_SETTINGS, LABS, SETTINGS, load_course
from grader.course.rubric import Manual, Official
from grader.course.settings import Policy, Uploads
from grader.files import write_tree, write_whole

TEMPLATES = Path(__file__).with_name("template")
POINTS = 100
SHARED_TABLES = ("submissions", "style", "randomness")
PARTS_KEY = re.compile(r"""(?m)^[ \t\ufeff]*["']?parts["']?[ \t]*=[ \t]*\[(?:#.*|[^]#])*\]""")


def write_settings(place: Place, draft: Draft, policy: Policy, trials: Trials) -> None:
    solution, starter = trials
    rubric, limits = draft.rubric, solution.limits
    # A student's files may be as large as the solution's, and then some.
    largest = max((len(content) for name, content in draft.solution.items()
                   if name.endswith(".py")), default=0)
    found = rubric | {"starter_percent": starter.percent}
    criteria = draft.criteria
    if criteria is None:
        criteria = {"official": Official(title="Official checks", points=solution.points or POINTS)}
    values = {
        "points": f"{sum(rule.points for rule in criteria.values()):g}",
        "criteria": msgspec.toml.encode({"criteria": criteria}).decode(),
        "rows": "".join(f"| `{key}` | {rule.points:g} | {_what_earns(rule)} |\n"
                        for key, rule in criteria.items()),
        "name": _toml(policy.name), "part": place.part_id, "title": place.lab or policy.name,
        "quoted_title": _toml(place.lab or policy.name),
        "call_seconds": f"{limits.call_seconds:g}", "part_seconds": f"{limits.part_seconds:g}",
        "memory_mb": f"{limits.memory_mb:g}",
        "uploads": f"\n[uploads]\nsource_kb = {largest // 500}\n"
        if largest * 2 > Uploads().source_kb * 1000 else "",
        "tables": msgspec.toml.encode({name: getattr(policy, name)
                                       for name in SHARED_TABLES}).decode(),
        "keys": "".join(f"{key} = {_toml(value)}\n" for key, value in found.items()
                        if value or key == "checks")
        + ("" if starter.compiles else "starter_compiles = false\n"),
        "files": _as_code(rubric["files"]), "libraries": "".join(
            f", and `{name}`" for name in rubric["libraries"]),
        "given": f"\nYou are given {_as_code(rubric['given'])}. The grader uses its own copy."
        if rubric["given"] else ""}
    files = {f"assignment/{place.part_id}/{name}": _filled(name, values)
             for name in ("rubric.toml", "handout.md")}
    if place.lab:
        files[f"{LABS}/{place.lab}/{LAB_SETTINGS}"] = _filled(LAB_SETTINGS, values)
    if not place.is_added:
        values["limits"] = "" if place.lab else _filled(LAB_SETTINGS, values)
        files[SETTINGS] = _filled("course.toml", values)
    write_tree(place.root, {name: text.encode() for name, text in files.items()})


def turn_on(place: Place) -> None:
    """Add the part to `parts` in course.toml, and keep the rest of that file as it was written."""
    on = load_course(place.root).policy.parts
    if place.part_id not in on:
        path, line = place.root / SETTINGS, f"parts = {_toml([*on, place.part_id])}"
        write_whole(path, PARTS_KEY.sub(lambda _: line, path.read_bytes().decode(), 1).encode())


def _toml(value: Any) -> str:
    """JSON writes strings, numbers and lists of them as TOML does."""
    return json.dumps(value, ensure_ascii=False)


def _what_earns(rule: Official | Manual) -> str:
    return f"{rule.title.replace('|', '/')}. Marked by hand." if isinstance(rule, Manual) else \
        "The course's tests. Each that passes earns its share."


def _as_code(names: list[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def _filled(name: str, values: Mapping[str, str]) -> str:
    return Template((TEMPLATES / f"{name}.in").read_text("utf-8")).substitute(values)
