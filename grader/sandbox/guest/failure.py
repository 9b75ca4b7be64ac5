"""Describes an exception in plain data, with only the student's own frames."""
import os
import re
from contextlib import suppress
from traceback import walk_tb

from grader.sandbox.guest.messages import Place, Raised

MAX_TEXT = 600
MAX_CALLS = 12
ADDRESS = re.compile(" at 0x[0-9a-fA-F]+")


class Interrupted(BaseException):
    """Raised where the code is when its time is up, to learn the line."""


def text_of(error: BaseException) -> str:
    """Say what went wrong. For a missing fixture, pytest's own text is only a tuple."""
    if type(error).__name__ == "FixtureLookupError" and hasattr(error, "argname"):
        return f"fixture {error.argname!r} not found"
    return str(error)


def describe(error: BaseException, folder: str) -> Raised:
    places = [(frame.f_code.co_filename, line, frame.f_code.co_name)
              for frame, line in walk_tb(error.__traceback__)]
    text = ""
    with suppress(Exception):  # It may be the student's own class, with a broken __str__.
        # Without the folder and addresses, the same failure reads the same on every run.
        text = ADDRESS.sub("", text_of(error)[:10 * MAX_TEXT].replace(folder + os.sep, ""))
    if isinstance(error, SyntaxError) and error.filename:
        places.append((os.path.abspath(error.filename), error.lineno or 0, "<module>"))
    own = [Place(file[len(folder) + 1:].replace(os.sep, "/"), line if isinstance(line, int) else 0,
                 function) for file, line, function in places if file.startswith(folder + os.sep)]
    last = own[-1] if own else Place("", 0, "")
    errno = error.errno if isinstance(error, OSError) and type(error.errno) is int else 0
    if len(text) > MAX_TEXT:
        text = f"{text[:MAX_TEXT]} [... the rest is cut]"
    return Raised(kinds=[kind.__name__ for kind in type(error).__mro__], text=text, errno=errno,
                  file=last.file, line=last.line, function=last.function,
                  calls=list(dict.fromkeys(own))[:MAX_CALLS])
