"""What a check can use beyond plain pytest. All of it is optional. See docs/checks.md."""
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from grader.judge.book_lengths import on_books
from grader.judge.properties import for_all, precomputed
from grader.judge.randomness import assert_drawn_in_proportion, assert_each_is_drawn
from grader.judge.running import Run, current
from grader.judge.variants import Spell, respelled, submission_random
from grader.judge.verdict import Details
from grader.sandbox.host.failure import StudentError

__all__ = ["Run", "Spell", "StudentError", "ascii_locale", "assert_drawn_in_proportion",
           "assert_each_is_drawn", "check", "for_all", "forgiven", "handed_in", "observe",
           "on_books", "plain_text", "precomputed", "respelled", "run_program", "saved",
           "submission_random"]

Test = TypeVar("Test", bound=Callable[..., None])


def check(hint: str = "", *, weight: float = 1, criterion: str = "official", needs: str = "",
          slow: float = 1) -> Callable[[Test], Test]:
    """Give a test a hint, a weight or a criterion.

    needs: the name of an earlier test, without which this one is not run.
    slow: multiplies the time that each call may take.
    """
    if not isinstance(hint, str):
        raise TypeError("@check needs brackets, as in @check(weight=2)")

    def mark(test: Test) -> Test:
        setattr(test, "details", Details(hint, weight, criterion, needs, slow))
        return test
    return mark


class _Observers:
    """The functions of the part's observers.py, which run beside the student's code."""

    def __getattr__(self, name: str) -> Callable[..., Any]:
        if name.startswith("_"):
            raise AttributeError(name)
        return lambda *args, **options: current().observe(name, args, options)


observe: Any = _Observers()


@contextmanager
def ascii_locale() -> Iterator[None]:
    """Have the student's code run as on a computer whose usual encoding is not UTF-8."""
    current().use_ascii(True)
    try:
        yield
    finally:
        current().use_ascii(False)


@contextmanager
def forgiven() -> Iterator[None]:
    """Go on if a run of the student's program crashes or hangs. A hang usually fails a check."""
    try:
        yield
    except StudentError as error:
        current().forgive(error)


def run_program(file: str, *args: str, stdin: str = "") -> Run:
    """Run `python FILE ARG...`. What would end in a traceback raises StudentError."""
    return current().run_program([file, *args], stdin)


def handed_in() -> dict[str, bytes]:
    """Return our own copy of the student's files, which their code cannot have changed."""
    return {name: content for name, content in current().files.items()
            if "/" not in name or name.endswith(".py")}


def saved(content: str | bytes, name: str = "text.txt") -> str:
    """Write a file where the student's code finds it, and return its name."""
    current().save(name, content.encode() if isinstance(content, str) else content)
    return name


def plain_text(value: Any) -> str:
    """Assert that a value is text, and return it as a str whose methods are Python's own."""
    assert issubclass(type(value), str), f"Expected a string, but got {value!r:.100}."
    return str.__getitem__(value, slice(None))
