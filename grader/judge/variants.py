"""Inputs that differ with the submission, so that a table of the public answers earns nothing."""
import random
import re
from collections.abc import Callable, Iterator
from functools import lru_cache, partial, wraps
from inspect import signature
from string import digits
from typing import Any

from grader.judge.running import current

Spell = Callable[[Any], Any]
ALPHABETS = ("aeiou", "bcdfghjklmnpqrstvwxyz", digits)
MARKER = re.compile(r"</?\w+>")


def submission_random() -> random.Random:
    """Return a generator that the student's code seeds. To paste in its answers changes them."""
    return random.Random(current().seed)


def respelled(test: Callable[..., None]) -> Callable[..., None]:
    """Run a test as it is written, and again with other letters and digits.

    Its first argument, `spell`, respells text, also inside lists, tuples, sets and dicts. Case,
    marks, accented letters and a marker such as "<s>" stay as they are.
    """
    def spellings() -> Iterator[Spell]:
        yield lambda value: value
        yield partial(_respell, _new_alphabet(current().seed))

    return run_with_each(test, spellings)


def run_with_each(test: Callable[..., None],
                  first_arguments: Callable[[], Iterator[Any]]) -> Callable[..., None]:
    """Return a test that runs this one from a fresh start for each of its first arguments."""
    @wraps(test)
    def run(**fixtures: Any) -> None:
        for number, argument in enumerate(first_arguments()):
            current().start_again(afresh=number > 0)
            test(argument, **fixtures)

    whole = signature(test)
    setattr(run, "__signature__", whole.replace(parameters=list(whole.parameters.values())[1:]))
    return run


@lru_cache(maxsize=1)
def _new_alphabet(seed: int) -> dict[int, int]:
    chance = random.Random(seed)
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
