"""Property checks. Hypothesis makes the examples once, and shrinks the one that fails."""
import marshal
import random
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from types import CodeType
from typing import Any, TypeVar, cast

from grader import private_names
from grader.judge import books, hypothesis_settings
from grader.judge.cache import marshalled
from grader.judge.running import current

SEED = 1
BOOKS = Path(books.__file__).read_bytes()  # Read now, as a sandbox cannot.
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
                student.start_again()
                try:
                    test(example)
                except Exception as error:
                    student.fail_on_smallest(error, test, partial(_search, recipe, examples))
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
        files = [*map(Path.read_bytes, sorted(source.parent.glob("*.py"))), BOOKS]
        _made[key] = marshalled(source, "-".join([make.__name__, *map(str, numbers)]),
                                b"".join(files), lambda: make(*numbers))
    return _made[key]


def make_examples() -> None:
    """Make and keep the examples of every check collected so far, ahead of their first use."""
    for make in _makers.values():
        make()


@cache
def _configure_hypothesis() -> None:
    """Have hypothesis try the same examples on every submission, and write nothing beside it."""
    from hypothesis.configuration import set_hypothesis_home_dir

    hypothesis_settings.load_profile()
    set_hypothesis_home_dir(Path(__file__).parent / "__pycache__")
    private_names.ignore_local_constants()


def _examples(recipe: Recipe, count: int) -> list[Any]:
    made: list[Any] = []
    _search(recipe, count, made.append)
    return sorted(made, key=lambda example: len(repr(example)))


def _search(recipe: Recipe, count: int, condition: Callable[[Any], Any]) -> list[Any]:
    """Try the same examples every time. Return the smallest that meets the condition, if any."""
    import hypothesis

    _configure_hypothesis()
    settings = hypothesis.settings(
        max_examples=count, database=None, deadline=None, derandomize=False,
        phases=[hypothesis.Phase.generate, hypothesis.Phase.shrink])
    with suppress(hypothesis.errors.NoSuchExample, hypothesis.errors.Flaky):
        return [hypothesis.find(recipe(hypothesis.strategies), condition, settings=settings,
                                random=random.Random(SEED))]
    return []
