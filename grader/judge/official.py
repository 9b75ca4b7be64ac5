"""Runs a part's official checks on one submission, and decides what each may tell."""
import re
from collections import defaultdict
from collections.abc import Callable

import pytest

from grader.errors import GraderError, UsageError
from grader.judge.control import Control, describe_fault
from grader.judge.explain import explain
from grader.judge.student import CURRENT, NotRunError, Student
from grader.judge.suite import OfficialCheck, Suite
from grader.record import Check, plain
from grader.sandbox.host.budget import OUT_OF_TIME
from grader.sandbox.host.failure import StudentError

# What a check raises when the student's code returns None, say, in place of a list.
WRONG_KIND_OF_VALUE = (TypeError, ValueError, AttributeError, LookupError, ArithmeticError,
                       RecursionError, StopIteration)


def run_checks(suite: Suite, part_id: str, student: Student, control: Control,
               on_check: Callable[[], None], until_failure: bool = False) -> dict[str, list[Check]]:
    """Return the outcome of every check, by criterion."""
    CURRENT.set(student)
    outcomes: dict[str, Check] = {}
    by_criterion = defaultdict(list)
    for check in suite.of_part(part_id):
        outcome = Check(name=check.title, max_score=check.details.weight, hidden=check.hidden,
                        hint=check.details.hint)
        needs = check.details.needs
        if needs and needs not in outcomes:
            raise GraderError(f"{check.item.nodeid} needs {needs}, which is not an earlier check.")
        if needs and not outcomes[needs].passed:
            _skip_after(outcomes[needs], outcome)
        elif student.budget.seconds_left < 0:
            outcome.status, outcome.message = "not_run", OUT_OF_TIME
        else:
            student.begin(check.hidden, check.details.slow)
            error = suite.run(check)
            if isinstance(error, (GraderError, UsageError)):
                raise error
            if error:
                student.rule_out_full_disk()
                control.rule_out_the_check(error, check, part_id)
            _record(error, outcome, check, student)
        outcomes[check.item.name] = outcome
        by_criterion[check.details.criterion].append(outcome)
        on_check()
        if until_failure and outcome.status == "failed":
            break
    return by_criterion


def _skip_after(earlier: Check, outcome: Check) -> None:
    if earlier.status == "failed":
        outcome.status, outcome.message = "not_run", f'Not run: first pass "{earlier.name}".'
    else:
        outcome.status, outcome.message = earlier.status, earlier.message


def _record(error: BaseException | None, outcome: Check, check: OfficialCheck,
            student: Student) -> None:
    if error is None:
        outcome.passed, outcome.status, outcome.hint = True, "passed", ""
    elif isinstance(error, NotRunError):
        outcome.status, outcome.message = "not_run", str(error)
    elif _is_the_students(error, student):
        _record_failure(error, outcome, student)
    else:
        raise GraderError(describe_fault(check, error)) from error


def _is_the_students(error: BaseException, student: Student) -> bool:
    return isinstance(error, (StudentError, AssertionError, pytest.fail.Exception)) or (
        isinstance(error, WRONG_KIND_OF_VALUE) and bool(student.calls))


def _record_failure(error: BaseException, outcome: Check, student: Student) -> None:
    failure = error.failure if isinstance(error, StudentError) else None
    if student.shows_inputs:
        outcome.message = plain(explain(error, student))
        if failure and failure.file in student.files:
            outcome.file, outcome.line = failure.file, failure.line
        else:
            outcome.file, outcome.line = _definition_of_last_call(student)
        if failure and failure.is_stub:
            outcome.status = "not_written"
            student.stubs.add(outcome.message)
    elif failure and failure.is_stub:
        # Even a function's name could carry a hidden input, unless a public check showed it too.
        outcome.status = "not_written"
        outcome.message = failure.summary() if failure.summary() in student.stubs else ""
    elif failure:
        outcome.message = failure.known_cause


def _definition_of_last_call(student: Student) -> tuple[str | None, int | None]:
    """Find the student's own line for a wrong answer: where the function that gave it begins."""
    for call in reversed(student.calls):
        name = re.escape(str(call.function._path[-1])).encode()
        for file, source in student.files.items():
            if file.endswith(".py") and (found := re.search(rb"\bdef %s\(" % name, source)):
                return file, source.count(b"\n", 0, found.start()) + 1
    return None, None
