"""Public checks of smoothed_model.py."""
from functools import partial

from pytest import approx

from grader.judge import checks
from grader.judge.checks import submission_random
from smoothed_model import SmoothedModel, bits_per_byte, blend, count_followers, shorten

check = partial(checks.check, criterion="smoothing")


def three_ids() -> list[int]:
    return submission_random().sample(range(1000), 3)


@check("A context is a tuple, even of one id. The last id of the text is a follower too.")
def test_count_followers() -> None:
    """count_followers counts what came after each context."""
    a, b, c = three_ids()
    assert count_followers([a, b, a, b, c], 1) == {(a,): {b: 2}, (b,): {a: 1, c: 1}}
    assert count_followers([a, b, a, b, c], 2) == {(a, b): {a: 1, c: 1}, (b, a): {b: 1}}


@check("Drop the first id of each context. Add 1 for each row that a token is in, not its count.")
def test_shorten() -> None:
    """shorten counts rows, and not occurrences."""
    a, b, c = three_ids()
    assert shorten({(a, b): {c: 5}, (c, b): {c: 2, a: 1}}) == {(b,): {c: 2, a: 1}}


@check("Each different token of the row gives up one discount. A token that is not in the row has "
       "nothing to give up.", weight=1.5)
def test_blend() -> None:
    """blend shares out what the discount frees."""
    assert blend({7: 3, 8: 1}, 7, 0.1, 0.75) == approx(0.6)
    fallback = submission_random().randrange(1, 100) / 100
    assert blend({7: 3, 8: 1}, 9, fallback, 0.5) == approx(fallback / 4)


@check("An empty row knows nothing, so the fallback stands.", needs="test_blend", weight=0.5)
def test_empty_row() -> None:
    """blend gives the fallback for an empty row."""
    assert blend({}, 7, 0.3, 0.75) == approx(0.3)


@check("Start from 1 / vocabulary_size, and blend from the shortest context to the longest. Only "
       "the longest table is counted from the text: the others come from shorten.", weight=2)
def test_chance() -> None:
    """chance blends the rows of longer and longer contexts."""
    a, b, c, unseen = submission_random().sample(range(4), 4)
    model = SmoothedModel([a, b, a, b, a, b, c, a], 4, 2)
    chances = [model.chance([b], token) for token in (a, b, c, unseen)]
    assert chances == approx([0.6432, 0.1016, 0.1849, 0.0703], abs=1e-4)


@check("Make the tables in __init__, and keep them on self. A list or dict on the class, at the "
       "top of the file or as a default argument is shared by every model.", needs="test_chance",
       weight=0.5)
def test_two_models() -> None:
    """Each model has tables of its own."""
    first = SmoothedModel([0, 1, 0, 1, 0, 1, 2, 0], 4, 2)
    second = SmoothedModel([1, 3, 1, 3], 4, 2)
    assert first.chance([1], 0) == approx(0.6432, abs=1e-4)
    assert second.chance([1], 0) == approx(0.0703, abs=1e-4)


@check("The context of a token is what stands before it, and never the token itself.",
       needs="test_chance")
def test_chances() -> None:
    """chances goes through a text."""
    model = SmoothedModel([0, 1, 0, 1, 0, 1, 2, 0], 4, 2)
    assert model.chances([1, 2]) == approx([0.2031, 0.1849], abs=1e-4)


@check("Add up -log2 of each chance, and divide by the length of the text.", criterion="bits")
def test_bits() -> None:
    """bits_per_byte spreads the surprise over the text."""
    assert bits_per_byte([1 / 8, 1 / 2], "hop stop") == approx(0.5)
    bits = submission_random().randrange(5, 50)
    assert bits_per_byte([2**-bits], "hops") == approx(bits / 4)


@check("Count the bytes of text.encode(), and not the characters.", criterion="bits",
       needs="test_bits")
def test_bytes() -> None:
    """A character may be several bytes."""
    assert bits_per_byte([1 / 8, 1 / 2], "café hop!") == approx(0.4)
