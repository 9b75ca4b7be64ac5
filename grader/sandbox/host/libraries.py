"""Whether the libraries that a course lists are installed, and what installs them.

Run as a program, it prints what pip still has to install. Set-up reads that; grading never does.
"""
import shlex
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib.machinery import PathFinder

from grader.course import HOME, Course, load_course
from grader.course.migrate import package_name
from grader.course.rubric import Rubric
from grader.course.settings import Policy
from grader.errors import GraderError, UsageError
from grader.sandbox.guest.imports import is_standard
from grader.sandbox.host.fork_server import library_folders


def check_installed(course: Course, part_ids: Sequence[str]) -> None:
    """Stop before right code can lose points for a library that this machine lacks."""
    tables = _tables(course, part_ids)
    if missing := dict.fromkeys(name for table in tables for name in _missing(table)):
        command = [sys.executable, "-m", "pip", "install", *_still_to_install(tables)]
        raise GraderError(f"The course lets students import {', '.join(missing)}, which this "
                          f"Python does not have. Run: {shlex.join(command)}")


def packages_for(course: Course, part_ids: Sequence[str]) -> list[str]:
    """Return all that pip must install for these parts on another machine."""
    from importlib.metadata import packages_distributions

    check_installed(course, part_ids)
    providers = packages_distributions()
    packages: set[str] = set()
    for table in _tables(course, part_ids):
        packages.update(table.packages or (package for name in table.libraries
                                           for package in providers.get(name, [])))
    return sorted(packages)


def _tables(course: Course, part_ids: Sequence[str]) -> list[Policy | Rubric]:
    return [course.policy, *(course.rubrics[part_id] for part_id in part_ids)]


def _missing(table: Policy | Rubric) -> list[str]:
    """Look where a sandbox does, which is not everywhere that this process does."""
    return [name for name in table.libraries
            if not (is_standard(name) or PathFinder.find_spec(name, library_folders()))]


def _still_to_install(tables: Sequence[Policy | Rubric]) -> list[str]:
    return sorted({package for table in tables if (missing := _missing(table))
                   for package in table.packages or missing})


def _print_what_set_up_must_install() -> None:
    from importlib.metadata import distributions

    course = load_course(HOME)
    tables = _tables(course, list(course.rubrics))
    absent = {package for table in tables for package in table.packages
              if not any(distributions(name=package_name(package)))}
    for package in sorted({*absent, *_still_to_install(tables)}):
        print(package)


if __name__ == "__main__":
    with suppress(GraderError, UsageError):  # The command that follows set-up will report it.
        _print_what_set_up_must_install()
