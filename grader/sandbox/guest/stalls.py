"""Looks at a long call every few milliseconds, to find a `while` loop that is going nowhere."""
import ast
import re
import signal
import sys
import zlib
from collections import ChainMap
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from types import BuiltinFunctionType, FrameType, FunctionType, ModuleType
from typing import Any, NamedTuple

from grader.sandbox.guest.failure import Interrupted, Step
from grader.sandbox.guest.loops import MUTATORS, PURE, Loop, Source, calls_on, is_straight
from grader.sandbox.guest.messages import Stall
from grader.sandbox.guest.remote.values import SCALARS

FIRST_LOOK, INTERVAL = 0.015, 0.004  # Seconds of CPU time. Most calls are over before the first.
LAPS = 2  # With fewer, two looks might fall on either side of the step that makes progress.
# Until a loop has been caught once, it is given this long as well. After that, either will do.
PATIENCE = 0.05
REPORT_EVERY = 0.025
MAX_VALUES = 300
MAX_FRAMES = 30
CONSTANTS = {*SCALARS, range, FunctionType, BuiltinFunctionType, ModuleType, re.Pattern,
             staticmethod, classmethod}
# Python attends to signals between steps, but these may also do so in the middle of their work.
INTERRUPTIBLE = {"match", "search", "fullmatch", "print", "str", "int", "format", "divmod", "round"}
WATCHES = "@watches"  # Kept among a frame's variables, since a frame's id is soon used again.


class Position(NamedTuple):
    """Where a frame stands in a loop."""

    step: int  # Which of the loop's statements.
    offset: int | None = None  # In the bytecode, where one round can pass it only once.
    visit: object = None  # The same for one stay at this offset, where stays can be told apart.

    def is_a_round_after(self, last: "Position") -> bool:
        if self.offset is None or last.offset is None:
            return self.step < last.step
        is_new_visit = None not in (self.visit, last.visit) and self.visit is not last.visit
        return self.offset < last.offset or self.offset == last.offset and is_new_visit


@dataclass
class Watch:
    """What has been seen of one frame in one loop."""

    loop: Loop
    seconds: float = 0
    reported: float = 0
    state: list[Any] | None = None
    unchanged_since: float = 0
    has_gone_round: bool = False
    laps: int = 0  # Since the state last changed.
    place: Position = Position(-1)


class StallFinder:
    def __init__(self, folder: str, report: Callable[[Stall], bool]) -> None:
        """`report` returns whether the student's code is running, and so may be stopped."""
        self._folder, self._report = folder, report
        self._sources: dict[str, tuple[int, Source]] = {}
        self._caught: set[Loop] = set()
        self._is_looking = False
        self.busiest_loop: Step | None = None  # At the latest look.
        if hasattr(signal, "SIGPROF"):
            signal.signal(signal.SIGPROF, self._look)
            signal.siginterrupt(signal.SIGPROF, False)

    def restart(self) -> None:
        self.busiest_loop = None
        if hasattr(signal, "SIGPROF"):
            signal.setitimer(signal.ITIMER_PROF, 0.001 if self._caught else FIRST_LOOK, INTERVAL)

    def _look(self, _: int, frame: FrameType | None) -> None:
        if self._is_looking:
            return
        self._is_looking = True
        try:
            with suppress(Exception):  # Whatever goes wrong here, the time limit still holds.
                self._look_at_stack(frame)
        finally:
            self._is_looking = False

    def _look_at_stack(self, frame: FrameType | None) -> None:
        callee = longest = busiest = None
        for _ in range(MAX_FRAMES):
            if frame and frame.f_code.co_filename.startswith(self._folder):
                digest, source = self._source_of(frame.f_code.co_filename)
                loops = source.loops_around(frame.f_lineno or 0, frame.f_code.co_firstlineno)
                for loop in (loop for loop in loops if isinstance(loop, ast.While)):
                    watch = _watches_of(frame).setdefault(loop, Watch(loop))
                    self._update(watch, frame, callee, source, loops)
                    if self._is_endless(watch) and self._report(
                            Stall((digest, loop.lineno), watch.seconds, is_endless=True)):
                        self._caught.add(loop)
                        raise Interrupted((frame, loop.lineno))
                    # A loop that holds the endless one has lasted as long, but is not to blame.
                    if not longest or watch.seconds > 2 * longest[1].seconds:
                        longest = digest, watch
                        # One that stays long in its first round is held up by something else.
                        is_busy = watch.has_gone_round or watch.seconds < PATIENCE
                        busiest = (frame, loop.lineno) if is_busy else None
            frame, callee = frame and frame.f_back, frame
        self.busiest_loop = busiest
        if longest and longest[1].seconds >= longest[1].reported + REPORT_EVERY:
            digest, watch = longest
            watch.reported = watch.seconds
            self._report(Stall((digest, watch.loop.lineno), watch.seconds, is_endless=False))

    def _update(self, watch: Watch, frame: FrameType, callee: FrameType | None, source: Source,
                loops: list[Loop]) -> None:
        watch.seconds += INTERVAL
        place = _place_of(frame, callee, watch.loop, loops[-1] is watch.loop, self._folder)
        if place.is_a_round_after(watch.place):
            watch.has_gone_round, watch.laps = True, watch.laps + 1
        watch.place = place
        state = _state_of(frame, source, loops[:loops.index(watch.loop) + 1])
        if state is None or state != watch.state:
            watch.state, watch.laps, watch.unchanged_since = state, 0, watch.seconds

    def _is_endless(self, watch: Watch) -> bool:
        signs = watch.laps >= LAPS, watch.seconds - watch.unchanged_since >= PATIENCE
        return ((any(signs) if watch.loop in self._caught else all(signs))
                and len(sys._current_frames()) == 1)  # Another thread might set it free.

    def _source_of(self, path: str) -> tuple[int, Source]:
        if path not in self._sources:
            self._sources[path] = 0, Source(b"")  # This stands if the file cannot be read.
            text = Path(path).read_bytes()
            if b"while" in text:
                self._sources[path] = zlib.crc32(text), Source(text)
        return self._sources[path]


