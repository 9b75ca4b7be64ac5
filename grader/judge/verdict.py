"""One official check, and what became of it, whichever way it runs."""
from collections.abc import Sequence
from typing import NamedTuple

from grader.record import Check, plain
from grader.sandbox.guest.messages import Ran
from grader.sandbox.host.failure import Failure
from grader.sandbox.host.watchdog import LOOPING

LOOP_HINT = "On every path through a loop, something must change that brings it nearer to its end."


class Details(NamedTuple):
    hint: str = ""
    weight: float = 1
    criterion: str = "official"
    needs: str = ""
    slow: float = 1
    # The rest is what gradescope-utils' decorators say.
    points: float | None = None
    number: str = ""
    visibility: str = ""  # Empty for a test that students see at once.
    in_place_of_errors: str = ""


class OfficialCheck(NamedTuple):
    node: str  # pytest's id.
    file: str
    function: str  # With its class, if it has one.
    case: int  # Which of the function's parametrized cases it is, and of how many.
    cases: int
    name: str
    title: str
    hidden: bool
    details: Details
    is_plain: bool  # A function with no fixture or mark, which pytest would simply call.
    line: int = 0  # Given only where pytest runs tests by the alphabet: for unittest and doctest.

    def alone(self) -> "OfficialCheck":
        """Return it without the check that it needs."""
        return self._replace(details=self.details._replace(needs=""))

    def outcome(self) -> Check:
        """Return the report's entry for it, as failed."""
        return Check(name=self.title, max_score=self.details.weight, hidden=self.hidden,
                     hint=self.details.hint, visibility=self.details.visibility)


class Verdict(NamedTuple):
    check: OfficialCheck
    outcome: Check
    check_error: str = ""  # One that arose in the check's own code, perhaps from a wrong answer.
    # Neither of these is given for a hidden check, as they could carry its inputs.
    failure: Failure | None = None
    # The student's lines, latest last, once a check has failed. Outside a function, "" is its name.
    ran: Sequence[Ran] = ()
    shows_typing: bool = False  # Whether its message has what was typed, which tracing learns.
    revealed: Check | None = None  # For staff: all that a hidden check asked and got.


def passed(check: OfficialCheck) -> Check:
    return Check(name=check.title, max_score=check.details.weight, hidden=check.hidden,
                 visibility=check.details.visibility, passed=True, status="passed")


def not_run(check: OfficialCheck, why: str) -> Verdict:
    outcome = check.outcome()
    outcome.status, outcome.message = "not_run", why
    return Verdict(check, outcome)


def skipped_after(earlier: Check, check: OfficialCheck) -> Verdict:
    """Return the verdict on a check that needs one which has not passed."""
    verdict = not_run(check, f'Not run: first pass "{earlier.name}".')
    verdict.outcome.cause = earlier.cause
    if earlier.status != "failed":
        verdict.outcome.status, verdict.outcome.message = earlier.status, earlier.message
    return verdict


def failed(check: OfficialCheck, failure: Failure | None, account: Check | None,
           public_stubs: set[str]) -> Check:
    """`account` has the message and the place. Without it, only our own words are shown."""
    outcome = check.outcome()
    if account:
        outcome.message, outcome.file, outcome.line = account.message, account.file, account.line
    elif failure:
        outcome.message = failure.known_cause
    if failure and failure.is_stub:
        if account:
            public_stubs.add(failure.summary())
        # Even a function's name could carry a hidden input, unless a public check showed it too.
        outcome.status = "not_written"
        outcome.message = plain(failure.summary()) if failure.summary() in public_stubs else ""
    else:
        outcome.cause = f"{check.details.criterion}: {check.title}"
    if failure and failure.stopped == LOOPING and check.details.slow == 1:
        outcome.hint = LOOP_HINT  # The check's own hint is about a wrong answer.
    return outcome
