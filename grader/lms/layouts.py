"""Recognises whose download this is by its file names, and sorts the files to their students."""
import re
from contextlib import suppress

from grader.course import Course
from grader.errors import UsageError
from grader.lms.base import Download
from grader.lms.download import Item, OnDisk, visible
from grader.lms.known import FOLDERS, GRADESCOPE, NAMING
from grader.read.entries import UnreadableError
from grader.read.lms_names import parse_any
from grader.read.names import expected_names, meant_as
from grader.read.owners import personal_part

CLASS_WORDS = re.compile(r"class|download|export|students|submissions", re.IGNORECASE)


def find_class(top: Item, course: Course, out: str) -> Download:
    items = _unwrapped(top, course, out)
    if any(map(GRADESCOPE.owns, items)):
        return GRADESCOPE.read_download(items)
    counts = {lms: sum(map(lms.owns, items)) for lms in NAMING}
    lms = max(NAMING, key=counts.__getitem__)
    owners = list(filter(FOLDERS.owns, items))
    if counts[lms] >= max(1, sum(not lms.owns(item) for item in owners)):
        return lms.read_download(items)
    if not owners or _is_one_submission(items, course):
        raise UsageError(f"Found no class in {top.name}. Give an LMS download, or a folder "
                         "with a folder or a zip per student. `slm grade` grades one submission.")
    if _is_zipped_folder(top, owners):
        raise UsageError(f"{top.name} holds one folder, like one student's zip. `slm grade` "
                         "grades one submission. For a class of one, unpack the zip first.")
    return FOLDERS.read_download(items)


def _unwrapped(folder: Item, course: Course, out: str) -> list[Item]:
    """List the top of the class, which may lie inside a folder that only wraps it."""
    items = [item for item in visible(folder) if not isinstance(item, OnDisk) or item.path != out]
    owners = [item for item in items if FOLDERS.owns(item) or _any_lms(item)]
    if len(owners) != 1 or not owners[0].is_folder or _any_lms(owners[0]):
        return items
    inside = visible(owners[0])
    if any(GRADESCOPE.owns(item) or _any_lms(item) for item in inside) or (
            sum(map(FOLDERS.owns, inside)) > 1 and not _holds_work(inside, course)
            and not _is_one_submission(inside, course)):
        return inside + [item for item in items if item is not owners[0]]
    return items


def _holds_work(items: list[Item], course: Course) -> bool:
    expected = {name for rubric in course.rubrics.values() for name in rubric.files}
    return any(item.name in expected or item.name in ("starter", "test_files") for item in items)


def _is_one_submission(items: list[Item], course: Course) -> bool:
    """Say whether these are the folders of one project, such as src/ and tests/."""
    owners = [item for item in items if FOLDERS.owns(item)]
    if {"starter", "grader"} <= {item.name for item in owners}:
        return True
    patterns = expected_names(course)
    people = []  # The expected files in each folder that could be named for a person.
    has_own_work = any(meant_as(item.name, patterns) for item in items)
    for item in owners:
        if personal_part(item.name):
            if not item.is_folder or (names := _expected_in(item, course)):
                people.append(names if item.is_folder else set(patterns))
            if len(people) > 2:
                return False
        elif item.name not in ("starter", "solution") and _expected_in(item, course):
            has_own_work = True
    if len(people) == 2:
        tests = {name for rubric in course.rubrics.values() for name in rubric.tests}
        return any(one <= tests and not other & tests for one, other in (people, people[::-1]))
    return has_own_work or not any(personal_part(item.name) for item in owners)


def _expected_in(folder: Item, course: Course) -> set[str]:
    patterns = expected_names(course)
    with suppress(UnreadableError):
        return {name for entry in folder.entries(course.policy.uploads)
                if (name := meant_as(entry.path.name, patterns))}
    return set(patterns)  # It may hold anything, and its row will name the trouble.


def _is_zipped_folder(download: Item, owners: list[Item]) -> bool:
    return (not isinstance(download, OnDisk) and not CLASS_WORDS.search(download.name)
            and len(owners) == 1 and owners[0].is_folder)


def _any_lms(item: Item) -> bool:
    return bool(parse_any(item.name, item.is_folder))
