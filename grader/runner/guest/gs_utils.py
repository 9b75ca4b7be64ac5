"""What tests that were written with gradescope-utils expect of their runner."""
import sys
from collections.abc import Iterator
from typing import Any

SCORE = "__score__"  # `set_score` leaves it on the function.


def look_for_files_in(folder: str) -> None:
    """`check_submitted_files` looks in /autograder/submission, unless it is told otherwise."""
    if files := sys.modules.get("gradescope_utils.autograder_utils.files"):
        files.check_submitted_files.__defaults__ = (folder,)


def take_score(test: Any) -> tuple[float, float] | None:
    """Return the points that a test gave under @partial_credit, and its most. Then forget them."""
    for function in _layers_of(test):
        if SCORE in vars(function):
            return float(vars(function).pop(SCORE)), float(function.__weight__)
    return None


def _layers_of(function: Any) -> Iterator[Any]:
    while hasattr(function, "__dict__"):
        yield function
        function = vars(function).get("__wrapped__")
