"""Enters a download, a roster and adjustments in the gradebook. None of it is saved yet."""
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from grader.batch.attempts import Arrivals, add_attempts, drop_stand_ins, note_ungraded_parts
from grader.batch.intake import Intake
from grader.batch.lateness import add_lms_deadlines, check_extensions, warn_of_missing_times
from grader.batch.parts import begin_assignment, parts_meant, set_rules
from grader.batch.request import ClassRequest
from grader.batch.students import enter_students
from grader.batch.worker import Fault
from grader.course import Course
from grader.errors import UsageError
from grader.gradebook.adjustment_rows import AdjustmentRow, read_rows
from grader.gradebook.adjustments import Adjustments
from grader.gradebook.decisions.base import EVERY_PART
from grader.gradebook.gradebook import Gradebook
from grader.gradebook.opening import take_up
from grader.gradebook.records import Assignment, Student
from grader.lms.base import Download
from grader.lms.known import FOLDERS


class Inputs(NamedTuple):
    assignment: Assignment
    part_ids: list[str]
    replaced: list[Student]  # Rows that stood for work whose owner is now known.
    new_decisions: int


def enter_inputs(gradebook: Gradebook, course: Course, request: ClassRequest,
                 given: Download | None) -> Inputs:
    """Check all that the instructor gave, before anything is graded or written."""
    take_up(gradebook, course, request.same_course)
    if not given and not gradebook.assignments:
        raise UsageError(f"{gradebook.folder.path} has no grades yet. Name a download to grade.")
    download, intake = given or Download(FOLDERS, [], []), Intake(gradebook, course)
    intake.refuse_foreign(download.submitters)

    part_ids = request.part_ids or (
        parts_meant(gradebook, course, intake.parts_held(download.submitters)) if given
        else course.choose(gradebook.assignments[-1].part_ids))
    set_rules(gradebook, course, {part_id: intake.starter_work(part_id) for part_id in part_ids})
    assignment = begin_assignment(gradebook, course, part_ids, given)

    students, deadlines = enter_students(gradebook, course, request, download)
    gradebook.index()
    arrivals = {student.key: intake.attempts(submitter, part_ids)
                for submitter, student in students.items()}
    new_decisions = _add_decisions(gradebook, course, request.adjust, arrivals)
    add_attempts(gradebook, intake, students, arrivals, download.lms)
    replaced = drop_stand_ins(gradebook, students)
    note_ungraded_parts(intake, students, part_ids, [] if request.part_ids else course.policy.parts)

    add_lms_deadlines(gradebook, [(students[each], deadlines[each]) for each in deadlines])
    check_extensions(gradebook, part_ids)
    warn_of_missing_times(gradebook, part_ids)
    _tell_of_waiting_decisions(gradebook)
    _tell_of_removed(gradebook, (students[each] for each in students if each.hand_ins))
    return Inputs(assignment, part_ids, replaced, new_decisions)


def _add_decisions(gradebook: Gradebook, course: Course, paths: list[Path],
                   arrivals: Arrivals) -> int:
    """Return how many of them are new."""
    known = len(gradebook.decisions)
    rows: list[AdjustmentRow] = []
    for path in paths:
        if path.suffix.lower() == ".jsonl":  # Another computer's log.
            gradebook.add(gradebook.log.read(path).values())
        else:
            rows += read_rows(path, course)
    coming = {key: each for key, each in arrivals.items() if not isinstance(each, Fault)}
    Adjustments(gradebook, course, coming).add(rows)
    return len(gradebook.decisions) - known


def _tell_of_waiting_decisions(gradebook: Gradebook) -> None:
    if names := sorted({each.name for each in gradebook.ledger.of("")}):
        gradebook.notices.append("Decisions wait for students who are not in the gradebook, or are "
                                 f"misspelt: {', '.join(names)}.")
    parts = Counter(each.part for key in gradebook.students for each in gradebook.ledger.of(key))
    gradebook.notices += [f"{count} decision(s) wait until part {part} is graded."
                          for part, count in parts.items()
                          if part not in (*gradebook.parts, EVERY_PART)]


def _tell_of_removed(gradebook: Gradebook, with_work: Iterable[Student]) -> None:
    if names := sorted(student.name for student in with_work if gradebook.removal_of(student)):
        gradebook.notices.append(f"Left out, as staff removed them: {', '.join(names)}.")
