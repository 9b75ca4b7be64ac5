"""Shares out a part's time, so that code that hangs costs only what it touches.

No clock is read here. The seconds are those that the watchdog has seen the student's code spend
computing or asleep, so a pause or a busy machine costs nothing.
"""
from collections import Counter
from dataclasses import dataclass

OUT_OF_TIME = "Not run: earlier checks used up the time for this part."
MAX_HALVINGS = 5


@dataclass
class TimeLimit:
    """The time that one call or test may take."""

    name: str  # Of the function, or of the file of tests.
    seconds: float
    budget: "Budget"
    deadline: float  # How much of the budget may be spent when the whole check ends.
    is_long: bool = False  # Whether the check has given it much to do.
    spent: float = 0
    loop: tuple[int, int] | None = None  # The one that it has been in for most of that time.
    violation: str = ""
    is_interrupted: bool = False
    has_stopped_itself: bool = False  # The sandbox has ended the call, and is fit for the next.
    is_measured: bool = False
    ticks_since_violation: int = 0

    @property
    def is_over(self) -> bool:
        return self.spent > self.seconds or self.budget.spent > self.deadline


class Budget:
    def __init__(self, seconds_each: float, seconds_in_all: float) -> None:
        self._seconds_each, self._seconds_in_all = seconds_each, seconds_in_all
        self._overruns: Counter[str] = Counter()
        self.spent = 0.0

    @property
    def seconds_left(self) -> float:
        return self._seconds_in_all - self.spent

    def next_deadline(self) -> float:
        """Return the deadline for one check or test. It always leaves time for those to come."""
        return self.spent + self.seconds_left / 2

    def limit(self, name: str, deadline: float, factor: float = 1) -> TimeLimit:
        """Return the time for one call. It halves each time that it runs out outside a loop."""
        seconds = self._seconds_each * factor / 2 ** min(self._overruns[name], MAX_HALVINGS)
        return TimeLimit(name, min(seconds, self.seconds_left / 5), self, deadline, factor > 1)

    def note_overrun(self, name: str) -> None:
        self._overruns[name] += 1


def single_limit(seconds: float) -> TimeLimit:
    """Return the time for a call that shares no budget with others."""
    return TimeLimit("", seconds, Budget(seconds, seconds), seconds)
