"""Runs a part's official checks on one submission, and decides what each may tell."""
import re
from collections.abc import Generator, Iterable, Sequence
from contextlib import ExitStack, suppress
from typing import NamedTuple

import pytest

from grader.errors import GraderError
from grader.judge.asserts import MismatchError
from grader.judge.explain import explain
from grader.judge.live import LiveChecks
from grader.judge.session import Pytest
from grader.judge.student import NotRunError, StudentCode
from grader.judge.suite import OfficialCheck, describe_error
from grader.judge.transcript import Use
from grader.record import Check, plain
from grader.sandbox.guest.server import OBSERVERS
from grader.sandbox.host.budget import OUT_OF_TIME
from grader.sandbox.host.failure import Failure
from grader.sandbox.host.sandbox import GARBLED
from grader.sandbox.host.watchdog import TOO_SLOW

SKIPS = (pytest.skip.Exception, pytest.xfail.Exception)
LOOP_HINT = "On every path through a loop, something must change that brings it nearer to its end."
SPECIAL_METHODS = {name for name in (*dir(list), *dir(int), "__next__") if name.startswith("__")}


class Verdict(NamedTuple):
    check: OfficialCheck
    outcome: Check
    doubt: str = ""  # An error that arose in the check's own code, perhaps from a wrong answer.
    uses: Sequence[Use] = ()
    # Neither of these is given for a hidden check, as they could carry its inputs.
    failure: Failure | None = None
    is_wrong_type: bool = False


def run_checks(checks: Iterable[OfficialCheck], runner: Pytest,
               student: StudentCode) -> Generator[Verdict, None, None]:
    """Yield a verdict for each check, unless it skips itself before it meets the student's code."""
    outcomes: dict[str, Check] = {}
    live = None
    with ExitStack() as stack:
        for check in checks:
            outcome = outcomes[check.name] = Check(
                name=check.title, max_score=check.details.weight, hidden=check.hidden,
                hint=check.details.hint)
            needs = check.details.needs
            if needs and needs not in outcomes:
                raise GraderError(f"{check.file}::{check.name} needs {needs}, which is not an "
                                  "earlier check.")
            if needs and not outcomes[needs].passed:
                yield Verdict(check, _skip_after(outcomes[needs], outcome))
                continue
            if student.budget.seconds_left < 0:
                outcome.status, outcome.message = "not_run", OUT_OF_TIME
                yield Verdict(check, outcome)
                continue
            student.begin(check.hidden, check.details.slow,
                          refresh=not live or student.checks.rubric.fresh_modules)
            if not (live and live.link is student.link):
                stack.close()
                student.begin(check.hidden, check.details.slow)  # Tearing down may have failed.
                live = stack.enter_context(LiveChecks(runner, student))
            live.run(check)
            if student.fault:
                raise student.fault
            is_blind = not (student.transcript.steps or live.has_missed)
            if not (isinstance(student.error, SKIPS) and is_blind):
                yield _judge(check, outcome, student)


def _skip_after(earlier: Check, outcome: Check) -> Check:
    outcome.cause = earlier.cause
    if earlier.status == "failed":
        outcome.status, outcome.message = "not_run", f'Not run: first pass "{earlier.name}".'
    else:
        outcome.status, outcome.message = earlier.status, earlier.message
    return outcome


def _judge(check: OfficialCheck, outcome: Check, student: StudentCode) -> Verdict:
    error, uses = student.error, _uses(student)
    if error is None:
        outcome.passed, outcome.status, outcome.hint = True, "passed", ""
        return Verdict(check, outcome, uses=uses)
    if isinstance(error, NotRunError):
        outcome.status, outcome.message = "not_run", str(error)
        return Verdict(check, outcome)
    failure = student.failure_behind(error)
    student.link.sandbox.rule_out_full_disk(failure or Failure())
    doubt = ""
    if not _is_clearly_the_students(error, failure):
        doubt = (f"The check {check.file}::{check.name} is at fault. "
                 f"{describe_error(error, student.checks)}")
    if not failure and (isinstance(error, pytest.FixtureLookupError) or isinstance(error, NameError)
                        and not student.link.has_starred):
        raise GraderError(doubt) from error
    _record_failure(error, failure, outcome, student)
    if failure and failure.stopped == TOO_SLOW and check.details.slow == 1:
        outcome.hint = LOOP_HINT  # The check's own hint is about a wrong answer.
    if outcome.status == "failed":
        student.failed_at.update(use.name for use in uses[-1:])
        outcome.cause = f"{check.details.criterion}: {check.title}"
    if not student.shows_inputs:
        return Verdict(check, outcome, doubt, uses)
    is_wrong_type = bool(doubt and not failure)  # The check could not go on with the answer.
    if isinstance(error, MismatchError) and error.symbol in ("==", "is"):
        is_wrong_type = type(error.left) is not type(error.right)
    return Verdict(check, outcome, doubt, uses, failure, is_wrong_type)


def _uses(student: StudentCode) -> list[Use]:
    """Of a hidden check, keep only the course's own names. Others could spell out its inputs."""
    uses, rubric = student.transcript.uses(student.link), student.checks.rubric
    if not student.is_hidden:
        return uses
    known = {OBSERVERS, *rubric.files, *re.findall(r"\w+", str(rubric.interface))}
    return [Use(use.owner if use.owner in known else "", use.name) for use in uses
            if use.name in known or use.name in SPECIAL_METHODS
            or use.owner == OBSERVERS and use.name in student.link.sandbox.observers]


def _is_clearly_the_students(error: BaseException, failure: Failure | None) -> bool:
    if failure:
        return bool(failure.file or failure.stopped) and failure.stopped != GARBLED
    return isinstance(error, (AssertionError, pytest.fail.Exception, *SKIPS))


def _record_failure(error: BaseException, failure: Failure | None, outcome: Check,
                    student: StudentCode) -> None:
    if student.shows_inputs:
        outcome.message = "This check failed, and what your code returned cannot be shown."
        with suppress(Exception):  # Its values may fail in turn, as they are compared or written.
            outcome.message = plain(explain(error, student))
        if failure and failure.file in student.files:
            outcome.file, outcome.line = failure.file, failure.line
        if failure and failure.is_stub:
            outcome.status = "not_written"
            student.stubs.add(outcome.message)
    elif failure and failure.is_stub:
        # Even a function's name could carry a hidden input, unless a public check showed it too.
        outcome.status = "not_written"
        outcome.message = failure.summary() if failure.summary() in student.stubs else ""
    elif failure:
        outcome.message = failure.known_cause
