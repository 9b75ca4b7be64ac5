"""What proxies need of the link, and what the link needs of the check that it serves."""
from abc import ABC, abstractmethod
from typing import Any, NoReturn, Protocol

from grader.errors import GraderError
from grader.link.transcript import Transcript
from grader.sandbox.guest.messages import Request
from grader.sandbox.host.budget import TimeLimit


class Caller(ABC):
    """How the running check stands."""

    def __init__(self, libraries: list[str], traces: bool) -> None:
        self.libraries, self.traces = libraries, traces
        self.transcript = Transcript()
        self.error: BaseException | None = None  # The first thing to go wrong in this check.
        self.fault: GraderError | None = None  # Kept apart, so that no check can swallow it.

    def note(self, error: BaseException) -> None:
        """Decide the running check, whatever it goes on to do."""
        if isinstance(error, GraderError):
            self.fault = self.fault or error
        elif self.error is None:
            self.error, self.transcript.is_closed = error, True

    def fail(self, error: BaseException) -> NoReturn:
        self.note(error)
        raise error

    @abstractmethod
    def limit(self) -> TimeLimit:
        """Return the time for the next call."""

    @abstractmethod
    def refuse(self, what: str) -> NoReturn:
        """End a check that would hand over something of its own."""

    @abstractmethod
    def starred(self, module: Any) -> list[str]:
        """Return the names that `from module import *` gives the check."""

    # The trial of the reference listens to these three.

    def note_answer(self, request: Request) -> None:
        """A request has been answered."""

    def note_object(self, mirror: type) -> None:
        """An object of this class has crossed as a proxy."""

    def note_unasked(self, method: str) -> None:
        """An object met plain data, and its own method for that was not asked."""


class Asker(Protocol):
    caller: Caller

    def request(self, operation: str, *operands: Any) -> Any: ...

    def special(self, target: Any, name: str, *args: Any) -> Any: ...

    def cannot_cross(self, what: str) -> NoReturn: ...
