"""Tells a student why a check that ran beside their code has failed."""
from msgspec.structs import replace

from grader.record import Check, plain
from grader.runner.guest.events import Typed
from grader.runner.layout import Layout
from grader.runner.run import Outcome
from grader.sandbox.guest.messages import Place
from grader.sandbox.host.failure import ASKED_TOO_OFTEN, Failure, quote_line

SKIPPED = "It was skipped, or expected to fail, so it has not passed."
MAX_FRAMES, MAX_PRINTED_LINES = 5, 10


def own_part(failure: Failure, layout: Layout) -> Failure:
    """Return the failure with only the student's own frames."""
    calls = [place for place in failure.calls if place.file not in layout.checks]
    last = calls[-1] if calls else Place("", 0, "")
    if failure.file not in layout.checks:
        return replace(failure, calls=calls)
    return replace(failure, calls=calls, file=last.file, line=last.line, function=last.function)


def account_of(title: str, result: Outcome, layout: Layout) -> Check:
    """Return the test's line, pytest's account, the student's frames and what was printed."""
    failure = result.failure or Failure()
    own = own_part(failure, layout)
    in_checks = [place for place in failure.calls if place.file in layout.checks]
    test = [quote_line(layout.files, place.file, place.line)
            for place in dict.fromkeys([*in_checks[:1], *in_checks[-1:]])]
    frames = [quote_line(layout.files, place.file, place.line) for place in own.calls[-MAX_FRAMES:]]
    error = SKIPPED if result.outcome == "skipped" else failure.summary() or "This test failed."
    if result.outcome == "skipped" and failure.text:
        error += f"\n{failure.text}"
    typed = result.typed or Typed()
    if typed.ran_out in failure.kinds:
        error = ASKED_TOO_OFTEN
    rows = {"test": test, "typed": [", ".join(map(repr, typed.lines))],
            "error": error.splitlines(), "in": frames,
            "printed": result.printed.strip().splitlines()[-MAX_PRINTED_LINES:]}
    account = Check(name=title, message=plain("\n".join(
        f"{'' if index else label + ':':<10}{line}"
        for label, lines in rows.items() for index, line in enumerate(filter(None, lines)))))
    if own.file in layout.files:
        account.file, account.line = own.file, own.line or None
    return account
