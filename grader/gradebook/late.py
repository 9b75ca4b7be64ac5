"""The late penalty: a share of each part's points for each day begun."""
from datetime import datetime, timedelta
from math import ceil

from grader.course.settings import Late
from grader.lms.student import Attempt, Directory, Student
from grader.record import Report


def days_late(students: list[Student], directory: Directory,
              policy: Late) -> dict[tuple[Student, Attempt], int]:
    if policy.due is None:
        return {}
    extensions = {directory.find(name, "course.toml, [late.extensions]"): due
                  for name, due in policy.extensions.items()}
    days = {}
    for student in students:
        due = extensions.get(student, policy.due)
        for attempt in student.attempts:
            # Canvas says that work was late but not by how much, so charge the least.
            days[student, attempt] = _days(attempt.time, due, policy) if attempt.time else int(
                attempt.marked_late and student not in extensions)
    return days


def _days(time: datetime, due: datetime, policy: Late) -> int:
    overdue = time.replace(tzinfo=time.tzinfo or due.tzinfo) - due
    return max(0, ceil((overdue - timedelta(minutes=policy.grace_minutes)) / timedelta(days=1)))


def apply_late_penalty(report: Report, days: dict[str, int], policy: Late) -> None:
    for part in report.parts:
        percent = min(days[part.id] * policy.percent_per_day, policy.max_percent)
        part.late_penalty = round(part.max_score * percent / 100, 2) if part.handed_in else 0
