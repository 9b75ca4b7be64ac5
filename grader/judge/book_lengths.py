"""Chooses how long a book to give each submission: long enough to pass any limit in its code."""
import re
from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from pathlib import PurePosixPath

from grader.judge.books import SHORT_BOOK
from grader.judge.running import Running, current
from grader.judge.variants import run_with_each

# From 2,000 up, or a power, or a product such as 64 * 1024, or a type that a book overflows.
LARGE_NUMBER = re.compile(rb"\b(?:[2-9]|1_?\d)(?:_?\d){3}|\d(?:e\+?|\s*(?:\*\*|<<)\s*)\d"
                          rb"|\d\s*\*\s*\d{3}|\d{3}\s*\*\s*\d|int16")
# Comments, strings and seeds, whose numbers limit nothing. A string need not be closed, so that
# no text is searched twice.
HARMLESS = re.compile(rb"""\#.* | ('{3}|"{3})[\s\S]*?(?:\1|\Z)
                           | (['"])(?:\\.|(?!\2)[^\\\n])*\2? | seed[(=]\d+""", re.VERBOSE)
# Code that is quick on one book has time to spare on the next, even if its work grows as a cube.
LONGER_BOOKS, QUICK_SECONDS = (60_000, 135_000), 0.5
_without_harmless = lru_cache(maxsize=16)(partial(HARMLESS.sub, b""))  # Each check asks again.
_has_large_number = lru_cache(maxsize=16)(LARGE_NUMBER.search)


def on_books(test: Callable[..., None]) -> Callable[..., None]:
    """Run a test with the length of a short book as its first argument, then perhaps longer ones.

    Those are for code that holds a number large enough to be a limit. Slow code is spared them.
    """
    def lengths() -> Iterator[int]:
        for length in (SHORT_BOOK, *LONGER_BOOKS):
            before, _ = current().seconds()
            yield length
            spent, left = current().seconds()
            if spent - before > QUICK_SECONDS or spent > left / 3 \
                    or not _holds_a_large_number(current()):
                return

    return run_with_each(test, lengths)


def _holds_a_large_number(student: Running) -> bool:
    """Look in the part's own code, and in each module that it names."""
    rubric = student.rubric
    unread = {name: content for name, content in student.files.items()
              if name.endswith(".py") and name not in rubric.tests}
    sources = [unread.pop(name) for name in rubric.needed if name in unread]
    for source in sources:
        code = _without_harmless(source)
        if _has_large_number(code):
            return True
        sources += [unread.pop(name) for name in list(unread)
                    if PurePosixPath(name).stem.encode() in code]
    return False
