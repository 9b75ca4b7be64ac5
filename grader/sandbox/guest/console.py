"""The keyboard and screen that a student's code sees: no input, and output that stays small."""
import io
import sys
from typing import Any, NoReturn

KEPT_BYTES = 1_000_000  # Of one call's output.


class KeyboardError(EOFError):
    """The code waited for someone to type."""


class _NoKeyboard(io.TextIOBase):
    def read(self, *args: Any, **options: Any) -> NoReturn:
        raise KeyboardError

    readline = read


class _Tail(io.RawIOBase):
    """Keeps only the end of what is written."""

    def __init__(self) -> None:
        self._kept = bytearray()

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return 1  # The null device.

    def write(self, chunk: Any) -> int:
        self._kept += chunk[-KEPT_BYTES:]
        del self._kept[:-KEPT_BYTES]
        return len(chunk)

    def close(self) -> None:
        """Stay open: code that wraps sys.stdout.buffer anew closes it when the wrapper goes."""

    def take(self) -> str:
        if not self._kept:
            return ""
        text = self._kept.decode(errors="replace")
        self._kept.clear()
        return text


class Console:
    def __init__(self) -> None:
        self._printed, self._errors = _Tail(), _Tail()
        self.install()

    def install(self) -> None:
        """Take the place of the standard streams, with nothing printed so far."""
        self.take()
        sys.stdout, sys.stderr = self._streams = _text(self._printed), _text(self._errors)
        sys.stdin = _NoKeyboard()
        sys.breakpointhook = sys.stdin.read

    def take(self) -> tuple[str, str]:
        """Return what has been written to each stream since the last time."""
        for stream in (sys.stdout, sys.stderr):
            try:
                stream.flush()
            except Exception:
                continue  # The code has closed or replaced the stream.
        return self._printed.take(), self._errors.take()


def _text(tail: _Tail) -> io.TextIOWrapper:
    return io.TextIOWrapper(io.BufferedWriter(tail), "utf-8", "backslashreplace", newline="\n")
