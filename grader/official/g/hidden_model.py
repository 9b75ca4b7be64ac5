"""Hidden checks of smoothed_model.py."""
import random
from collections.abc import Iterator

from pytest import approx

from grader.judge.checks import check, precomputed
from smoothed_model import SmoothedModel, bits_per_byte, count_followers, shorten

from . import hidden_oracle as oracle


def random_ids(size: int, length: int) -> list[int]:
    return random.Random(length).choices(range(size), [1 / (1 + k) for k in range(size)], k=length)


def small_models() -> Iterator[tuple[SmoothedModel, list[int], list[float]]]:
    """Yield models of many settings, each with a text that it partly knows, and its chances."""
    for n, discount, length in [(1, 0.5, 9), (2, 0.1, 12), (2, 0, 12), (3, 1, 40), (5, 0.6, 90),
                                (8, 0.5, 30), (3, 0.5, 2)]:
        ids = random_ids(4, length)
        text = [*ids[3:12], 4, *ids[:5]]
        expected = oracle.kneser_ney(ids, 6, n, discount, text)
        yield SmoothedModel(ids, 6, n, discount), text, expected


@precomputed
def book() -> tuple[list[int], list[int], list[float]]:
    """Return the ids of a book, those of a page with some of the book's last, and their chances."""
    ids = random_ids(1000, 27_000)
    page = random_ids(1024, 1100) + ids[-50:]
    return ids, page, oracle.kneser_ney(ids, 1024, 4, 0.75, page)


@check("With a size of 0 the context is (). A text may be too short for any row.",
       criterion="smoothing", needs="test_count_followers", weight=0.5)
def test_small_tables() -> None:
    """count_followers is right for no context, and for a short text."""
    assert count_followers([4, 4, 5], 0) == {(): {4: 2, 5: 1}}
    assert count_followers([4, 5], 2) == {}


@check("Build new rows, and leave the table that you are given as it is.", criterion="smoothing",
       needs="test_shorten", weight=0.5)
def test_shorten_changes_nothing() -> None:
    """shorten leaves its table alone."""
    table = {(1,): {2: 1}, (3,): {2: 4}}
    assert shorten(table) == {(): {2: 2}}
    assert table == {(1,): {2: 1}, (3,): {2: 4}}


@check("Use the model's own n and discount, which may be 0 or 1. A context may be new, empty, or "
       "longer than n - 1 ids, and its last ids are those that count. Mind that context[-0:] is "
       "the whole list. Leave the lists that you are given as they are.",
       criterion="smoothing", needs="test_two_models", weight=2)
def test_any_model() -> None:
    """chance is right for any n, discount and context."""
    for model, text, expected in small_models():
        contexts = [text[:place] for place in range(len(text))]
        assert list(map(model.chance, contexts, text)) == approx(expected)
        assert contexts == [text[:place] for place in range(len(text))]


@check("Give each token a context of n - 1 ids, by the model's own n, or as many as there are. "
       "Leave the list that you are given as it is.", criterion="smoothing",
       needs="test_any_model", weight=0.5)
def test_any_text() -> None:
    """chances is right for any n."""
    for model, text, expected in small_models():
        given = text.copy()
        assert model.chances(given) == approx(expected)
        assert given == text


@check("By default n is 4 and the discount 0.75. Count the whole text, with a loop. At the start "
       "of a text the context is short: a negative index would take it from the end.",
       criterion="smoothing", needs="test_chances", slow=5)
def test_model_of_book() -> None:
    """The model handles a whole book."""
    ids, page, expected = book()
    model = SmoothedModel(ids, 1024)
    assert model.chances(page[-20:]) == approx(oracle.kneser_ney(ids, 1024, 4, 0.75, page[-20:]))
    assert model.chances(page) == approx(expected)


@check("Take the log of each chance, as their product rounds to 0. Use every chance as it is.",
       criterion="bits", needs="test_bits")
def test_bits_of_long_text() -> None:
    """bits_per_byte handles a long text, and a tiny chance."""
    assert bits_per_byte([1 / 1024] * 2000 + [2.0**-200, 1], " hop" * 2500) == approx(2.02)
