"""The keyboard and screen that a student's code sees: no input, and output that stays small."""
import io
import sys
from contextlib import suppress
from typing import Any, NoReturn

KEPT_BYTES = 16_000


class KeyboardError(EOFError):
    """The code waited for someone to type."""


class _NoKeyboard(io.TextIOBase):
    def read(self, *args: Any, **options: Any) -> NoReturn:
        raise KeyboardError

    readline = read


class _Tail(io.RawIOBase):
    """Keeps only the end of what is written."""

    def __init__(self) -> None:
        self.kept = b""

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return 1  # The null device.

    def write(self, chunk: Any) -> int:
        self.kept = (self.kept + bytes(chunk[-KEPT_BYTES:]))[-KEPT_BYTES:]
        return len(chunk)


class Console:
    """Making one puts it in the place of the standard streams."""

    def __init__(self) -> None:
        self._tail = _Tail()
        # Held here too: a stream that is dropped closes the buffer that a student has rewrapped.
        self._streams = sys.stdout, sys.stderr = _text(self._tail), _text(_Tail())
        sys.stdin = _NoKeyboard()
        sys.breakpointhook = sys.stdin.read

    def take_printed(self) -> str:
        with suppress(Exception):  # The code may have closed or replaced the stream.
            sys.stdout.flush()
        printed, self._tail.kept = self._tail.kept, b""
        return printed.decode(errors="replace")


def _text(tail: _Tail) -> io.TextIOWrapper:
    return io.TextIOWrapper(io.BufferedWriter(tail), "utf-8", "backslashreplace", newline="\n")
