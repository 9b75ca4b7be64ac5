"""Looks for the smallest input on which a property check fails."""
import copy
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from grader.judge.running import Search
from grader.judge.transcript import Transcript

if TYPE_CHECKING:
    from grader.judge.student import StudentCode


class _GiveUp(BaseException):
    """Passes through hypothesis, which would go on shrinking an ordinary exception."""


def fail_on_smallest(student: "StudentCode", error: Exception, test: Callable[[Any], None],
                     search: Search) -> None:
    """Raise the failure of the smallest input, unless the code does not fail the same way twice."""
    def attempt(example: Any) -> None:
        student.start_again(afresh=True)
        test(copy.deepcopy(example))

    def fails(example: Any) -> bool:
        try:
            attempt(example)
        except Exception as error:
            if _ends_the_search(student, error):
                raise _GiveUp from None
            return True
        return False

    if student.traces or not student.shows_inputs or _ends_the_search(student, error) \
            or _is_told_already(student):
        return
    first, student.transcript = student.transcript, Transcript()
    with suppress(_GiveUp):
        for smallest in search(fails):
            attempt(smallest)
    if student.error is None:
        student.transcript = first


def _is_told_already(student: "StudentCode") -> bool:
    """Say whether an earlier check failed at the same call. The report shows that one instead."""
    return student.transcript.last_name in student.failed_at - {""}


def _ends_the_search(student: "StudentCode", error: Exception) -> bool:
    failure = student.failure_behind(error)
    return bool(student.error or student.fault
                or failure and (failure.is_stub or failure.known_cause))
