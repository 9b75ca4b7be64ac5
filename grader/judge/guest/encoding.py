"""Changes the encoding that open() uses when it is given none."""
import builtins
import io
import locale
import sys
from typing import Any

_open, _text_encoding = io.open, getattr(io, "text_encoding")
_usual_locale = locale.setlocale(locale.LC_CTYPE)


def use_ascii(is_on: bool) -> None:
    if not sys.flags.utf8_mode:
        locale.setlocale(locale.LC_CTYPE, "C" if is_on else _usual_locale)
        return
    # On Windows and macOS the sandbox is in Python's UTF-8 mode, which heeds no locale.
    for module in (builtins, io):
        if module.open in (_open, _open_as_ascii):  # Or else a check has patched it.
            setattr(module, "open", _open_as_ascii if is_on else _open)
    setattr(io, "text_encoding", _ascii_by_default if is_on else _text_encoding)  # For pathlib.


def _open_as_ascii(file: Any, mode: str = "r", buffering: int = -1, encoding: str | None = None,
                   *args: Any, **options: Any) -> Any:
    if "b" not in mode:
        encoding = _ascii_by_default(encoding)
    return _open(file, mode, buffering, encoding, *args, **options)


def _ascii_by_default(encoding: str | None, stacklevel: int = 2) -> str:
    return "ascii" if encoding is None or encoding == "locale" else encoding
