"""Keeps the student's merges and transformer ready, in a sandbox, for the page of tokens."""
import threading
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from grader.explorer import adapters
from grader.explorer.session import TRAINING_CALLS, CodeError, Shape, call_observer
from grader.explorer.texts import Text
from grader.sandbox.host.sandbox import Sandbox
from grader.sandbox.host.sandboxes import Sandboxes

OBSERVERS = Path(__file__).with_name("token_observers.py")
TOKENIZER, TRANSFORMER = "byte_pairs.py", "transformer.py"
SAVED_MARK = b"transformer_format.npy"  # The entry that tells its .npz from part f's.


class TokenSession:
    def __init__(self, sandboxes: Sandboxes, preload: Sequence[str],
                 libraries: Sequence[str]) -> None:
        self._sandboxes, self._libraries = sandboxes, libraries
        self.preload = [adapters.__name__, *preload]
        self._lock = threading.Lock()  # A sandbox answers one call at a time.
        self._inputs: tuple[Mapping[str, bytes], Sequence[Text]] = {}, ()
        self._sandbox: Sandbox | None = None
        # By observer. Remembered until the inputs change, so that a hang is waited for once.
        self._hangs: dict[str, CodeError] = {}

    def ask(self, files: Mapping[str, bytes], texts: Sequence[Text], shape: type[Shape],
            observer: str, *args: Any) -> Shape:
        seconds = TRAINING_CALLS * self._sandboxes.course.policy.limits.call_seconds
        with self._lock:
            if (files, texts) != self._inputs:
                self._inputs, self._hangs = (files, texts), {}
                if self._sandbox:
                    self._sandbox.close()
            if observer in self._hangs:
                raise self._hangs[observer].with_traceback(None)
            if not (self._sandbox and self._sandbox.is_open):
                self._sandbox = self._sandboxes.open(files, self.preload, OBSERVERS,
                                                     libraries=self._libraries)
                contents = [text.content for text in texts]
                call_observer(self._sandbox, files, seconds, type(None), "read", contents)
            try:
                return call_observer(self._sandbox, files, seconds, shape, observer, *args)
            except CodeError as fault:
                if fault.was_stopped:
                    self._hangs[observer] = fault
                raise
