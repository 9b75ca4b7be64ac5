"""Hidden checks of byte_pairs.py."""
import random
from collections import Counter
from collections.abc import Callable
from itertools import pairwise
from typing import Any

from byte_pairs import count_pairs, decode, encode, learn_merges, learn_merges_fast, merge, split
from grader.judge.books import as_text, book_tokens
from grader.judge.checks import check, observe, precomputed

from . import hidden_oracle as oracle

BOOK_HINT = ("Try it on a real book. Set no limit on how much is read or kept, and use a loop: "
             "Python allows only about 1,000 nested calls.")
ODD_TEXTS = ["", " ", "\r\n\tx_1\t?", "Ça va? 我的猫。 🦉🦉 Ωmega", "a\u00a0b \x00 \n z  ",
             "“É”—3.14 _so_", "\ufeffe İß"]


def random_texts(alphabet: str, count: int) -> list[str]:
    """Few letters make many ties, repeats and overlaps."""
    chance = random.Random(alphabet)
    return ["".join(chance.choices(alphabet, k=2 + 2 * number)) for number in range(count)]


@precomputed
def book() -> tuple[list[str], list[tuple[int, int]], list[int]]:
    """Return a book's pieces, its first merges and its ids."""
    pieces = oracle.split(as_text(book_tokens(27_000)))
    merges = oracle.learn_merges(pieces, 8)
    return pieces, merges, oracle.encode(pieces, merges)


@precomputed
def many_merges() -> tuple[list[str], list[tuple[int, int]]]:
    chance = random.Random(0)
    pieces = [" " + "".join(chance.choices("abcdeé", k=8)) for _ in range(80)]
    return pieces, oracle.learn_merges(pieces, 300)


def assert_learns_any_text(learn: Callable[[str, int], Any]) -> None:
    for text in [*ODD_TEXTS, *random_texts("aab ", 14), *random_texts("abcé .", 14)]:
        pieces = oracle.split(text)
        assert learn(observe.stand_in(pieces, learn is not learn_merges), 40) == (
            oracle.learn_merges(pieces, 40))
    assert learn(observe.stand_in(["ab"]), 0) == []


@check("Try tabs, line ends, _, other scripts and no text at all. Only a plain space joins a run.",
       criterion="pieces", needs="test_split")
def test_split_any_text() -> None:
    """split is right for any text."""
    for text in [*ODD_TEXTS, *random_texts("aé7_  \n.!", 15)]:
        assert split(text) == oracle.split(text)


@check(BOOK_HINT, criterion="pieces", needs="test_split", weight=0.5, slow=5)
def test_split_book() -> None:
    """split handles a whole book."""
    pieces = book()[0]
    assert split("".join(pieces)) == pieces


@check("Try an empty piece, a piece of one id, and runs of one id. Leave the dict as it is.",
       criterion="merges", needs="test_merge")
def test_any_piece() -> None:
    """count_pairs and merge are right for any piece."""
    for piece in [(), (1,), *(tuple(map(int, text)) for text in random_texts("112", 8))]:
        pieces = {piece: 1}
        assert count_pairs(pieces) == dict(Counter(pairwise(piece)))
        assert pieces == {piece: 1}
        for pair in ((1, 1), (1, 2)):
            assert merge(piece, pair, 256) == oracle.merge(piece, pair, 256)


@check("Work on UTF-8 bytes, and count no pair across two pieces. A pair that occurs once is "
       "merged too. Try no text, and no merges.", criterion="merges", needs="test_ties", weight=2)
def test_learn_any_text() -> None:
    """learn_merges is right for any text."""
    assert_learns_any_text(learn_merges)


@check(BOOK_HINT, criterion="merges", needs="test_learn_any_text", weight=0.5, slow=5)
def test_learn_book() -> None:
    """learn_merges handles a whole book, and hundreds of merges."""
    pieces, merges, _ = book()
    assert learn_merges(observe.stand_in(pieces), 3) == merges[:3]
    pieces, merges = many_merges()
    assert learn_merges(observe.stand_in(pieces), 300) == merges


@check("Merge only inside a piece, and in the order of learning, which is not that of the pairs' "
       "ids. Remember nothing from a call with other merges.", criterion="coding",
       needs="test_merge_order", weight=1.5)
def test_encode_any_text() -> None:
    """encode is right for any text and any merges."""
    texts = [*ODD_TEXTS, *random_texts("aabc .", 16)]
    for number, text in enumerate(texts):
        merges = oracle.learn_merges([texts[number - 1], text[::-1], text], 12)
        pieces = oracle.split(text)
        given = merges.copy()
        assert encode(observe.stand_in(pieces, True), given) == oracle.encode(pieces, merges)
        assert given == merges


@check("A token may end in the middle of a character. Add and strip nothing.", criterion="coding",
       needs="test_decode")
def test_decode_any_text() -> None:
    """Any text comes back exactly, emoji and Chinese included."""
    for text in ODD_TEXTS:
        merges = oracle.learn_merges([text], 5)
        assert decode(oracle.encode([text], merges), merges) == text


@check(BOOK_HINT, criterion="coding", needs="test_encode_any_text", weight=0.5, slow=5)
def test_code_book() -> None:
    """encode and decode handle a whole book, and hundreds of merges."""
    pieces, merges, ids = book()
    assert encode(observe.stand_in(pieces, True), merges) == ids
    assert decode(ids, merges) == "".join(pieces)
    pieces, merges = many_merges()
    assert encode(observe.stand_in(pieces, True), merges) == oracle.encode(pieces, merges)


@check("Compare it with learn_merges on texts such as 'aaaa abab'. A piece may hold a pair twice, "
       "a merge makes new pairs, and a pair whose count is 0 is gone.", criterion="speed",
       needs="test_fast_example", weight=2, slow=5)
def test_fast_any_text() -> None:
    """learn_merges_fast is right for any text."""
    assert_learns_any_text(learn_merges_fast)
    for pieces, merges in (many_merges(), book()[:2]):
        assert learn_merges_fast(observe.stand_in(pieces, True), len(merges)) == merges
