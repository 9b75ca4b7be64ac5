"""Writes a new course, and then the settings that only grading it can show."""
import json
import shutil
from collections.abc import Callable, Mapping
from pathlib import Path
from string import Template
from typing import Any, NamedTuple

import msgspec

from grader.course import SETTINGS, load_course
from grader.course.new.finding import find_checks
from grader.course.new.materials import Materials, read_materials
from grader.course.new.measure import StarterTrial, try_solution, try_starter
from grader.course.new.plan import PartFiles
from grader.course.settings import Limits, Policy, Uploads
from grader.errors import GraderError, MachineError, UsageError
from grader.files import cannot_write, write_tree

HERE = Path(__file__).parent
PART = "a"
FOLDERS = ("assignment", "checks", "solution", "starter")
SHARED_TABLES = ("submissions", "style", "randomness")


class NewCourse(NamedTuple):
    plan: PartFiles
    checks: int
    ways: list[str]  # Which files run beside, and why.
    starter: StarterTrial
    faults: list[str]  # What keeps the solution from full marks.


def example() -> Materials:
    return read_materials([HERE / "example/code"], [HERE / "example/tests"], [])


def create(root: Path, materials: Materials, like: Policy | None,
           tell: Callable[[str], None]) -> NewCourse:
    """Make the course in a new or empty folder. `like` lends its penalties and style rules."""
    if root.exists() and (not root.is_dir() or any(root.glob("[!.]*"))):
        raise UsageError(f"{root} exists and is not an empty folder. Nothing was changed.")
    tell("Asking pytest for the tests...")
    plan = PartFiles(materials, find_checks(root.resolve(), materials))
    writer = _Writer(root.resolve(), plan, like)
    try:
        return writer.write(tell)
    except BaseException as error:
        for name in FOLDERS:
            shutil.rmtree(root / name, ignore_errors=True)
        raise cannot_write(root, error) if isinstance(error, OSError) else error from None


class _Writer:
    def __init__(self, root: Path, plan: PartFiles, like: Policy | None) -> None:
        self._root, self._plan, self._rubric = root, plan, plan.rubric()
        self._policy = Policy(name=root.name, parts=[PART],
                              **{name: getattr(like, name) for name in SHARED_TABLES if like})

    def write(self, tell: Callable[[str], None]) -> NewCourse:
        plan, starter = self._plan, StarterTrial(0, True)
        for folder, files in (("solution", plan.solution), ("starter", plan.starter),
                              (f"checks/{PART}", plan.tests)):
            write_tree(self._root / folder, files)
        self._write_settings(Limits(), starter)
        try:
            tell("Trying the solution...")
            limits, checks, ways, faults = try_solution(load_course(self._root), PART)
            self._write_settings(limits, starter)
            tell("Trying the starter...")
            starter = try_starter(load_course(self._root), PART)
        except MachineError:
            raise
        except GraderError as error:
            return NewCourse(plan, 0, [], starter, [str(error)])
        self._write_settings(limits, starter)
        return NewCourse(plan, checks, ways, starter, faults)

    def _write_settings(self, limits: Limits, starter: StarterTrial) -> None:
        policy, rubric = self._policy, self._rubric
        tables = {name: getattr(policy, name) for name in SHARED_TABLES}
        # A student's files may be as large as the solution's, and then some.
        largest = max(len(content) for name, content in self._plan.solution.items()
                      if name.endswith(".py"))
        if largest * 2 > Uploads().source_kb * 1000:
            tables["uploads"] = {"source_kb": largest // 500}
        found = rubric | {"starter_percent": starter.percent}
        values = {
            "name": _toml(policy.name), "title": policy.name,
            "call_seconds": f"{limits.call_seconds:g}", "part_seconds": f"{limits.part_seconds:g}",
            "memory_mb": f"{limits.memory_mb:g}", "tables": msgspec.toml.encode(tables).decode(),
            "keys": "".join(f"{key} = {_toml(value)}\n" for key, value in found.items() if value)
            + ("" if starter.compiles else "starter_compiles = false\n"),
            "files": _as_code(rubric["files"]), "libraries": "".join(
                f", and `{name}`" for name in rubric["libraries"]),
            "given": f"\nYou are given {_as_code(rubric['given'])}. The grader uses its own copy."
            if rubric["given"] else ""}
        write_tree(self._root, {
            SETTINGS: _filled("course.toml", values),
            f"assignment/{PART}/rubric.toml": _filled("rubric.toml", values),
            f"assignment/{PART}/handout.md": _filled("handout.md", values)})


def _toml(value: Any) -> str:
    """JSON writes strings, numbers and lists of them as TOML does."""
    return json.dumps(value, ensure_ascii=False)


def _as_code(names: list[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def _filled(name: str, values: Mapping[str, str]) -> bytes:
    return Template((HERE / f"template/{name}.in").read_text("utf-8")).substitute(values).encode()
