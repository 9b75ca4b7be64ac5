"""Looks at a long call every few milliseconds, to find a `while` loop that is going nowhere."""
import ast
import dis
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
from typing import Any

from grader.sandbox.guest.failure import Interrupted
from grader.sandbox.guest.loops import COMPREHENSIONS, Loop, Source, called, expressions_on
from grader.sandbox.guest.messages import Stall
from grader.sandbox.guest.remote.values import SCALARS

FIRST_LOOK, INTERVAL = 0.015, 0.004  # Seconds of CPU time. Most calls are over before the first.
LAPS = 2  # With fewer, two looks might fall on either side of the step that makes progress.
FIRST_PATIENCE = 0.08  # A loop is given this long all the same, until it has been caught once.
REPORT_EVERY = 0.05
MAX_VALUES = 300
MAX_FRAMES = 12
CONSTANTS = {*SCALARS, range, FunctionType, BuiltinFunctionType, ModuleType, re.Pattern,
             staticmethod, classmethod}
WATCHES = "@watches"  # Kept among a frame's variables, since a frame's id is soon used again.


@dataclass
class Watch:
    """What has been seen of one frame in one loop."""

    loop: Loop
    seconds: float = 0
    reported: float = 0
    state: list[Any] | None = None
    unchanged_since: float = 0
    laps: int = 0  # Since the state last changed.
    step: int = -1  # Which of the loop's statements it was in.
    call: tuple[int, Any] = (0, None)  # The line of the call that it was making, and its mark.


class StallFinder:
    def __init__(self, folder: str, report: Callable[[Stall], bool]) -> None:
        """`report` returns whether the student's code is running, and so may be stopped."""
        self._folder, self._report = folder, report
        self._sources: dict[str, tuple[int, Source]] = {}
        self._caught: set[Loop] = set()
        self._is_looking = False
        if hasattr(signal, "SIGPROF"):
            signal.signal(signal.SIGPROF, self._look)
            signal.siginterrupt(signal.SIGPROF, False)

    def restart(self) -> None:
        if hasattr(signal, "SIGPROF"):
            signal.setitimer(signal.ITIMER_PROF, FIRST_LOOK, INTERVAL)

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
        callee, longest = None, None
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
                        raise Interrupted
                    # A loop that holds the endless one has lasted as long, but is not to blame.
                    if not longest or watch.seconds > 2 * longest[1].seconds:
                        longest = digest, watch
            frame, callee = frame and frame.f_back, frame
        if longest and longest[1].seconds >= longest[1].reported + REPORT_EVERY:
            digest, watch = longest
            watch.reported = watch.seconds
            self._report(Stall((digest, watch.loop.lineno), watch.seconds, is_endless=False))

    def _update(self, watch: Watch, frame: FrameType, callee: FrameType | None, source: Source,
                loops: list[Loop]) -> None:
        watch.seconds += INTERVAL
        if callee and not callee.f_code.co_filename.startswith(self._folder):
            watch.laps += _has_stepped_back(watch, frame)
        else:
            watch.laps += _has_stepped_back(watch, frame) or (
                loops[-1] is watch.loop and _has_repeated(watch, frame, callee))
        state = _state_of(frame, source, loops[:loops.index(watch.loop) + 1])
        if state is None or state != watch.state:
            watch.state, watch.laps, watch.unchanged_since = state, 0, watch.seconds

    def _is_endless(self, watch: Watch) -> bool:
        patience = 0 if watch.loop in self._caught else FIRST_PATIENCE
        return (watch.laps >= LAPS and watch.seconds - watch.unchanged_since >= patience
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


def _has_stepped_back(watch: Watch, frame: FrameType) -> bool:
    last, watch.step = watch.step, sum(each.lineno <= frame.f_lineno for each in watch.loop.body)
    return watch.step < last


def _has_repeated(watch: Watch, frame: FrameType, callee: FrameType | None) -> bool:
    """Say whether a new round has surely begun, though the frame is at the same statement."""
    line = frame.f_lineno
    here = expressions_on(watch.loop, line)
    if any(isinstance(node, COMPREHENSIONS) for node in here):
        return False
    if callee is None:  # Python attends to signals at a jump only when it jumps back.
        return "JUMP" in dis.opname[frame.f_code.co_code[frame.f_lasti]]
    if [called(node) for node in here if isinstance(node, ast.Call)].count(
            callee.f_code.co_name) != 1:
        return False
    (last_line, last_mark), watch.call = watch.call, (line, _watches_of(callee))
    return last_line == line and last_mark is not watch.call[1]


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
