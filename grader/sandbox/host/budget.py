"""Shares out a part's time, so that code that hangs costs only what it touches.

No clock is read here. The seconds are those that the watchdog has seen the student's code spend
computing or asleep, so a pause or a busy machine costs nothing.
"""
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field

from grader.sandbox.guest.messages import Loop

OUT_OF_TIME = "Not run: earlier checks used up the time for this part."
FULL_WAITS = 3
# After those, a call may spend this share of its limit in the loop. It shrinks with each hang.
FIRST_SHARE, LEAST_SHARE = 0.1, 0.01
NOTICE_SECONDS = 2


@dataclass
class Hangs:
    """The loops in which one submission has been stopped, in its checks or in its own tests."""

    on_first: Callable[[str], None] | None = None  # Tells the student, while the rest goes on.
    counts: Counter[Loop] = field(default_factory=Counter)
    has_repeats: bool = False

    def add(self, loop: Loop) -> None:
        self.counts[loop] += 1
        self.has_repeats |= self.counts[loop] >= FULL_WAITS

    def share_for(self, loop: Loop) -> float:
        further = self.counts[loop] - FULL_WAITS
        return 1 if further < 0 else max(LEAST_SHARE, FIRST_SHARE / (1 + further))


@dataclass
class TimeLimit:
    """The time that one call or test may take, and what has been seen of it."""

    title: str  # Of the check or the test. A hidden one has none.
    seconds: float
    budget: "Budget"
    deadline: float  # How much of the budget may be spent when the whole check ends.
    spent: float = 0
    loops: dict[Loop, float] = field(default_factory=dict)  # Those that it is in, and since when.
    last_look: float = 0
    violation: str = ""
    last_seen_in: Loop | None = None
    stopped_in: Loop | None = None
    is_interrupted: bool = False
    is_measured: bool = False
    grace_spent: float = 0

    @property
    def is_over(self) -> bool:
        return self.spent > self.seconds or self.budget.spent > self.deadline

    @property
    def needs_a_look(self) -> bool:
        """Right code is seldom this slow, and so is left undisturbed."""
        return self.budget.hangs.has_repeats or self.spent > min(self.seconds, NOTICE_SECONDS) / 2

    def note_loops(self, loops: list[Loop]) -> None:
        self.loops = {loop: self.loops.get(loop, self.last_look) for loop in loops}
        self.last_look = self.spent
        self.last_seen_in = self.busiest_loop() or self.last_seen_in

    def busiest_loop(self) -> Loop | None:
        """Of those that have lasted, take the innermost `while`, or else the innermost of all."""
        loops = self.loops
        halfway = (self.spent + min(loops.values(), default=0)) / 2
        lasting = [loop for loop, since in loops.items() if since <= halfway]
        return min(lasting, key=lambda loop: loop.kind != "while", default=None)

    def repeated_hang(self) -> Loop | None:
        """Return a loop that has used whole limits before, once it has had its share of this."""
        share_for = self.budget.hangs.share_for
        return next((loop for loop, since in self.loops.items()
                     if self.last_look - since >= share_for(loop) * self.seconds), None)


class Budget:
    def __init__(self, seconds_each: float, seconds_in_all: float,
                 hangs: Hangs | None = None) -> None:
        self.seconds_each, self._seconds_in_all = seconds_each, seconds_in_all
        self.hangs = hangs or Hangs()
        self.spent = 0.0

    @property
    def seconds_left(self) -> float:
        return self._seconds_in_all - self.spent

    def next_deadline(self, factor: float = 1) -> float:
        """A check of many calls leaves time for those to come, but always gets one whole call."""
        return self.spent + max(self.seconds_left / 2, 1.5 * self.seconds_each * factor)

    def limit(self, title: str = "", factor: float = 1, deadline: float = 0) -> TimeLimit:
        return TimeLimit(title, self.seconds_each * factor, self,
                         deadline or self.next_deadline(factor))


def single_limit(seconds: float) -> TimeLimit:
    """Return the time for a call that shares no budget with others."""
    return Budget(seconds, seconds).limit()
