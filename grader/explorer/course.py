"""The explorer knows the parts of one course by name, so it refuses any other."""
from pathlib import Path

from grader.course import Course, find_course
from grader.errors import UsageError


def find_our_course(submission: Path | None = None) -> Course:
    course = find_course(submission)
    if "explorer" not in course.policy.add_ons:
        raise UsageError(f"The course in {course.root} does not have this command.")
    return course
