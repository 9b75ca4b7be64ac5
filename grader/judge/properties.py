"""Property checks. Hypothesis makes the examples once, and shrinks the one that fails."""
import copy
import marshal
import random
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from types import CodeType
from typing import Any, TypeVar, cast

from grader.judge import books
from grader.judge.cache import marshalled
from grader.judge.student import current
from grader.judge.transcript import Transcript
from grader.sandbox.guest import hypothesis_settings, private_names

SEED = 1
Recipe = Callable[[Any], Any]
Made = TypeVar("Made")
Property = Callable[[Any], None]
_makers: dict[tuple[str, CodeType], Callable[[], bytes]] = {}  # By a test's file and code.
_made: dict[tuple[Path, CodeType, tuple[int, ...]], bytes] = {}


def for_all(recipe: Recipe, examples: int = 60) -> Callable[[Property], Callable[[], None]]:
    """Run a test on examples of plain data from `recipe(hypothesis.strategies)`.

    The strategy is given as a function so that a passing run never has to import hypothesis.
    """
    def decorate(test: Property) -> Callable[[], None]:
        source, recipe_source = (Path(each.__code__.co_filename) for each in (test, recipe))
        name, key = test.__name__, (str(source), test.__code__)
        if key not in _makers:
            _makers[key] = cache(lambda: marshalled(
                source, name, source.read_bytes() + recipe_source.read_bytes(),
                lambda: _examples(recipe, examples)))

        def run() -> None:
            student = current()
            for example in marshal.loads(_makers[key]()):
                student.transcript.clear()
                try:
                    test(example)
                except Exception as error:
                    if student.shows_inputs and not (_ends_the_search(error) or _is_told_already()):
                        _fail_on_smallest(test, recipe, examples)
                    raise

        run.__name__, run.__doc__, run.__module__ = name, test.__doc__, test.__module__
        return run
    return decorate


def precomputed(make: Callable[..., Made]) -> Callable[..., Made]:
    """Make a function's plain data once for all submissions. Each call returns a new copy.

    It may depend on numbers that it is given, on the files beside it and on the made-up books, but
    not on the student's code. The data for its default numbers is made ahead of its first use.
    """
    _makers[make.__code__.co_filename, make.__code__] = partial(_made_once, make,
                                                                make.__defaults__ or ())
    return lambda *numbers: cast(Made, marshal.loads(_made_once(make, numbers)))


def _made_once(make: Callable[..., Any], numbers: tuple[int, ...]) -> bytes:
    source = Path(make.__code__.co_filename)
    if (key := (source, make.__code__, numbers)) not in _made:
        files = [*sorted(source.parent.glob("*.py")), Path(books.__file__)]
        _made[key] = marshalled(source, "-".join([make.__name__, *map(str, numbers)]),
                                b"".join(map(Path.read_bytes, files)), lambda: make(*numbers))
    return _made[key]


def make_examples() -> None:
    """Make and keep the examples of every check collected so far, ahead of their first use."""
    for make in _makers.values():
        make()


@cache
def configure_hypothesis() -> None:
    """Have hypothesis try the same examples on every submission, and write nothing beside it."""
    from hypothesis.configuration import set_hypothesis_home_dir

    hypothesis_settings.load_profile()
    set_hypothesis_home_dir(Path(__file__).parent / "__pycache__")
    private_names.ignore_local_constants()


def _examples(recipe: Recipe, count: int) -> list[Any]:
    made: list[Any] = []
    _search(recipe, count, made.append)
    return sorted(made, key=lambda example: len(repr(example)))


def _fail_on_smallest(test: Property, recipe: Recipe, count: int) -> None:
    """Raise the failure of the smallest input, unless the code does not fail the same way twice."""
    student = current()
    first, student.transcript = student.transcript, Transcript()

    def attempt(example: Any) -> None:
        student.transcript.clear()
        if student.checks.rubric.fresh_modules:
            student.refresh()
        test(copy.deepcopy(example))

    def fails(example: Any) -> bool:
        try:
            attempt(example)
        except Exception as error:
            if _ends_the_search(error):
                raise _GiveUp from None
            return True
        return False

    with suppress(_GiveUp):
        for smallest in _search(recipe, count, fails):
            attempt(smallest)
    if student.error is None:
        student.transcript = first


class _GiveUp(BaseException):
    """Passes through hypothesis, which would go on shrinking an ordinary exception."""


def _is_told_already() -> bool:
    """Say whether an earlier check failed at the same call. The report shows that one instead."""
    student = current()
    return any(use.name in student.failed_at for use in student.transcript.uses(student.link)[-1:])


def _ends_the_search(error: Exception) -> bool:
    student = current()
    failure = student.failure_behind(error)
    return bool(student.error or student.fault
                or failure and (failure.is_stub or failure.known_cause))


def _search(recipe: Recipe, count: int, condition: Callable[[Any], Any]) -> list[Any]:
    """Try the same examples every time. Return the smallest that meets the condition, if any."""
    import hypothesis

    configure_hypothesis()
    settings = hypothesis.settings(
        max_examples=count, database=None, deadline=None, derandomize=False,
        phases=[hypothesis.Phase.generate, hypothesis.Phase.shrink])
    with suppress(hypothesis.errors.NoSuchExample, hypothesis.errors.Flaky):
        return [hypothesis.find(recipe(hypothesis.strategies), condition, settings=settings,
                                random=random.Random(SEED))]
    return []
