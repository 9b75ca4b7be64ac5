"""Runs flake8 in the inspector's sandbox. A course that does not grade style never loads it."""
import re

from grader import private_names

# Parsed once, before the fork: finding flake8's plugins takes longer than checking a file.
FLAKE8 = private_names.flake8_with(["--isolated", "--disable-noqa"])
OUR_CODES = re.compile(r"[EFWN]\d+")  # Not those of other plugins that happen to be installed.


def style_faults(file: str, max_line_length: int) -> list[tuple[int, int, str, str]]:
    """Return the line, column, code and text of everything that flake8 finds."""
    return sorted(fault for fault in FLAKE8(file, max_line_length) if OUR_CODES.fullmatch(fault[2]))
