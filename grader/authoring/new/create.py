"""Writes a new part, and then the settings that only grading it can show."""
import json
import re
import shutil
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from string import Template
from typing import TYPE_CHECKING, Any, NamedTuple

import msgspec

from grader.authoring.new.finding import find_checks
from grader.authoring.new.materials import Materials, read_materials
from grader.authoring.new.measure import SolutionTrial, StarterTrial, try_solution, try_starter
from grader.authoring.new.plan import PartFiles
from grader.course import LAB_SETTINGS, LABS, SETTINGS, is_course, load_course
from grader.course.rubric import Manual, Official
from grader.course.settings import Limits, Policy, Uploads
from grader.errors import GraderError, MachineError, UsageError
from grader.files import cannot_write, write_tree, write_whole

if TYPE_CHECKING:  # nbformat is slow to import.
    from grader.authoring.notebook.part import NotebookPart

HERE = Path(__file__).parent
FIRST_PART = "a"
POINTS = 100
SHARED_TABLES = ("submissions", "style", "randomness")
PARTS_KEY = re.compile(r"""(?m)^[ \t\ufeff]*["']?parts["']?[ \t]*=[ \t]*\[(?:#.*|[^]#])*\]""")


class Place(NamedTuple):
    """Where a new part goes. The folders are relative to the course."""

    root: Path
    part_id: str
    lab: str  # Empty for a part whose solution and starter lie at the top of the course.
    official: str
    is_added: bool  # To a course that is there already.

    @property
    def solution(self) -> Path:
        return Path(LABS, self.lab, "solution") if self.lab else Path("solution")

    @property
    def starter(self) -> Path:
        return self.solution.with_name("starter")

    @property
    def checks(self) -> Path:
        return Path(self.official, self.part_id)

    @property
    def assignment(self) -> Path:
        return Path("assignment", self.part_id)

    def folders(self) -> list[Path]:
        """Return those that hold this part and nothing else."""
        work = [self.solution.parent] if self.lab else [self.solution, self.starter]
        return [self.root / folder for folder in (self.assignment, self.checks, *work)]


class NewPart(NamedTuple):
    plan: "PartFiles | NotebookPart"
    solution: SolutionTrial
    starter: StarterTrial


def example() -> Materials:
    return read_materials([HERE / "example/code"], [HERE / "example/tests"], [])


def place_for(root: Path, part_id: str | None) -> Place:
    """Return where the part goes, unless something is in its way. A named part is a lab."""
    lab = (part_id or "").lower()
    if part_id is not None and not re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,39}", lab):
        raise UsageError(f"{part_id!r} cannot name a part. Use letters, digits, - and _, as in "
                         "lab2.")
    if not is_course(root):
        if root.exists() and (not root.is_dir() or any(root.glob("[!.]*"))):
            raise UsageError(f"{root} exists and is not an empty folder. Nothing was changed.")
        return Place(root.resolve(), lab or FIRST_PART, lab, "checks", False)
    course = load_course(root.resolve())
    if not lab or lab in course.rubrics:
        raise UsageError(f"{root} is a course with part {', '.join(course.rubrics)}. To add a lab, "
                         "give it a new name with --part. Nothing was changed.")
    place = Place(course.root, lab, lab, course.policy.checks, True)
    if taken := [folder for folder in place.folders() if folder.exists()]:
        raise UsageError(f"{taken[0]} is in the way of part {lab}. Nothing was changed.")
    return place


def create(place: Place, materials: "Materials | NotebookPart", like: Policy | None,
           tell: Callable[[str], None]) -> NewPart:
    """Make the part, and its course if need be. `like` lends its penalties and style rules."""
    if isinstance(materials, Materials):
        tell("Asking pytest for the tests...")
        plan: PartFiles | NotebookPart = PartFiles(materials, find_checks(place.root, materials))
    else:
        plan = materials
    try:
        made = _Writer(place, plan, like).write(tell)
        _turn_on(place)
        return made
    except BaseException as error:
        _remove(place)
        raise cannot_write(place.root, error) if isinstance(error, OSError) else error from None


def _turn_on(place: Place) -> None:
    """Add the part to `parts` in course.toml, and keep the rest of that file as it was written."""
    on = load_course(place.root).policy.parts
    if place.part_id not in on:
        path, line = place.root / SETTINGS, f"parts = {_toml([*on, place.part_id])}"
        write_whole(path, PARTS_KEY.sub(lambda _: line, path.read_bytes().decode(), 1).encode())


def _remove(place: Place) -> None:
    if not place.is_added:
        with suppress(OSError):
            (place.root / SETTINGS).unlink()
    for folder in place.folders():
        shutil.rmtree(folder, ignore_errors=True)
        if folder.parent != place.root:
            with suppress(OSError):  # It stays if it holds anything else.
                folder.parent.rmdir()


class _Writer:
    def __init__(self, place: Place, plan: "PartFiles | NotebookPart",
                 like: Policy | None) -> None:
        self._place, self._plan, self._rubric = place, plan, plan.rubric()
        self._policy = Policy(name=place.root.name, parts=[],
                              **{name: getattr(like, name) for name in SHARED_TABLES if like})

    def write(self, tell: Callable[[str], None]) -> NewPart:
        place, plan, starter = self._place, self._plan, StarterTrial(0, True)
        for folder, files in ((place.solution, plan.solution), (place.starter, plan.starter),
                              (place.checks, plan.tests)):
            write_tree(place.root / folder, files)
        self._write_settings(SolutionTrial(Limits()), starter)
        try:
            tell("Trying the solution...")
            solution = try_solution(load_course(place.root, place.lab), place.part_id)
            self._write_settings(solution, starter)
            tell("Trying the starter...")
            starter = try_starter(load_course(place.root, place.lab), place.part_id)
        except MachineError:
            raise
        except GraderError as error:
            return NewPart(plan, SolutionTrial(Limits(), faults=[str(error)]), starter)
        self._write_settings(solution, starter)
        return NewPart(plan, solution, starter)

    def _write_settings(self, solution: SolutionTrial, starter: StarterTrial) -> None:
        place, policy, rubric, limits = self._place, self._policy, self._rubric, solution.limits
        # A student's files may be as large as the solution's, and then some.
        largest = max((len(content) for name, content in self._plan.solution.items()
                       if name.endswith(".py")), default=0)
        found = rubric | {"starter_percent": starter.percent}
        criteria = self._plan.criteria(solution.points or POINTS)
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


def _toml(value: Any) -> str:
    """JSON writes strings, numbers and lists of them as TOML does."""
    return json.dumps(value, ensure_ascii=False)


def _what_earns(rule: Official | Manual) -> str:
    return f"{rule.title.replace('|', '/')}. Marked by hand." if isinstance(rule, Manual) else \
        "The course's tests. Each that passes earns its share."


def _as_code(names: list[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def _filled(name: str, values: Mapping[str, str]) -> str:
    return Template((HERE / f"template/{name}.in").read_text("utf-8")).substitute(values)
