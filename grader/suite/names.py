"""The names by which `--check` finds a public check."""
from collections import Counter
from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from typing import NamedTuple

from grader.course import Course
from grader.errors import UsageError
from grader.judge.verdict import OfficialCheck
from grader.record import plain
from grader.suite.plan import Plan

HIDDEN = "That check is hidden, so it cannot be run alone."


class Chosen(NamedTuple):
    part_id: str
    check: OfficialCheck


def ids_of(checks: Sequence[OfficialCheck]) -> dict[OfficialCheck, str]:
    """Return the shortest name that tells each public check from the others of its part."""
    uses = Counter(check.name for check in checks if not check.hidden)
    return {check: check.name if uses[check.name] == 1 else check.node
            for check in checks if not check.hidden}


def choose(name: str, course: Course, plans: Mapping[str, Plan]) -> Chosen:
    """Find a check by its test's name, with or without its file, or by its title."""
    def fold(text: str) -> str:
        return text.strip().removesuffix(".").casefold().removeprefix("test_")

    ids = {Chosen(part_id, check): check_id for part_id, plan in plans.items()
           for check, check_id in ids_of(plan.checks).items()}
    found = [each for each in ids if name == ids[each]] or [
        each for each in ids if fold(name) in map(fold, (
            each.check.name, each.check.title, each.check.function, each.check.node))]
    if len(found) == 1:
        return found[0]
    if not found and fold(name) in (
            fold(text) for part_id, plan in plans.items() for text in (
                *(each.title for each in course.rubrics[part_id].withheld),
                *(text for check in plan.checks for text in (check.name, check.title)))):
        raise UsageError(HIDDEN)
    near = get_close_matches(name, ids.values())
    listed = found or [each for each in ids if ids[each] in near] or ids
    problem = "Several public checks are" if found else "No public check is"
    raise UsageError("\n  ".join([
        f"{problem} named {plain(name)!r} in part {' or '.join(plans)}. Choose one:",
        *(f"--part {each.part_id} --check {ids[each]}  ({each.check.title})" for each in listed)]))
