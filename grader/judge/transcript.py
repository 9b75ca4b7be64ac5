"""What a check asked of the student's code."""
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, NamedTuple

from grader.sandbox.guest.messages import Request
from grader.sandbox.guest.remote.link import Handle, Link
from grader.judge.proxies import Mirror, Proxy

KEPT_STEPS = 200
KEPT_TEXT = 300


@dataclass
class Step:
    """The values are as they crossed, so later changes to them do not show."""

    operation: str
    operands: list[Any]
    result: Any = None
    result_id: int = 0  # Of the value that the check got.


class Use(NamedTuple):
    """A name that a check used: an attribute, a function, a class or a program's file."""

    owner: str  # The class or the module that it was taken from, if that is known.
    name: str


class Transcript:
    def __init__(self) -> None:
        self.steps: deque[Step] = deque(maxlen=KEPT_STEPS)
        self.printed = ""
        self.is_closed = False  # What a check does after its first failure is of no interest.
        self._pauses = 0
        self._used: dict[tuple[Handle | None, str], None] = {}  # The latest comes last.

    def uses(self, link: Link) -> list[Use]:
        def owner(handle: Handle | None) -> str:
            found = link.objects.get(handle or 0)
            if isinstance(found, (Proxy, Mirror)):
                return (found if isinstance(found, Mirror) else type(found)).__name__
            return handle if isinstance(handle, str) else ""

        latest_first = dict.fromkeys(Use(owner(each), name) for each, name in reversed(self._used))
        return list(reversed(latest_first))

    def add(self, request: Request) -> Step:
        step = Step(request.operation, request.operands)
        if not (self.is_closed or self._pauses):
            self.steps.append(step)
            self._note_uses(step)
        return step

    def _note_uses(self, step: Step) -> None:
        if step.operation == "call":
            for handle in map(handle_in, reversed(step.operands)):
                if isinstance(handle, str):
                    module, _, name = handle.partition(":")
                    self._use(module, name)
        elif step.operation in ("get", "call method", "special", "compare"):
            target = handle_in(step.operands[0])
            if not str(target).endswith(":"):  # To import a function is not to call it.
                self._use(target, str(step.operands[1]))

    def _use(self, owner: Handle | None, name: str) -> None:
        self._used.pop((owner, name), None)
        self._used[owner, name] = None

    def add_program(self, command: Sequence[str], typed: str) -> None:
        if not self.is_closed:
            self.steps.append(Step("program", [command, typed]))
            self._use(None, command[0])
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
