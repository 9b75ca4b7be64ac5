"""Hidden checks of the tables, of generating from them, and of copied_share."""
import random
from typing import Any

import pytest

import counting_model as lab
from grader.judge.checks import assert_drawn_in_proportion, check, for_all, observe

from .public_model import rows


def word_lists(st: Any) -> Any:
    return st.lists(st.sampled_from(["eel", "newt", "toad"]), max_size=12)


def followers(words: list[str], *context: str) -> list[str]:
    size = len(context)
    return [words[i] for i in range(size, len(words)) if tuple(words[i - size:i]) == context]


@check("Make a new table in each call. The list may be empty, or hold one word.")
@for_all(word_lists)
def test_any_table(words: list[str]) -> None:
    """build_table is right for any list of words."""
    expected = {word: followers(words, word) for word in words[:-1]}
    assert rows(lab.build_table(words)) == expected


@check("The text may be one word long, and the starting word itself may have no row.")
def test_shortest() -> None:
    """generate can stop at its first word."""
    assert lab.generate({"eel": ["newt"]}, "eel", 1) == "eel"
    assert lab.generate({"eel": ["newt"]}, "toad", 4) == "toad"


@check("Choose from the row as it is: its repeats are the counts. Leave the table unchanged.",
       slow=3)
def test_draws() -> None:
    """A word's followers are drawn in proportion to their counts."""
    table = {"the": ["eel", "newt", "newt"]}
    assert_drawn_in_proportion(lambda count: observe.repeat(lab.generate, count, table, "the", 2),
                               {"the eel": 1, "the newt": 2})


@check("Make exactly one random.choice per word, and no other random call.", needs="test_generate")
def test_any_seed() -> None:
    """Each seed gives its own text."""
    table = {"eel": ["toad", "newt", "toad"], "newt": ["eel"], "toad": ["newt", "toad", "eel"]}
    for seed in (0, 295):
        chance, words = random.Random(seed), ["eel"]
        for _ in range(39):
            words.append(chance.choice(table[words[-1]]))
        random.seed(seed)
        assert lab.generate(table, "eel", 40) == " ".join(words)


@check("Keep order and repeats, as build_table does. The list may hold fewer than three words.")
@for_all(word_lists)
def test_any_pair_table(words: list[str]) -> None:
    """build_pair_table is right for any list of words."""
    expected = {pair: followers(words, *pair) for pair in zip(words, words[1:-1])}
    assert rows(lab.build_pair_table(words)) == expected


@check("Test whether the pair is in the table before you look up its row.")
def test_pair_dead_end() -> None:
    """generate_from_pairs stops early at a pair with no row."""
    table = {("an", "eel"): ["hid"], ("toad", "hid"): ["too"]}
    assert lab.generate_from_pairs(table, ("an", "eel"), 9) == "an eel hid"
    assert lab.generate_from_pairs(table, ("a", "newt"), 9) == "a newt"


@check("Use n for both lists, include the last run of each, and count a run each time it comes.")
def test_any_run_length() -> None:
    """copied_share works for any n."""
    generated, source = "x b c d e".split(), "a b c d e".split()
    for n, share in {1: 4 / 5, 2: 3 / 4, 3: 2 / 3, 5: 0}.items():
        assert lab.copied_share(generated, source, n) == pytest.approx(share)
    assert lab.copied_share("a a a x".split(), source, 1) == pytest.approx(3 / 4)


@check('Compare runs as tuples of words. As a string, "he frog" is inside "the frog".')
def test_whole_runs() -> None:
    """copied_share matches whole words, in order."""
    source = "the newt swam home".split()
    assert lab.copied_share(source, source) == 1
    assert lab.copied_share("he newt swam home".split(), source) == 0
    assert lab.copied_share("home swam newt the".split(), source) == 0
