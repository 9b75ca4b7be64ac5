"""The files of a course and its grader, from which the kit and other bundles are packed."""
import os
from collections.abc import Collection, Sequence
from pathlib import Path

import msgspec

from grader.course import HOME, PACKAGE, Course
from grader.course.libraries import packages_for
from grader.course.migrate import package_name
from grader.pack.zips import Files, read
from grader.read.entries import is_clutter

SET_UP = ("bootstrap.py", "constraints.txt")


def course_files(course: Course, part_ids: Sequence[str], default_submission: str) -> Files:
    """Return a course that has only these parts, laid out as the checkout is, ready to be set up.

    The hidden checks are in it. The solution, the starter and the catalogue of mistakes are not.
    """
    files = {name: read(HOME / name) for name in SET_UP}
    files["pyproject.toml"] = pyproject(course, part_ids)
    files["README.md"] = b""  # pyproject.toml cannot be installed without one.
    files["assignment/books.toml"] = read(course.root / "assignment/books.toml")
    files["assignment/course.toml"] = _policy(course, part_ids, default_submission)
    files |= files_in(PACKAGE, "grader", but=[PACKAGE / "official", course.root])
    files |= files_in(course.root / "test_files", "test_files")
    for part_id in part_ids:
        checks = course.official / part_id
        files |= files_in(course.root / "assignment" / part_id, f"assignment/{part_id}")
        files |= files_in(checks, f"grader/official/{part_id}", but=[checks / "mistakes.toml"])
    return files


def pyproject(course: Course, part_ids: Sequence[str], for_students: bool = False) -> bytes:
    """Return what installs the grader and these parts' libraries, without our tools' settings."""
    tables = msgspec.toml.decode(read(HOME / "pyproject.toml"))
    project, wanted = tables["project"], packages_for(course, part_ids)
    del project["optional-dependencies"]
    left_out = set(map(package_name, tables["tool"]["slm"]["staff-only"] if for_students else []))
    left_out -= set(map(package_name, wanted))
    project["dependencies"] = wanted + [requirement for requirement in project["dependencies"]
                                        if package_name(requirement) not in left_out]
    return msgspec.toml.encode({
        "build-system": tables["build-system"], "project": project,
        "tool": {"hatch": {"build": {"targets": {"wheel": {"packages": ["grader"]}}}}}})


def files_in(top: Path, prefix: str, but: Collection[Path] = ()) -> Files:
    """Read a folder, without caches, hidden files and editors' backups."""
    files = {}
    for folder, subfolders, names in os.walk(top):
        for listed in (subfolders, names):
            listed[:] = [name for name in listed if not (
                is_clutter(name) or name.endswith(("~", "#")) or Path(folder, name) in but)]
        for path in (Path(folder, name) for name in names):
            files[f"{prefix}/{path.relative_to(top).as_posix()}"] = read(path)
    return files


def _policy(course: Course, part_ids: Sequence[str], default_submission: str) -> bytes:
    """Write course.toml anew, as its [late] table and its comments may name students."""
    policy = msgspec.to_builtins(course.policy)
    del policy["late"]
    return msgspec.toml.encode(
        policy | {"parts": list(part_ids), "default_submission": default_submission})
