"""Runs checks apart from one submission, and decides what each may tell."""
from collections.abc import Generator, Iterable, Mapping
from contextlib import ExitStack, suppress

from grader.errors import GraderError
from grader.judge.asserts import is_failed_assertion
from grader.judge.explain import explain
from grader.judge.live import LiveChecks
from grader.judge.student import NotRunError, StudentCode
from grader.judge.verdict import OfficialCheck, Verdict, failed, not_run, passed, skipped_after
from grader.record import Check, plain
from grader.sandbox.host.budget import OUT_OF_TIME
from grader.sandbox.host.failure import Failure
from grader.sandbox.host.sandbox import GARBLED


def run_checks(checks: Iterable[OfficialCheck], student: StudentCode,
               earlier: Mapping[str, Check] = {},
               for_staff: bool = False) -> Generator[Verdict, None, None]:
    """Yield a verdict for each check. `earlier` has, by name, outcomes that these may need."""
    outcomes, live = dict(earlier), None
    with ExitStack() as stack:
        for check in checks:
            needed = outcomes.get(check.details.needs)
            if needed and not needed.passed:
                verdict = skipped_after(needed, check)
            elif student.budget.seconds_left < 0:
                verdict = not_run(check, OUT_OF_TIME)
            else:
                start = check.title, check.hidden, check.details.slow
                student.begin(*start, refresh=not live or student.rubric.fresh_modules)
                if not (live and live.link is student.link):
                    stack.close()
                    student.begin(*start)  # Tearing down may have failed.
                    live = stack.enter_context(LiveChecks(student))
                with student.tracing() as ran:
                    live.run(check)
                if student.fault:
                    raise student.fault
                verdict = _judge(check, student, for_staff)._replace(ran=ran)
            outcomes[check.name] = verdict.outcome
            yield verdict


def _judge(check: OfficialCheck, student: StudentCode, for_staff: bool) -> Verdict:
    error = student.error
    if error is None:
        return Verdict(check, passed(check))
    if isinstance(error, NotRunError):
        return not_run(check, str(error))
    failure = student.failure_behind(error)
    student.link.sandbox.rule_out_full_disk(failure or Failure())
    check_error = ""
    if not _is_clearly_the_students(error, failure):
        check_error = (f"The check {check.file}::{check.name} is at fault. "
                       f"{student.checks.describe_error(error)}")
    if not failure and (type(error).__name__ == "FixtureLookupError"
                        or isinstance(error, NameError) and not student.has_starred):
        raise GraderError(check_error) from error
    account = _account(check, error, student) if student.shows_inputs or for_staff else None
    outcome = failed(check, failure, account if student.shows_inputs else None, student.stubs)
    if outcome.status == "failed" and student.shows_inputs:
        student.failed_at.add(student.transcript.last_name)
    return Verdict(check, outcome, check_error, failure if student.shows_inputs else None,
                   revealed=account if check.hidden else None)


def _account(check: OfficialCheck, error: BaseException, student: StudentCode) -> Check:
    account = Check(name=check.title,
                    message="This check failed, and what your code returned cannot be shown.")
    with suppress(Exception):  # Its values may fail in turn, as they are compared or written.
        account.message = plain(explain(error, student))
    if (failure := student.failure_behind(error)) and failure.file in student.files:
        account.file, account.line = failure.file, failure.line
    return account


def _is_clearly_the_students(error: BaseException, failure: Failure | None) -> bool:
    if failure:
        return bool(failure.file or failure.stopped) and failure.stopped != GARBLED
    return is_failed_assertion(error)
