"""Recognises whose download this is by its file names, and sorts the files to their students."""
import os
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from grader.course import Course
from grader.errors import UsageError
from grader.lms.download import Item, OnDisk, visible
from grader.lms.student import Attempt, Student
from grader.read.entries import DAMAGE, UnreadableError, is_archive, without_archive_suffix
from grader.read.lms_names import LMS_LAYOUTS, Claim, Receipts, any_claim
from grader.read.names import expected_names, meant_as
from grader.read.owners import personal_part

GRADESCOPE_INDEX = "submission_metadata.yml"
CLASS_WORDS = re.compile(r"class|download|export|students|submissions", re.IGNORECASE)
RECEIPT_BYTES = 1_000_000


class Class(NamedTuple):
    layout: str
    students: list[Student]
    strays: list[str]  # Files that belong to nobody.


def find_class(download: Item, course: Course, out: str) -> Class:
    items = _unwrapped(download, course, out)
    if index := next((item for item in items if item.name == GRADESCOPE_INDEX), None):
        from grader.lms.gradescope_export import read_export  # YAML is slow to import.
        return Class("Gradescope", *read_export(index, items))
    claims = {layout: [claim(item.name, item.is_folder) for item in items]
              for layout, claim in LMS_LAYOUTS.items()}
    layout = max(claims, key=lambda name: sum(map(bool, claims[name])))
    others = [item for item, claim in zip(items, claims[layout]) if not claim and _plain(item)]
    if sum(map(bool, claims[layout])) < max(len(others), 1):
        layout, claims["folders"] = "folders", [_plain(item) for item in items]
    claimed = [(item, claim) for item, claim in zip(items, claims[layout]) if claim]
    if not claimed or layout == "folders" and _is_one_submission(items, course):
        raise UsageError(f"Found no class in {download.name}. Give an LMS download, or a folder "
                         "with a folder or a zip per student. `slm grade` grades one submission.")
    if layout == "folders" and _is_zipped_folder(download, [item for item, _ in claimed]):
        raise UsageError(f"{download.name} holds one folder, like one student's zip. `slm grade` "
                         "grades one submission. For a class of one, unpack the zip first.")
    students = list(_students(_with_receipts(claimed) if layout == "Blackboard" else claimed))
    if layout == "folders":
        _add_short_names(students)
    strays = [item.name for item, claim in zip(items, claims[layout])
              if not claim and (layout, item.name) != ("Brightspace", "index.html")]
    return Class(layout, students, strays)


def _unwrapped(folder: Item, course: Course, out: str) -> list[Item]:
    """List the top of the class, which may lie inside a folder that only wraps it."""
    items = [item for item in visible(folder) if not isinstance(item, OnDisk) or item.path != out]
    owners = [item for item in items if _plain(item) or _any_lms(item)]
    if len(owners) != 1 or not owners[0].is_folder or _any_lms(owners[0]):
        return items
    inside = visible(owners[0])
    if any(item.name == GRADESCOPE_INDEX or _any_lms(item) for item in inside) or (
            sum(bool(_plain(item)) for item in inside) > 1 and not _holds_work(inside, course)
            and not _is_one_submission(inside, course)):
        return inside + [item for item in items if item is not owners[0]]
    return items


def _holds_work(items: list[Item], course: Course) -> bool:
    expected = {name for rubric in course.rubrics.values() for name in rubric.files}
    return any(item.name in expected or item.name in ("starter", "test_files") for item in items)


def _is_one_submission(items: list[Item], course: Course) -> bool:
    """Say whether these are the folders of one project, such as src/ and tests/."""
    owners = [item for item in items if _plain(item)]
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
    return bool(any_claim(item.name, item.is_folder))


def _students(claimed: list[tuple[Item, Claim]]) -> Iterator[Student]:
    by_owner = defaultdict(list)
    for item, claim in claimed:
        by_owner[claim.owner].append((item, claim))
    for theirs in by_owner.values():
        attempts: dict[str, Attempt] = {}
        for item, claim in theirs:
            attempt = attempts.setdefault(claim.attempt, Attempt(time=claim.time))
            attempt.marked_late |= claim.late
            if claim.file or item.is_folder:
                attempt.items.append(replace(item, name=claim.file or item.name))
        if len(attempts) > 1 and not all(attempt.time for attempt in attempts.values()):
            raise UsageError(f"Cannot read the dates of {claim.name}'s attempts, as in "
                             f"{item.name!r}, so the newest is in doubt. Set the LMS to English "
                             "and download again, or remove the older attempts.")
        yield Student(claim.name, claim.id,
                      sorted(attempts.values(), key=lambda attempt: attempt.time or datetime.min))


def _plain(item: Item) -> Claim | None:
    if item.name in ("..", "/") or not item.is_folder and not is_archive(item.name):
        return None
    name = item.name if item.is_folder else without_archive_suffix(item.name)
    return Claim(name, name, name, item.name)


def _add_short_names(students: list[Student]) -> None:
    """Let `lab1-NAME` and `NAME_homework2` answer to NAME, where the whole class is named so."""
    names = [student.id for student in students]
    prefix, suffix = (len(re.sub(r"[^-_ ]*$", "", os.path.commonprefix(texts)))
                      for texts in (names, [name[::-1] for name in names]))
    for student in students if len(students) > 1 else []:
        student.aliases.append(student.id[prefix:len(student.id) - suffix])


def _with_receipts(claimed: list[tuple[Item, Claim]]) -> list[tuple[Item, Claim]]:
    """Take names from Blackboard's receipts: a file name cannot show where a username starts."""
    receipts = Receipts()
    for item, claim in claimed:
        if claim.file is None:
            with suppress(*DAMAGE), item.open() as stream:
                receipts.add(claim.owner, stream.read(RECEIPT_BYTES))
    return [(item, receipts.corrected(claim, item.name)) for item, claim in claimed]
