"""What a check asked of the student's code."""
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from grader.link.ends import Handle
from grader.sandbox.guest.messages import Request

KEPT_STEPS = 200
KEPT_TEXT = 300


@dataclass
class Step:
    """The values are as they crossed, so later changes to them do not show."""

    operation: str
    operands: list[Any]
    result: Any = None
    result_id: int = 0  # Of the value that the check got.


class Transcript:
    def __init__(self) -> None:
        self.steps: deque[Step] = deque(maxlen=KEPT_STEPS)
        self.printed = ""
        self.is_closed = False  # What a check does after its first failure is of no interest.
        self._pauses = 0

    def add(self, request: Request) -> Step:
        step = Step(request.operation, request.operands)
        if not (self.is_closed or self._pauses):
            self.steps.append(step)
        return step

    @property
    def last_name(self) -> str:
        """Return the name of the function, method or attribute that was used last."""
        for step in reversed(self.steps):
            if step.operation == "call" and isinstance(name := handle_in(step.operands[0]), str):
                return name
            if step.operation in ("get", "call method"):
                return str(step.operands[1])
        return ""

    def add_program(self, command: Sequence[str], typed: str) -> None:
        if not self.is_closed:
            self.steps.append(Step("program", [command, typed]))
            self.printed = ""

    def add_file(self, name: str, content: bytes) -> None:
        if not self.is_closed:
            self.steps.append(Step("file", [name, content]))

    def note_printed(self, text: str) -> None:
        if text and not self.is_closed:
            self.printed = (self.printed + text[-KEPT_TEXT:])[-KEPT_TEXT:]

    def clear(self) -> None:
        if not self.is_closed:
            self.steps.clear()
            self.printed = ""

    @contextmanager
    def paused(self) -> Iterator[None]:
        self._pauses += 1
        try:
            yield
        finally:
            self._pauses -= 1


def handle_in(written: Any) -> Handle | None:
    """Return the handle of a value as it crossed, unless it is plain data."""
    is_object = isinstance(written, list) and written[0] in ("object", "same", "class")
    handle: Handle | None = written[1] if is_object else None
    return handle
