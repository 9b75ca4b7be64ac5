"""Keeps the student's models trained, in sandboxes, on the latest code and texts."""
import threading
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from grader.course.settings import MB
from grader.errors import UsageError
from grader.explorer import adapters
from grader.explorer.shapes import Size
from grader.explorer.texts import PLAIN_WORD, Text, require_words
from grader.record import plain
from grader.sandbox.host.budget import single_limit
from grader.sandbox.host.failure import StudentError
from grader.sandbox.host.sandbox import Sandbox
from grader.sandbox.host.sandboxes import Sandboxes

OBSERVERS = Path(__file__).with_name("observers.py")
CALLS_PER_MB = 4  # For each MB of text, a call gets the time of this many more calls.
TRAINING_CALLS = 15  # And this many, where a network may have to be trained first.
NONSENSE = "Your code gave a value that cannot be drawn, such as a count below 0."
NO_WORDS = "Your code found no words in these texts."
GRADE_IT = "Grade this part to see which method is at fault."
Shape = TypeVar("Shape")


class CodeError(UsageError):
    """The student's code gave no answer that can be shown."""

    def __init__(self, message: str, is_stub: bool = False, was_stopped: bool = False) -> None:
        super().__init__(plain(message))
        self.is_stub, self.was_stopped = is_stub, was_stopped


class ModelSession:
    """One part's sandbox. It holds a model for each size of context that has been asked for."""

    def __init__(self, sandboxes: Sandboxes, model: type[adapters.Model],
                 preload: Sequence[str], libraries: Sequence[str]) -> None:
        self._sandboxes, self._model, self._libraries = sandboxes, model, libraries
        self.preload = [adapters.__name__, *preload]
        self.lock = threading.Lock()  # For callers: a sandbox answers one call at a time.
        self._files: Mapping[str, bytes] = {}
        self._texts: Sequence[Text] = ()
        self._sandbox: Sandbox | None = None
        self._trained: set[int] = set()  # These two are by size of context.
        self.growth: dict[int, list[Size]] = defaultdict(list)  # After each text.
        # Remembered until the code or the texts change, so that a hang is waited for once.
        self._faults: dict[tuple[str, int], CodeError] = {}

    def ask(self, size: int, shape: type[Shape], observer: str, *args: Any) -> Shape:
        with self._remembering_faults(observer, size):
            return self._call(shape, observer, size, *args)

    def catch_up(self, files: Mapping[str, bytes], texts: Sequence[Text], size: int) -> None:
        """Train the model of this size. Where texts were only added, it goes on from there."""
        if (files, texts) != (self._files, self._texts):
            only_added = files == self._files and texts[:len(self._texts)] == self._texts
            if self._sandbox and (self._faults or not only_added):
                self._sandbox.close()
            self._files, self._texts, self._faults = files, texts, {}
        with self._remembering_faults("learn", size):
            if not (self._sandbox and self._sandbox.is_open):
                self._sandbox = self._sandboxes.open(files, self.preload, OBSERVERS,
                                                     libraries=self._libraries)
                self._trained.clear()
                self.growth.clear()
            self._train(size)

    @contextmanager
    def _remembering_faults(self, observer: str, size: int) -> Iterator[None]:
        key = observer, 0 if self._model.is_neural else size  # A network is the same at any size.
        if key in self._faults:
            raise self._faults[key].with_traceback(None)
        try:
            yield
        except CodeError as fault:
            if fault.was_stopped or observer == "learn":
                self._faults[key] = fault
            raise

    def _train(self, size: int) -> None:
        if size not in self._trained:
            self._call(Size, "create", size, self._model.file)
            self._trained.add(size)
        growth = self.growth[size]
        for text in self._texts[len(growth):]:
            growth.append(self._call(Size, "learn", size, text.content))
        if not growth[-1].roads:
            require_words(self._texts, size + 1, PLAIN_WORD)
        if not growth[-1].words:
            raise self._no_words(size)

    def _no_words(self, size: int) -> CodeError:
        try:
            self._call(Size, "raise_what_is_caught", size, self._texts[0].content)
        except CodeError as caught:
            return CodeError(f"{NO_WORDS} An `except` in it hid this error:\n{caught}",
                             caught.is_stub)
        return CodeError(f"{NO_WORDS} {GRADE_IT}")

    def _call(self, shape: type[Shape], observer: str, *args: Any) -> Shape:
        assert self._sandbox
        calls = (1.5 + CALLS_PER_MB * sum(text.size for text in self._texts) / MB
                 + TRAINING_CALLS * self._model.is_neural)
        seconds = calls * self._sandboxes.course.policy.limits.call_seconds
        return call_observer(self._sandbox, self._files, seconds, shape, observer, *args)


def call_observer(sandbox: Sandbox, files: Mapping[str, bytes], seconds: float, shape: type[Shape],
                  observer: str, *args: Any) -> Shape:
    """Return an observer's answer in this shape, or say what the student's code did wrong."""
    try:
        answer = sandbox.call(f"grader.observers:{observer}", args, single_limit(seconds))
        return msgspec.convert(answer, shape)
    except StudentError as error:
        failure = error.failure
        if adapters.ShortTextError.__name__ in failure.kinds:
            raise UsageError(plain(failure.text)) from None
        raise CodeError(failure.explain(files), failure.is_stub,
                        was_stopped=not sandbox.is_open) from None
    except msgspec.ValidationError:
        raise CodeError(f"{NONSENSE} {GRADE_IT}") from None
