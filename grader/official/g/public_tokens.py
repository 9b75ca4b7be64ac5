"""Public checks of byte_pairs.py."""
import random
from itertools import product

from byte_pairs import (count_pairs, decode, encode, learn_merges, learn_merges_fast, merge, split,
                        token_bytes)
from grader.judge.checks import Spell, check, observe, respelled, submission_random

HOPS = ["hop", " hop", " hops", " stop"]


def letters(count: int) -> list[int]:
    """Return the bytes of some different letters, in order. They depend on the submission."""
    return sorted(submission_random().sample(range(ord("a"), ord("z")), count))


def hop_merges(spell: Spell) -> list[tuple[int, int]]:
    h, o, p = spell("hop").encode()
    return [(o, p), (h, 256), (32, 257)]


@check("A space belongs to the word after it. Keep capitals.", criterion="pieces")
@respelled
def test_split(spell: Spell) -> None:
    """split keeps each word with the space before it."""
    assert split(spell("The owl at 10")) == spell(["The", " owl", " at", " 10"])


@check("A run of marks is one piece, and it too takes the space before it.", criterion="pieces",
       needs="test_split")
@respelled
def test_split_marks(spell: Spell) -> None:
    """split parts marks from words."""
    pieces = split(spell("Don't go... (no)"))
    assert pieces == spell(["Don", "'", "t", " go", "...", " (", "no", ")"])


@check("White space that joins no run is a piece for each character.", criterion="pieces",
       needs="test_split")
@respelled
def test_split_white_space(spell: Spell) -> None:
    """split loses no white space."""
    assert split(spell("a  b\n\nc ")) == spell(["a", " ", " b", "\n", "\n", "c", " "])


@check("Each pair of a piece counts as often as the piece occurs. Pairs may overlap.",
       criterion="merges", weight=1.5)
def test_count_pairs() -> None:
    """count_pairs weighs each piece by its count."""
    assert count_pairs({(1, 2, 3): 10, (2, 3): 1}) == {(1, 2): 10, (2, 3): 11}
    a, b = letters(2)
    assert count_pairs({(a, a, a): 2, (b,): 5}) == {(a, a): 4}


@check("Return a tuple. After a match, step over both ids. Do not lose the last id.",
       criterion="merges", weight=1.5)
def test_merge() -> None:
    """merge replaces each occurrence, from left to right."""
    assert merge((1, 2, 3, 1, 2), (1, 2), 256) == (256, 3, 256)
    a, b = letters(2)
    assert merge((a, a, a, b), (a, a), 300) == (300, a, b)


@check("Count again after each merge. The first merge makes id 256.", criterion="merges", weight=2)
@respelled
def test_learn(spell: Spell) -> None:
    """learn_merges takes the commonest pair each time."""
    assert learn_merges(observe.stand_in(spell(HOPS)), 3) == hop_merges(spell)


@check("Among the pairs with the highest count, take the smallest, not the first that you met.",
       criterion="merges", needs="test_learn")
def test_ties() -> None:
    """In a tie, the smallest pair wins."""
    a, b, c, d = letters(4)
    assert learn_merges(observe.stand_in([bytes([c, a, d, b]).decode()]), 1) == [(a, d)]


@check("Stop when no piece has two ids left.", criterion="merges", needs="test_learn", weight=0.5)
def test_early_end() -> None:
    """learn_merges stops when there is nothing to merge."""
    assert learn_merges(observe.stand_in(["ab"]), 5) == [(97, 98)]


@check("A merge's bytes are those of its left id and then of its right id. Either may be a merge.",
       criterion="coding")
@respelled
def test_token_bytes(spell: Spell) -> None:
    """token_bytes spells out each id."""
    tokens = token_bytes(hop_merges(spell))
    assert tokens[255:] == [b"\xff", *(spell(word).encode() for word in ("op", "hop", " hop"))]
    assert tokens[:256] == [bytes([byte]) for byte in range(256)]


@check("Turn each piece into its bytes, and merge until no known pair is left.", criterion="coding",
       weight=1.5)
@respelled
def test_encode(spell: Spell) -> None:
    """encode applies the merges."""
    text = observe.stand_in(spell(["shop", " hop"]), for_merge=True)
    assert encode(text, hop_merges(spell)) == [ord(spell("s")), 257, 258]


@check("Apply the merge that was learned first, wherever in the piece it lies.", criterion="coding",
       needs="test_encode", weight=1.5)
def test_merge_order() -> None:
    """encode applies the merges in their order."""
    assert encode(observe.stand_in(["abc"], for_merge=True), [(98, 99), (97, 98)]) == [97, 256]


@check("Join the bytes of all the ids, and only then turn them into text.", criterion="coding")
@respelled
def test_decode(spell: Spell) -> None:
    """decode gives the text back."""
    assert decode([231, 140, 171, 258], hop_merges(spell)) == spell("猫 hop")


@check('Decode with errors="replace".', criterion="coding", needs="test_decode", weight=0.5)
def test_broken_character() -> None:
    """Half a character is shown as the replacement mark."""
    assert decode([231, 33], []) == "\ufffd!"


@check("Count once. Keep, for each pair, the places of the pieces that hold it, and in a round "
       "visit only those.", criterion="speed", weight=2, slow=5)
def test_fast() -> None:
    """learn_merges_fast leaves alone the pieces that a merge does not change."""
    chance = random.Random(0)
    rare = ["".join(chance.choices("abcdefghijklmnop", k=6)) for _ in range(4000)]
    capitals = [left + right for left, right in product("ABCDEFGHIJKLMNO", repeat=2)]
    common = submission_random().sample(capitals, 200)
    text = observe.stand_in([piece for word in rare + common * 130 for piece in (word, "\n")], True)
    merges, passes = observe.cost_of_rounds(learn_merges_fast, text, len(common))
    assert sorted(merges) == sorted(tuple(word.encode()) for word in common)
    assert passes < len(common) / 3, (
        f"{len(common)} rounds took longer than counting all the pairs {len(common) // 3} times.")


@check("Take a piece's old pairs out of the counts before you merge it, and put its new ones in.",
       criterion="speed", needs="test_fast")
@respelled
def test_fast_example(spell: Spell) -> None:
    """learn_merges_fast finds the handout's merges."""
    assert learn_merges_fast(observe.stand_in(spell(HOPS), True), 3) == hop_merges(spell)
