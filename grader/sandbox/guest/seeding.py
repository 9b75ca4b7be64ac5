"""Gives each check and each test the same random numbers every time."""
import os
import random
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from grader import private_names

SEED = 20_260_301
DAY = 86_400
_entropy = random.Random()
_shared = getattr(random.random, "__self__")  # The generator behind the module's functions.
_seed_generator = random.Random.seed


def seed(variant: int = 0) -> None:
    """Seed every source of chance, also those that would ask the system: secrets, Random()."""
    _entropy.seed(SEED + 2 * variant + 1)
    os.urandom = _entropy.randbytes
    private_names.replace_system_entropy(_entropy)
    setattr(random.Random, "seed", _seed_repeatably)
    random.seed = _shared.seed
    random.seed(SEED + 2 * variant)
    if numpy_random := sys.modules.get("numpy.random"):
        numpy_random.seed(SEED + 2 * variant)


@contextmanager
def undisturbed() -> Iterator[None]:
    """Put the shared generators back as they were, whatever is drawn or seeded meanwhile."""
    numpy_random = sys.modules.get("numpy.random")
    state, numpy_state = random.getstate(), numpy_random and numpy_random.get_state()
    yield
    random.setstate(state)
    if numpy_random:
        numpy_random.set_state(numpy_state)


def has_drawn() -> bool:
    """Say whether anything has used chance since `seed`."""
    return (random.getstate() != random.Random(SEED).getstate()
            or _entropy.getstate() != random.Random(SEED + 1).getstate())


def _seed_repeatably(self: random.Random, a: Any = None, version: int = 2) -> None:
    is_the_time = isinstance(a, (int, float)) and any(
        (time.time() - DAY) * unit < a < (time.time() + DAY) * unit for unit in (1, 1e3, 1e6, 1e9))
    _seed_generator(self, _entropy.getrandbits(64) if a is None or is_the_time else a, version)
