"""Public checks of TextGenerator."""
from functools import partial
from typing import Any

import pytest

from grader.judge import checks
from grader.judge.checks import Spell, respelled
from text_corpus import TextCorpus
from text_generator import TextGenerator

from .tools import assert_close, fixed_network, varied_chances

check = partial(checks.check, criterion="generator")


def fixed_generator(chances: list[float], seed: int = 0) -> Any:
    """Return a generator whose network has these chances of <unk>, owl and vole, come what may."""
    network, corpus = fixed_network(chances), TextCorpus(["<unk>", "owl", "vole"])
    return TextGenerator(network, corpus, seed)


def assert_chances_at(temperature: float) -> None:
    chances = varied_chances(3)
    owl, vole = (chance ** (1 / temperature) for chance in chances[1:])
    assert_close(fixed_generator(chances).next_word_chances(["owl", "vole"], temperature),
                 [0, owl / (owl + vole), vole / (owl + vole)])


@check("Set the chance of id 0 to 0, then divide by the new total.")
def test_chances() -> None:
    """At temperature 1 the chances are the network's, without the unknown word."""
    generator = fixed_generator([0.5, 0.3, 0.2])
    assert_close(generator.next_word_chances(["owl", "vole"], 1.0), [0, 0.6, 0.4])
    assert_chances_at(1.0)


@check("Raise each chance to the power 1 / temperature, then divide by the total. The default "
       "temperature is 0.5.", needs="test_chances", weight=1.5)
def test_temperature() -> None:
    """A low temperature sharpens the chances, and a high one flattens them."""
    generator = fixed_generator([0.5, 0.3, 0.2])
    assert_close(generator.next_word_chances(["owl", "vole"], 0.5), [0, 0.6923, 0.3077])
    assert_close(generator.next_word_chances(["owl", "vole"], 2.0), [0, 0.5505, 0.4495])
    assert_close(generator.next_word_chances(["owl", "vole"]), [0, 0.6923, 0.3077])
    assert_chances_at(0.5)


@check("At 0, give all the chance to the likeliest known word. Below 0, raise ValueError.",
       needs="test_chances")
def test_zero_temperature() -> None:
    """Temperature 0 takes the likeliest word, and a negative one is refused."""
    generator = fixed_generator([0.5, 0.2, 0.3])
    assert_close(generator.next_word_chances(["owl", "vole"], 0.0), [0, 0, 1])
    with pytest.raises(ValueError):
        generator.next_word_chances(["owl", "vole"], -1.0)


@check("Split the prompt with split_words, keep its words even if they are unknown, and add "
       "exactly n_words more.")
@respelled
def test_complete(spell: Spell) -> None:
    """complete returns the prompt and the new words."""
    generator = fixed_generator([1e-9, 1e-9, 1])
    assert generator.complete(spell("Fox") + ", owl", 2, 1.0) == spell("fox") + " , owl vole vole"


@check("Make one np.random.default_rng(seed) in __init__, and draw every word from it.",
       needs="test_complete", weight=0.5)
def test_generator_seed() -> None:
    """The seed decides the text."""
    first, again, other = (fixed_generator([0.2, 0.4, 0.4], seed).complete("owl owl", 40)
                           for seed in (1, 1, 2))
    assert first == again, "The same seed gave two different texts."
    assert first != other, "Two different seeds gave the same text."
