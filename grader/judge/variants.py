"""Inputs that differ with the submission, so that code cannot be fitted to the checks."""
import random
import re
import zlib
from collections.abc import Callable, Iterator
from functools import partial, wraps
from inspect import signature
from string import digits
from typing import Any

from grader.judge.books import SHORT_BOOK
from grader.judge.student import current

Spell = Callable[[Any], Any]
ALPHABETS = ("aeiou", "bcdfghjklmnpqrstvwxyz", digits)
MARKER = re.compile(r"</?\w+>")
# From 2,000 up, or a power, or a product such as 64 * 1024.
LARGE_NUMBER = re.compile(rb"\b(?:[2-9]|1_?\d)(?:_?\d){3}|\d(?:e\+?|\s*(?:\*\*|<<)\s*)\d"
                          rb"|\d\s*\*\s*\d{3}|\d{3}\s*\*\s*\d")
# Code that is quick on one book has time to spare on the next, even if its work grows as a cube.
LONGER_BOOKS, QUICK_SECONDS = (60_000, 135_000), 0.5


def submission_random() -> random.Random:
    """Return a generator that the student's code seeds. To paste in its answers changes them."""
    return random.Random(zlib.crc32(_student_source()))


def respelled(test: Callable[..., None]) -> Callable[..., None]:
    """Run a test as it is written, and again with other letters and digits.

    Its first argument, `spell`, respells text, also inside lists, tuples, sets and dicts. Case,
    marks, accented letters and a marker such as "<s>" stay as they are.
    """
    def spellings() -> Iterator[Spell]:
        yield lambda value: value
        yield partial(_respell, _new_alphabet())

    return _run_with_each(test, spellings)


def on_books(test: Callable[..., None]) -> Callable[..., None]:
    """Run a test with the length of a short book as its first argument, then perhaps longer ones.

    Those are for code that holds a number large enough to be a limit. Slow code is spared them.
    """
    def lengths() -> Iterator[int]:
        budget = current().budget
        for length in (SHORT_BOOK, *LONGER_BOOKS):
            before = budget.spent
            yield length
            if budget.spent - before > QUICK_SECONDS or budget.spent > budget.seconds_left / 3 \
                    or not LARGE_NUMBER.search(_student_source()):
                return

    return _run_with_each(test, lengths)


def _run_with_each(test: Callable[..., None],
                   first_arguments: Callable[[], Iterator[Any]]) -> Callable[..., None]:
    @wraps(test)
    def run(**fixtures: Any) -> None:
        student = current()
        for number, argument in enumerate(first_arguments()):
            if number and student.checks.rubric.fresh_modules:
                student.refresh()
            student.transcript.clear()
            test(argument, **fixtures)

    whole = signature(test)
    setattr(run, "__signature__", whole.replace(parameters=list(whole.parameters.values())[1:]))
    return run


def _student_source() -> bytes:
    student = current()
    return b"\n".join(content for name, content in sorted(student.files.items())
                      if name.endswith(".py") and name not in student.checks.rubric.tests)


def _new_alphabet() -> dict[int, int]:
    chance = submission_random()
    old = new = ""
    for alphabet in ALPHABETS:
        shuffled = "".join(chance.sample(alphabet, len(alphabet)))
        old += shuffled
        new += shuffled[1:] + shuffled[0]  # No letter stays itself.
    return str.maketrans(old + old.upper(), new + new.upper())


def _respell(alphabet: dict[int, int], value: Any) -> Any:
    if isinstance(value, str):
        return value if MARKER.fullmatch(value) else value.translate(alphabet)
    if isinstance(value, dict):
        return dict(_respell(alphabet, list(value.items())))
    if isinstance(value, (list, tuple, set)):
        return type(value)(_respell(alphabet, each) for each in value)
    return value
