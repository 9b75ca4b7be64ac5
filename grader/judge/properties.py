"""Property checks. Hypothesis makes the examples once, and shrinks the one that fails."""
import hashlib
import marshal
import random
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

from grader.errors import UsageError
from grader.files import write_whole
from grader.judge.student import CURRENT
from grader.sandbox.host.failure import StudentError

SEED = 1
Recipe = Callable[[Any], Any]
Property = Callable[[Any], None]
_makers: list[Callable[[], list[Any]]] = []


def for_all(recipe: Recipe, examples: int = 60) -> Callable[[Property], Callable[[], None]]:
    """Run a test on examples of plain data from `recipe(hypothesis.strategies)`.

    The strategy is given as a function so that a passing run never has to import hypothesis.
    """
    def decorate(test: Property) -> Callable[[], None]:
        def run() -> None:
            for example in _examples(test, recipe, examples):
                CURRENT.get().calls.clear()
                try:
                    test(example)
                except (AssertionError, StudentError) as error:
                    if CURRENT.get().shows_inputs and not _ends_the_search(error):
                        _fail_on_smallest(test, recipe, examples)
                    raise

        _makers.append(partial(_examples, test, recipe, examples))
        run.__name__, run.__doc__, run.__module__ = test.__name__, test.__doc__, test.__module__
        return run
    return decorate


def make_examples() -> None:
    """Make and keep the examples of every check collected so far, ahead of their first use."""
    for make in _makers:
        make()


@cache
def _examples(test: Property, recipe: Recipe, count: int) -> list[Any]:
    """Return the examples, smallest first. Like bytecode, they last until the source changes."""
    source = Path(test.__code__.co_filename)
    digest = hashlib.sha256(source.read_bytes() + Path(recipe.__code__.co_filename).read_bytes())
    kept = source.parent / "__pycache__" / (
        f"{source.stem}.{test.__name__}.{sys.implementation.cache_tag}.{digest.hexdigest()[:16]}")
    with suppress(OSError):
        return list(marshal.loads(kept.read_bytes()))
    made: list[Any] = []
    _search(recipe, count, made.append)
    made.sort(key=lambda example: len(repr(example)))
    with suppress(UsageError):  # The course may be installed where we cannot write.
        write_whole(kept, marshal.dumps(made))
    return made


def _fail_on_smallest(test: Property, recipe: Recipe, count: int) -> None:
    """Raise the failure of the smallest input, unless the code does not fail the same way twice."""
    student = CURRENT.get()
    calls, printed = student.calls, student.printed

    def fails(example: Any) -> bool:
        student.refresh()
        try:
            test(example)
        except Exception as error:
            if _ends_the_search(error):
                raise _GiveUp from None
            return True
        return False

    with suppress(_GiveUp):
        for smallest in _search(recipe, count, fails):
            student.refresh()
            test(smallest)
    student.calls, student.printed = calls, printed


class _GiveUp(BaseException):
    """Passes through hypothesis, which would go on shrinking an ordinary exception."""


def _ends_the_search(error: Exception) -> bool:
    return isinstance(error, StudentError) and (error.failure.is_stub
                                                or bool(error.failure.known_cause))


def _search(recipe: Recipe, count: int, condition: Callable[[Any], Any]) -> list[Any]:
    """Try the same examples every time. Return the smallest that meets the condition, if any."""
    import hypothesis
    from hypothesis.configuration import set_hypothesis_home_dir
    from hypothesis.internal.conjecture import providers

    set_hypothesis_home_dir(Path(__file__).parent / "__pycache__")
    # Hypothesis also draws on the constants of whatever modules happen to be imported.
    setattr(providers, "_get_local_constants", lambda: providers._local_constants)
    settings = hypothesis.settings(
        max_examples=count, database=None, deadline=None, derandomize=False,
        phases=[hypothesis.Phase.generate, hypothesis.Phase.shrink])
    with suppress(hypothesis.errors.NoSuchExample, hypothesis.errors.Flaky):
        return [hypothesis.find(recipe(hypothesis.strategies), condition, settings=settings,
                                random=random.Random(SEED))]
    return []
