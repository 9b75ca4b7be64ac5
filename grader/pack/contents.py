"""The files of a course and its grader, from which the kit and other bundles are packed."""
import os
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

import msgspec

from grader import add_ons
from grader.course import HOME, HOME_CHECKS, PACKAGE, SETTINGS, Course, read_toml
from grader.course.migrate import package_name
from grader.course.rubric import Table
from grader.files import DOT_SETTINGS
from grader.pack.zips import Files, read
from grader.read.entries import is_clutter
from grader.read.part_files import course_data
from grader.sandbox.host.libraries import packages_for
from grader.suite.plan import Plan, packed_name

SET_UP = ("bootstrap.py", "constraints.txt")


class AddOn(Table, kw_only=True, frozen=True):
    """The shape of an add_on.toml."""

    files: list[str] = []
    ignored: list[str] = []  # Lines for the kit's .gitignore.
    packages: list[str] = []
    targets: dict[str, str] = {}


def add_ons_of(course: Course) -> list[AddOn]:
    return [read_toml(PACKAGE / name / add_ons.MANIFEST, AddOn) for name in course.policy.add_ons]


def course_files(course: Course, plans: Mapping[str, Plan], default_submission: str) -> Files:
    """Return a course that has only these parts, with the grader inside, ready to be set up.

    The hidden checks are in it. The solution, the starter and the planted mistakes are not.
    """
    files = {name: read(HOME / name) for name in SET_UP}
    files["pyproject.toml"] = pyproject(course, plans)
    files["README.md"] = b""  # pyproject.toml cannot be installed without one.
    unused = [PACKAGE / name for name in add_ons.installed() if name not in course.policy.add_ons]
    answers = [HOME_CHECKS, PACKAGE / "authoring/new/example", course.root]
    files |= files_in(PACKAGE, "grader", but=answers + unused)
    files |= {name: read(course.root / name) for each in add_ons_of(course) for name in each.files}
    files |= course_data(course)
    files[SETTINGS] = _policy(course, list(plans), default_submission)
    for part_id, plan in plans.items():
        checks = course.official / part_id
        mistakes = [checks / "mistakes.toml"]
        files |= files_in(course.root / "assignment" / part_id, f"assignment/{part_id}", mistakes)
        files |= files_in(checks, checks_folder(course, part_id), mistakes)
        files[packed_name(part_id)] = msgspec.json.encode(plan)
    return files


def checks_folder(course: Course, part_id: str) -> str:
    return Path(course.policy.checks, part_id).as_posix()


def pyproject(course: Course, plans: Mapping[str, Plan], for_students: bool = False) -> bytes:
    """Return what installs the grader and these parts' libraries, without our tools' settings."""
    tables = msgspec.toml.decode(read(HOME / "pyproject.toml"))
    project, wanted = tables["project"], packages_for(course, list(plans))
    for_checks = {package for plan in plans.values() for package in plan.packages.values()}
    wanted += sorted(for_checks - {*wanted})
    del project["optional-dependencies"]
    project["description"] = course.policy.name
    left_out = set(map(package_name, tables["tool"]["slm"]["staff-only"] if for_students else []))
    left_out -= set(map(package_name, wanted))
    left_out -= {package_name(name) for each in add_ons_of(course) for name in each.packages}
    project["dependencies"] = wanted + [requirement for requirement in project["dependencies"]
                                        if package_name(requirement) not in left_out]
    return msgspec.toml.encode({
        "build-system": tables["build-system"], "project": project,
        "tool": {"hatch": {"build": {"targets": {"wheel": {"packages": ["grader"]}}}}}})


def files_in(top: Path, prefix: str = "", but: Collection[Path] = ()) -> Files:
    """Read a folder, without caches, hidden files and editors' backups."""
    files = {}
    for folder, subfolders, names in os.walk(top):
        for listed in (subfolders, names):
            listed[:] = [name for name in listed if name in DOT_SETTINGS or not (
                is_clutter(name) or name.endswith(("~", "#")) or Path(folder, name) in but)]
        for path in (Path(folder, name) for name in names):
            files[Path(prefix, path.relative_to(top)).as_posix()] = read(path)
    return files


def _policy(course: Course, part_ids: Sequence[str], default_submission: str) -> bytes:
    """Write course.toml anew, as its [late] table and its comments may name students."""
    policy = msgspec.to_builtins(course.policy)
    del policy["late"]
    return msgspec.toml.encode(policy | {
        "parts": list(part_ids), "solution": "", "default_submission": default_submission})
