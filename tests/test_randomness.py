"""The one check of a sampler."""
import math
import random

import pytest

from grader.judge.randomness import draws_needed, follows_a_pattern
from harness import Graded, append, edit

SAMPLER = "random.choice(self._followers)"


def exact_chance_of_a_miss(count, share, tolerance):
    def chance(hits):
        return math.exp(math.lgamma(count + 1) - math.lgamma(hits + 1)
                        - math.lgamma(count - hits + 1) + hits * math.log(share)
                        + (count - hits) * math.log(1 - share))
    return sum(chance(hits) for hits in range(count + 1)
               if abs(hits - share * count) > tolerance * share * count)


@pytest.mark.parametrize("weights", [(1, 1), (2, 1), (3, 1), (5, 3, 2)])
def test_the_draws_are_enough_and_not_wasteful(weights):
    shares = tuple(weight / sum(weights) for weight in weights)
    count = draws_needed(shares, 0.05, 1e-9)
    assert sum(exact_chance_of_a_miss(count, share, 0.05) for share in shares) < 1e-9
    assert max(exact_chance_of_a_miss(count * 4 // 5, share, 0.05) for share in shares) > 1e-9


@pytest.mark.parametrize("sampler, told", [
    ("random.choice(list(self._counts))", "expected  observed"),
    # The first follower is 7% too likely.
    ("self._followers[0] if random.random() < 0.0350 else\\\n"
     "            random.choice(self._followers)", "expected  observed"),
    ("self._followers[next(TURNS) % len(self._followers)]", "follow a pattern"),
    ("self._followers[int(LOOP[next(TURNS) % len(LOOP)] * len(self._followers))]",
     "follow a pattern"),
    ("self._followers[int(LOOP[next(TURNS) // 2 % len(LOOP)] * len(self._followers))]",
     "follow a pattern"),
    # One number in four is that of the seventh draw before.
    ("self._followers[int(ECHO[next(TURNS)] * len(self._followers))]", "follow a pattern"),
])
def test_a_wrong_sampler_is_told_why(work, sampler, told):
    edit(work / "word_node.py", SAMPLER, sampler)
    append(work / "word_node.py", "TURNS = iter(range(10 ** 9))\n"
           "LOOP = [number / 900 for number in random.sample(range(900), 900)]\n"
           "ECHO = [random.random() for _ in range(40_000)]\n"
           "for place in range(7, len(ECHO)):\n"
           "    if random.random() < 0.25:\n        ECHO[place] = ECHO[place - 7]")
    assert told in Graded(work, "--part", "a").failures()[0]["message"]


@pytest.mark.parametrize("weights, count", [((1, 1), 500), ((2, 1), 12_000), ((1,) * 5, 30_000)])
def test_independent_draws_show_no_pattern_even_at_a_far_higher_rate(weights, count):
    shares = [weight / sum(weights) for weight in weights]
    for seed in range(40):
        order = bytes(random.Random(seed).choices(range(len(weights)), weights, k=count))
        assert not follows_a_pattern(order, shares, 1e-3)


@pytest.mark.parametrize("copies", [1, 10, 50])
def test_a_shuffled_deck_shows_a_pattern(copies):
    chance, deck = random.Random(0), [0, 1, 2, 3, 4] * copies
    order = b"".join(bytes(chance.sample(deck, len(deck))) for _ in range(30_000 // len(deck)))
    assert follows_a_pattern(order, [0.2] * 5, 2e-10)
