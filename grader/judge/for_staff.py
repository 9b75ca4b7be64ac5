"""What a hidden check asked and got. It is kept beside the report, so no output can show it."""
from contextlib import suppress

from grader.judge.explain import explain
from grader.judge.student import StudentCode
from grader.record import Check, plain


def revealed_failure(outcome: Check, student: StudentCode) -> Check:
    """Return a full account of the hidden check that has just failed."""
    check = Check(name=outcome.name, message=outcome.message)
    if student.error:
        with suppress(Exception):  # Its values may fail in turn, as they are compared or written.
            check.message = plain(explain(student.error, student))
        if (failure := student.failure_behind(student.error)) and failure.file in student.files:
            check.file, check.line = failure.file, failure.line
    return check
