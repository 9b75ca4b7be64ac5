"""Enters the deadlines that an LMS gives, and says where lateness cannot be judged."""
from datetime import datetime

from grader.errors import UsageError
from grader.gradebook.deadlines import is_extended_in_lms
from grader.gradebook.gradebook import Gradebook
from grader.gradebook.records import Student
from grader.lms.text import few_of


def add_lms_deadlines(gradebook: Gradebook,
                      deadlines: list[tuple[Student, datetime | None]]) -> None:
    extended = set()
    for student, deadline in deadlines:
        for part_id in gradebook.assignments[-1].part_ids:
            if attempt := student.attempt(part_id):
                attempt.lms_deadline = deadline
                if is_extended_in_lms(attempt, gradebook.parts[part_id].late):
                    extended.add(student.name)
    if extended:
        gradebook.notices.append("The roster's deadline is later than course.toml's, and holds, "
                                 f"for: {few_of(extended)}.")


def check_extensions(gradebook: Gradebook, part_ids: list[str]) -> None:
    unknown = set()
    for part_id in part_ids:
        late = gradebook.parts[part_id].late
        for name in late.extensions if late.due else ():
            if len(keys := gradebook.directory.find(name, part_id)) > 1:
                ids = " or ".join(sorted(gradebook.students[key].id for key in keys))
                raise UsageError(f"course.toml, [late.extensions]: {name!r} could be {ids}.")
            if not keys:
                unknown.add(name)
    if unknown:
        gradebook.notices.append("course.toml has extensions for students who are not in the "
                                 f"gradebook yet: {', '.join(sorted(unknown))}.")


def warn_of_missing_times(gradebook: Gradebook, part_ids: list[str]) -> None:
    due = [part_id for part_id in part_ids if gradebook.parts[part_id].late.due]
    untimed = sum(any(attempt and attempt.submission and not attempt.time
                      for attempt in map(student.attempt, due))
                  for student in gradebook.students.values())
    if untimed:
        gradebook.notices.append(f"The download or its roster shows no times for {untimed} "
                                 "student(s). Work that the LMS marks as late counts as one day "
                                 "late, and no other such work is penalised.")