def _watches_of(frame: FrameType) -> dict[Loop, Watch]:
    watches: dict[Loop, Watch] = frame.f_locals.setdefault(WATCHES, {})
    return watches


def _place_of(frame: FrameType, callee: FrameType | None, loop: Loop, is_innermost: bool,
              folder: str) -> Position:
    line = frame.f_lineno
    step = sum(each.lineno <= line for each in loop.body)
    if not (is_innermost and is_straight(loop, line)):
        return Position(step)
    calls, visit = calls_on(loop, line), None
    if callee is None and (PURE | MUTATORS).issuperset(calls) and INTERRUPTIBLE.isdisjoint(calls):
        visit = object()
    elif callee and callee.f_code.co_filename.startswith(folder) \
            and calls.count(callee.f_code.co_name) == 1:
        visit = _watches_of(callee)
    return Position(step, frame.f_lasti, visit)


def _state_of(frame: FrameType, source: Source, loops: list[Loop]) -> list[Any] | None:
    """Return a copy of all that decides whether these loops end, or None if that is not known."""
    state: list[Any] = []
    variables = ChainMap(frame.f_locals, frame.f_globals)
    for loop in loops:
        if not (deciders := source.deciders(loop)):
            return None
        reached: set[int] = set()
        for name in sorted(deciders.names & variables.keys()):
            value = variables[name]
            is_private = type(value) in CONSTANTS and (name in frame.f_code.co_varnames
                                                       or type(value) not in SCALARS)
            if not (is_private or deciders.is_closed) or not _copy(value, state, reached):
                return None
        if any(id(variables.get(name)) in reached for name in deciders.mutated):
            return None
    return state


def _copy(value: Any, into: list[Any], reached: set[int]) -> bool:
    """Return False if it is too large, or has a state that cannot be read, as a file does."""
    kind = type(value)
    into.append((kind, value if kind in CONSTANTS else None))
    if kind in CONSTANTS or id(value) in reached:
        return True
    reached.add(id(value))
    if kind is type:
        items = [member for name, member in vars(value).items() if not name.startswith("__")]
    elif kind in (list, tuple, set, frozenset, dict):
        if len(into) + len(value) > MAX_VALUES:
            return False
        items = [*value, *value.values()] if kind is dict else value
    elif kind.__bases__ == (object,) and kind.__module__ not in sys.stdlib_module_names \
            and hasattr(value, "__dict__"):
        items = [kind, *vars(value).values()]
    else:
        return False
    into.append(len(items))
    return all(_copy(item, into, reached) for item in items)
