"""Gives each check and each test the same random numbers every time."""
import os
import random
import sys
import time
from typing import Any

SEED = 20_260_301
DAY = 86_400
_entropy = random.Random()
_seed_generator = random.Random.seed


def seed() -> None:
    """Seed every source of chance, also those that would ask the system: secrets, Random()."""
    _entropy.seed(SEED + 1)
    os.urandom = _entropy.randbytes
    setattr(random, "_urandom", _entropy.randbytes)
    setattr(random.Random, "seed", _seed_repeatably)
    shared = getattr(random, "_inst")
    random.seed = shared.seed
    shared.seed(SEED)
    if numpy_random := sys.modules.get("numpy.random"):
        setattr(numpy_random.bit_generator, "randbits", _entropy.getrandbits)
        numpy_random.seed(SEED)


def has_drawn() -> bool:
    """Say whether anything has used chance since `seed`."""
    return (random.getstate() != random.Random(SEED).getstate()
            or _entropy.getstate() != random.Random(SEED + 1).getstate())


def _seed_repeatably(self: random.Random, a: Any = None, version: int = 2) -> None:
    is_the_time = isinstance(a, (int, float)) and any(
        (time.time() - DAY) * unit < a < (time.time() + DAY) * unit for unit in (1, 1e3, 1e6, 1e9))
    _seed_generator(self, _entropy.getrandbits(64) if a is None or is_the_time else a, version)
