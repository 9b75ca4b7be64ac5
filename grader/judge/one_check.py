"""Runs one public check by its name, in the sandbox as usual."""
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import closing
from difflib import get_close_matches
from typing import NamedTuple

from grader.course import Course
from grader.errors import UsageError
from grader.judge.blame import blame
from grader.judge.explain import script
from grader.judge.gates import load_modules
from grader.judge.official import run_checks
from grader.judge.student import StudentCode
from grader.judge.suite import OfficialCheck, Suite
from grader.record import Check, plain
from grader.sandbox.host.sandboxes import Sandboxes

HIDDEN = "That check is hidden, so it cannot be run alone."


class Chosen(NamedTuple):
    part_id: str
    check: OfficialCheck


class CheckRun(NamedTuple):
    outcome: Check
    script: str = ""  # The calls of a failed check, whole.


def ids_of(checks: Sequence[OfficialCheck]) -> dict[OfficialCheck, str]:
    """Return the shortest name that tells each public check from the others of its part."""
    uses = Counter(check.name for check in checks if not check.hidden)
    return {check: check.name if uses[check.name] == 1 else _full_name(check)
            for check in checks if not check.hidden}


def _full_name(check: OfficialCheck) -> str:
    return "::".join([check.file, *check.function.split(".")[:-1], check.name])


def choose(name: str, suite: Suite) -> Chosen:
    """Find a check by its test's name, with or without its file, or by its title."""
    def fold(text: str) -> str:
        return text.strip().removesuffix(".").casefold().removeprefix("test_")

    ids = {Chosen(part_id, check): check_id for part_id in suite.parts
           for check, check_id in ids_of(suite.of_part(part_id)).items()}
    found = [each for each in ids if name == ids[each]] or [
        each for each in ids if fold(name) in map(fold, (
            each.check.name, each.check.title, each.check.function, _full_name(each.check)))]
    if len(found) == 1:
        return found[0]
    if not found and fold(name) in (
            fold(text) for part_id, part in suite.parts.items() for text in (
                *(each.title for each in part.rubric.withheld),
                *(text for check in suite.of_part(part_id) for text in (check.name, check.title)))):
        raise UsageError(HIDDEN)
    near = get_close_matches(name, ids.values())
    listed = found or [each for each in ids if ids[each] in near] or ids
    problem = "Several public checks are" if found else "No public check is"
    raise UsageError("\n  ".join([
        f"{problem} named {plain(name)!r} in part {' or '.join(suite.parts)}. Choose one:",
        *(f"--part {each.part_id} --check {ids[each]}  ({each.check.title})" for each in listed)]))


def run_one(chosen: Chosen, files: Mapping[str, bytes], suite: Suite, course: Course,
            sandboxes: Sandboxes) -> CheckRun:
    """Run it even if a check that it needs would fail. A file that does not load is told."""
    check = chosen.check._replace(details=chosen.check.details._replace(needs=""))
    with closing(StudentCode(sandboxes, course, suite.parts[chosen.part_id], files)) as student:
        unloaded = load_modules(student)
        with closing(run_checks([check], suite.runners[chosen.part_id], student)) as run:
            verdict = next(run, None)
            if not verdict:
                raise UsageError("That check skips itself, so there is nothing to run.")
            calls = script(student) if verdict.outcome.status == "failed" else ""
        blame([verdict], student)
    if unloaded and verdict.outcome.status == "not_run":
        return CheckRun(unloaded[0])
    return CheckRun(verdict.outcome, calls)
