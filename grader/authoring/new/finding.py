"""Finds the checks among an instructor's files, as pytest would."""
from contextlib import closing
from pathlib import Path, PurePosixPath

from grader.authoring.new.materials import Materials
from grader.authoring.new.sources import holds_tests, is_named_as_checks
from grader.course import Course
from grader.course.settings import Limits, Policy
from grader.errors import UsageError
from grader.judge.part_checks import is_hidden
from grader.runner.account import account_of
from grader.runner.guest.events import STARTING
from grader.sandbox.host.sandboxes import Sandboxes
from grader.suite.discovery import discover
from grader.suite.libraries import imports_in

ROOMY = Limits(memory_mb=4000)
NO_TEST = ("Found no test among --tests. A test is a function whose name starts with `test`, by "
           "itself or in a test class.")


def find_checks(root: Path, materials: Materials) -> list[str]:
    """Return the files that hold tests, public ones first. A solution's may hold doctests."""
    solution, tests = materials.solution, materials.tests
    files = {**solution, **tests}
    likely = [name for name, content in tests.items() if holds_tests(name, content)]
    also = [name for name in tests if name.endswith(".py") and not name.endswith("conftest.py")
            and (is_named_as_checks(name) or name in materials.named)]
    preload = sorted({module for module, is_at_once in imports_in(files, {}) if is_at_once})
    course = Course(root, root, Policy(name="", parts=[], solution="", limits=ROOMY), {})
    with closing(Sandboxes(course, trust=True)) as sandboxes:
        found, run = discover(files, sandboxes, preload, also)
        if not (found or run.results) and likely:
            found, run = discover(files, sandboxes, preload, likely)
    if (unstarted := run.problem_with(STARTING)) and not found:
        raise UsageError("pytest does not start on these files.\n"
                         + account_of("", unstarted, run.layout).message)
    if mixed := [file for file, checks in found.items() if file not in tests
                 and file.endswith(".py")
                 and not all(_is_doctest_of(file, check.name) for check in checks)]:
        raise UsageError("\n".join(f"pytest finds tests in {file}, which students would hand in. "
                                   "Move them to a file of their own, and name it under --tests."
                                   for file in mixed))
    # A file that does not load is kept, so that the trial of the solution says why.
    unloaded = [name for name in run.results if name in likely
                or name in tests and name not in also]
    if not (checks := list(dict.fromkeys([*found, *unloaded]))):
        raise UsageError(NO_TEST)
    return sorted(checks, key=is_hidden)


def _is_doctest_of(file: str, test: str) -> bool:
    return PurePosixPath(file.removesuffix("/__init__.py")).stem in test.split(".")
