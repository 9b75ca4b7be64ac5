"""Hidden checks of the tables, of generating from them, and of copied_share."""
import random
from copy import deepcopy
from typing import Any

import pytest

import counting_model as lab
from grader.judge.books import book_tokens, made_up_words
from grader.judge.checks import (assert_drawn_in_proportion, assert_each_is_drawn, check, for_all,
                                 on_books, plain_text)

from .hidden_words import BOOK_HINT
from .public_model import rows, texts_from, words_in

# Of a book, so that code which counts its words anew at each step is still in time.
GENERATED_SHARE = 0.39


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


@check("`start` counts as a word, so the text may need no choice at all.", weight=0.5,
       needs="test_generate")
def test_one_word() -> None:
    """generate can make a text of one word."""
    assert words_in(lab.generate({"eel": ["newt"]}, "eel", 1)) == "eel"


@check("The starting word itself may have no row.", weight=0.5, needs="test_dead_end")
def test_start_has_no_row() -> None:
    """generate can stop at its first word."""
    assert words_in(lab.generate({"eel": ["newt"]}, "toad", 4)) == "toad"


@check("Choose from the row as it is: its repeats are the counts.", slow=3)
def test_draws() -> None:
    """A word's followers are drawn in proportion to their counts."""
    table = {"the": ["eel", "newt", "newt"]}
    assert_drawn_in_proportion(texts_from(lab.generate, table, "the", 2),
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
        assert words_in(lab.generate(deepcopy(table), "eel", 40)) == " ".join(words)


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
    assert words_in(lab.generate_from_pairs(table, ("an", "eel"), 9)) == "an eel hid"
    assert words_in(lab.generate_from_pairs(table, ("a", "newt"), 9)) == "a newt"


@check("Use n for both lists, and include the last run of each.", needs="test_copied_share")
def test_any_run_length() -> None:
    """copied_share works for any n."""
    for n, share in {1: 4 / 5, 2: 3 / 4, 3: 2 / 3, 5: 0}.items():
        assert lab.copied_share(list("xbcde"), list("abcde"), n) == pytest.approx(share)


@check("Count a generated run each time that it comes. A set would count it once.", weight=0.5,
       needs="test_copied_share")
def test_repeated_runs() -> None:
    """A run that was generated twice counts twice."""
    assert lab.copied_share(list("aaaaaax"), list("baaaab")) == pytest.approx(3 / 4)


@check('Compare runs as tuples of words. As a string, "he frog" is inside "the frog".')
def test_whole_runs() -> None:
    """copied_share matches whole words, in order."""
    source = "the newt swam home"
    for text, share in {source: 1, "he newt swam home": 0, "home swam newt the": 0}.items():
        assert lab.copied_share(text.split(), source.split()) == share


@check('" ".join(words) puts a space between words, and none at either end.', weight=0.25,
       needs="test_from_pairs")
def test_spaces_from_pairs() -> None:
    """A text from pairs has one space between words, and no other."""
    text = lab.generate_from_pairs({("eel", "eel"): ["eel"]}, ("eel", "eel"), 4)
    assert text == words_in(text)


@check("Call random.choice on the whole row, so that each place in it has the same chance.",
       weight=0.5, needs="test_pair_draws", slow=3)
def test_five_pair_followers() -> None:
    """Draws are fair among many followers of a pair."""
    texts = texts_from(lab.generate_from_pairs, {("an", "eel"): list("abcde")}, ("an", "eel"), 3)
    assert_drawn_in_proportion(texts, {f"an eel {word}": 1 for word in "abcde"})


@check(BOOK_HINT, weight=0.5, needs="test_pair_draws", slow=3)
@on_books
def test_long_pair_row(length: int) -> None:
    """Any of a pair's thousands of followers can be drawn."""
    tenth = length // 27
    row = ["first"] * tenth + made_up_words(2 * tenth) * 4 + ["last"] * tenth
    texts = texts_from(lab.generate_from_pairs, {("an", "eel"): row}, ("an", "eel"), 3)
    assert_each_is_drawn(texts, {"an eel first": 0.1, "an eel last": 0.1})


def table_of(words: list[str], size: int) -> dict[Any, list[str]]:
    table: dict[Any, list[str]] = {}
    for place in range(size, len(words)):
        key = words[place - 1] if size == 1 else tuple(words[place - size:place])
        table.setdefault(key, []).append(words[place])
    return table


@check(BOOK_HINT, weight=0.5, needs="test_any_table", slow=5)
@on_books
def test_table_of_a_book(length: int) -> None:
    """build_table works on a whole book."""
    words = book_tokens(length, vocabulary=length // 22)
    assert rows(lab.build_table(words.copy())) == table_of(words, 1)


@check(BOOK_HINT, weight=0.5, needs="test_any_pair_table", slow=5)
@on_books
def test_pair_table_of_a_book(length: int) -> None:
    """build_pair_table works on a whole book."""
    # Few words make few pairs, so that a search for each pair is still in time.
    words = book_tokens(length, vocabulary=length // 900)
    assert rows(lab.build_pair_table(words.copy())) == table_of(words, 2)


@check(BOOK_HINT, weight=0.5, needs="test_any_seed", slow=5)
@on_books
def test_generate_a_book(length: int) -> None:
    """generate can write a very long text."""
    source = book_tokens(length)
    table, chance, words = table_of(source + source[:1], 1), random.Random(7), source[:1]
    while len(words) < length * GENERATED_SHARE:
        words.append(chance.choice(table[words[-1]]))
    random.seed(7)
    assert plain_text(lab.generate(table, words[0], len(words))).split() == words


@check(BOOK_HINT, weight=0.5, needs="test_from_pairs", slow=5)
@on_books
def test_generate_a_book_from_pairs(length: int) -> None:
    """generate_from_pairs can write a very long text."""
    words = made_up_words(1500) * int(length * GENERATED_SHARE / 1500)
    text = lab.generate_from_pairs(table_of(words[:1502], 2), tuple(words[:2]), len(words))
    assert plain_text(text).split() == words


@check(BOOK_HINT, weight=0.5, needs="test_copied_share", slow=5)
@on_books
def test_share_of_a_book(length: int) -> None:
    """copied_share works where either text is a whole book."""
    book = book_tokens(length)
    excerpt = [*book[:100], "new", *book[-100:]]
    for generated, source in ((excerpt, book), (book, excerpt)):
        known = set(zip(*(source[start:] for start in range(4))))
        copied = [run in known for run in zip(*(generated[start:] for start in range(4)))]
        share = lab.copied_share(generated.copy(), source.copy())
        assert share == pytest.approx(sum(copied) / len(copied))
