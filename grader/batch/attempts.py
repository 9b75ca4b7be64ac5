"""Adds a download's attempts to those that each student has, and decides which one counts."""
from typing import Literal

from msgspec.structs import replace

from grader.batch.intake import Intake
from grader.batch.students import Students
from grader.batch.worker import Fault
from grader.gradebook.gradebook import Gradebook
from grader.gradebook.records import Attempt, Student
from grader.lms.base import Lms
from grader.lms.text import few_of

Arrivals = dict[str, dict[str, Attempt] | Fault]  # By the student's key, and then by part.
Outcome = Literal["counts", "older", "lacks the part"]


def add_attempts(gradebook: Gradebook, intake: Intake, students: Students, arrivals: Arrivals,
                 lms: Lms) -> None:
    part_ids, too_old, lacking = gradebook.assignments[-1].part_ids, set(), set()
    for student in gradebook.students.values():
        student.faults = {part: fault for part, fault in student.faults.items()
                          if part not in part_ids}
    for submitter, student in students.items():
        attempts, outcomes = arrivals[student.key], set()
        for part_id in part_ids:
            if submitter.hand_ins or not student.attempt(part_id):
                student.notes[part_id] = submitter.notes
            if isinstance(attempts, Fault):
                student.faults[part_id] = attempts.message
            elif attempts:
                outcomes.add(_add(intake, student.attempts.setdefault(part_id, []),
                                  replace(attempts[part_id]), part_id, lms))
        if "older" in outcomes:
            too_old.add(student.name)
        elif outcomes == {"lacks the part"}:
            lacking.add(student.name)
    if lacking:
        gradebook.notices.append("The newest upload has none of the files to grade, so earlier "
                                 f"work still counts, for: {few_of(lacking)}.")
    if too_old:
        gradebook.notices.append("The gradebook has newer work than this download, and keeps it, "
                                 f"for: {', '.join(sorted(too_old))}.")


def drop_stand_ins(gradebook: Gradebook, students: Students) -> list[Student]:
    """Take work that now has owners from a group's or a stranger's row. Return those left empty."""
    sources = {submitter.source for submitter in students if submitter.source}
    present, emptied = {student.key for student in students.values()}, []
    for student in gradebook.students.values():
        if student.key not in present and not student.is_listed:
            parts = [part for part in gradebook.assignments[-1].part_ids
                     if (attempt := student.attempt(part)) and attempt.source in sources]
            for part_id in parts:
                del student.attempts[part_id]
            if parts and not student.attempts:
                emptied.append(student)
    return emptied


def note_ungraded_parts(intake: Intake, students: Students, graded: list[str],
                        expected: list[str]) -> None:
    """Mark the rows of those who handed in an expected part that this run leaves out."""
    for submitter, student in students.items():
        if submitter.hand_ins:
            new = intake.parts_with_new_work(submitter, student).intersection(expected)
            student.ungraded = sorted({*student.ungraded, *new} - {*graded})


def _add(intake: Intake, attempts: list[Attempt], new: Attempt, part_id: str, lms: Lms) -> Outcome:
    """Let an attempt count, unless the one that counts is newer, or alone holds the part."""
    if not attempts:
        attempts.append(new)
        return "counts"
    held = attempts[-1]
    is_new = held.submission != new.submission
    if is_new and _is_older(new, attempts, lms.numbers_each_upload):
        return "older"
    if is_new and held.work.is_handed_in and not new.work.is_handed_in:
        return "lacks the part"
    new.lms_deadline = held.lms_deadline
    # For the same upload, a later time is the LMS's correction.
    if (held.upload != new.upload and _came_sooner(held, new)
            and intake.is_same_work(held, new, part_id)):
        new.date_from(held)
    if is_new:
        attempts.append(new)
        return "counts"
    # A download with no roster, or a plain folder, may know less than the last one did.
    known = new if new.source == held.source or new.time else held
    attempts[-1] = replace(known, work=new.work, time=new.time or held.time, result=held.result,
                           first_failed_a_gate=held.first_failed_a_gate)
    return "counts"


def _came_sooner(held: Attempt, new: Attempt) -> bool:
    if held.time:
        return not new.time or held.time.timestamp() < new.time.timestamp()
    return new.marked_late and not held.marked_late and new.source == held.source


def _is_older(new: Attempt, attempts: list[Attempt], names_are_unique: bool) -> bool:
    held = attempts[-1]
    was_seen = any((each.submission, each.item_names) == (new.submission, new.item_names)
                   for each in attempts)
    if new.time and held.time:  # Today's roster may have lent its time to an old download.
        return was_seen if new.time == held.time else new.time.timestamp() < held.time.timestamp()
    return was_seen and names_are_unique and new.item_names != held.item_names
