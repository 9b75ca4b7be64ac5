"""How a student's code failed, put in words that name the cause."""
import errno
import re
from collections.abc import Mapping
from itertools import takewhile

from msgspec.structs import asdict

from grader.sandbox.guest.failure import MAX_CALLS
from grader.sandbox.guest.messages import Loop, Raised
from grader.sandbox.host.budget import TimeLimit
from grader.sandbox.host.watchdog import LOOPING, MEMORY_FULL, WROTE_TOO_MUCH

FORBIDDEN = ("Your code tried something that the grader does not allow, such as starting a "
             "program or using the network.")
CAUSES = {
    "Interrupted": LOOPING,
    "MemoryError": MEMORY_FULL,
    "RecursionError": "Your code's recursion went too deep (RecursionError). Look for a missing "
                      "base case, or use a loop if the input is long.",
    "KeyboardError": "Your code waited for the keyboard. Remove input(), and any debugger "
                     "such as breakpoint().",
    "BdbQuit": "Your code started a debugger. Remove pdb.set_trace().",
    "SystemExit": "Your code tried to end the program. Remove exit() or sys.exit(), and keep "
                  'unittest.main() under `if __name__ == "__main__":`.',
}
CAUSES_BY_ERRNO = {errno.EPERM: FORBIDDEN, errno.EFBIG: WROTE_TOO_MUCH, errno.ENOMEM: MEMORY_FULL}
ASKED_TOO_OFTEN = "Your code asked for more input than the check types."
NOT_WRITTEN = "is not written yet."


class Failure(Raised, kw_only=True):
    """All fields but `stopped` come from the sandbox, so they are the student's text."""

    stopped: str = ""  # Our own account, where the process overran, died or was killed.

    @staticmethod
    def of(raised: Raised | None, limit: TimeLimit | None = None) -> "Failure":
        failure = Failure(**asdict(raised or Raised()), stopped=limit.violation if limit else "")
        # With no memory left, Python drops frames from a traceback.
        has_lost_frames = "MemoryError" in failure.kinds and not failure.file
        if loop := limit and (limit.stopped_in or has_lost_frames and limit.last_seen_in):
            failure._end_at(loop)
        return failure

    def _end_at(self, loop: Loop) -> None:
        """Where in its round a loop was stopped is a matter of chance, so show the loop's line."""
        if loop.kind != "function" or not self.file:
            outer = takewhile(lambda place: (place.file, place.function)
                              != (loop.file, loop.function), self.calls)
            self.calls = [*outer, loop]
            self.file, self.line, self.function = loop.file, loop.line, loop.function

    @property
    def is_stub(self) -> bool:
        return "NotImplementedError" in self.kinds and not self.stopped

    @property
    def is_unclaimed(self) -> bool:
        """Say whether it is an error that arose outside the student's code, and in no assertion."""
        return bool(self.kinds) and not (self.file or self.stopped
                                         or {"AssertionError", "OutcomeException"} & {*self.kinds})

    @property
    def is_exhaustion(self) -> bool:
        """Say whether it passed a limit. flake8 tells of one only inside an error of its own."""
        return bool(self.stopped or re.search("RecursionError|MemoryError",
                                              f"{self.kinds} {self.text}"))

    @property
    def is_endless(self) -> bool:
        """Say whether it was stopped on its way, so that the last line is a matter of chance."""
        return not {"Interrupted", "MemoryError", "RecursionError"}.isdisjoint(self.kinds)

    @property
    def known_cause(self) -> str:
        """Return the cause in our words alone, which is safe to show even for a hidden check."""
        by_kind = (CAUSES[kind] for kind in self.kinds if kind in CAUSES)
        return self.stopped or next(by_kind, "") or CAUSES_BY_ERRNO.get(self.errno, "")

    def summary(self) -> str:
        if self.is_stub:
            names_itself = re.fullmatch(rf"(\w+\.)?{re.escape(self.function)}", self.text)
            return f"{self.text if names_itself else self.function} {NOT_WRITTEN}"
        if self.known_cause and self.known_cause != FORBIDDEN:
            return self.known_cause
        raised = ": ".join(filter(None, [*self.kinds[:1], self.text]))
        return f"{self.known_cause}\n{raised}".strip()

    def explain(self, files: Mapping[str, bytes]) -> str:
        """Return the summary and the student's own line, or all the calls that had not ended."""
        chain = [f"  {quoted}" for place in self.calls[:MAX_CALLS]
                 if (quoted := quote_line(files, place.file, place.line))]
        if self.is_endless and chain[1:]:
            return "\n".join([self.summary(), "It was in these calls, outermost first:", *chain])
        return f"{self.summary()}\n{quote_line(files, self.file, self.line)}".strip()


def quote_line(files: Mapping[str, bytes], file: str, line: int) -> str:
    """Quote from our own copy of the file, which the student's code cannot have changed."""
    lines = files.get(file, b"").splitlines()
    if not 0 < line <= len(lines):
        return ""
    text = lines[line - 1].decode(errors="replace").strip()
    return f"{file}:{line}: {text[:200]}{' [... the rest is cut]' if text[200:] else ''}"


class StudentError(Exception):
    """A call into the sandbox gave no result."""

    def __init__(self, failure: Failure) -> None:
        Exception.__init__(self, failure.summary())
        self.failure = failure
