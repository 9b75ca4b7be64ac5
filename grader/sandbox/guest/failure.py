"""Describes an exception in plain data, with only the student's own frames."""
import os
import re
from contextlib import suppress
from traceback import walk_tb

from grader.sandbox.guest.messages import Raised

MAX_TEXT = 600
ADDRESS = re.compile(" at 0x[0-9a-fA-F]+")


class Interrupted(BaseException):
    """Raised where the code is when its time is up, to learn the line."""


def describe(error: BaseException, folder: str) -> Raised:
    places = [(frame.f_code.co_filename, line, frame.f_code.co_name)
              for frame, line in walk_tb(error.__traceback__)]
    text = ""
    with suppress(Exception):  # It may be the student's own class, with a broken __str__.
        # Without the folder and addresses, the same failure reads the same on every run.
        text = ADDRESS.sub("", str(error)[:10 * MAX_TEXT].replace(folder + os.sep, ""))
    if isinstance(error, SyntaxError) and error.filename:
        places.append((os.path.abspath(error.filename), error.lineno or 0, "<module>"))
    own = [place for place in places if place[0].startswith(folder + os.sep)]
    file, line, function = own[-1] if own else ("", 0, "")
    errno = error.errno if isinstance(error, OSError) and type(error.errno) is int else 0
    return Raised(kinds=[kind.__name__ for kind in type(error).__mro__], text=text[:MAX_TEXT],
                  errno=errno, file=file[len(folder) + 1:].replace(os.sep, "/"),
                  line=line if isinstance(line, int) else 0, function=function)
