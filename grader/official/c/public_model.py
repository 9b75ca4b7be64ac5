"""Public checks of the tables, of generating from them, and of copied_share."""
import random
from collections.abc import Callable
from typing import Any

import pytest

import counting_model as lab
from grader.judge.checks import (Spell, assert_drawn_in_proportion, check, observe, plain_text,
                                 respelled)


def words_in(text: Any) -> str:
    """Return the words with single spaces. One check alone is about the spaces."""
    return " ".join(plain_text(text).split())


def texts_from(generate: Any, *args: Any) -> Callable[[int], list[str]]:
    return lambda count: list(map(words_in, observe.repeat(generate, count, *args)))


def rows(table: Any) -> Any:
    """An empty row counts as no row."""
    return {key: row for key, row in table.items() if row != []}


@check("Go through every pair of neighbours, the last pair too, and append to the row.", weight=2)
@respelled
def test_table(spell: Spell) -> None:
    """build_table lists each word's followers in order, with repeats."""
    table = lab.build_table(spell(["a", "c", "a", "b", "a", "c", "d"]))
    assert rows(table) == spell({"a": ["c", "b", "c"], "c": ["a", "d"], "b": ["a"]})


@check("`start` is one of the n_words. After each choice, move to the chosen word's row.", weight=2)
@respelled
def test_generate(spell: Spell) -> None:
    """generate walks the table for n_words words."""
    table = spell({"hop": ["and"], "and": ["skip"], "skip": ["hop"]})
    assert words_in(lab.generate(table, spell("hop"), 5)) == spell("hop and skip hop and")


@check("Test whether the word is in the table before you look up its row.")
@respelled
def test_dead_end(spell: Spell) -> None:
    """generate stops early at a word with no row."""
    assert words_in(lab.generate(spell({"sat": ["still"]}), spell("sat"), 5)) == spell("sat still")


@check("Call random.choice once per word, on the row as it is. Never set the seed inside generate.",
       needs="test_generate")
@respelled
def test_seed(spell: Spell) -> None:
    """A seed fixes the text."""
    table = {"hop": ["hop", "skip", "skip", "jump"], "skip": ["jump", "hop"], "jump": ["hop"]}
    random.seed(1)
    text = words_in(lab.generate(spell(table), spell("hop"), 10))
    assert text == spell("hop skip jump hop hop jump hop jump hop skip")


@check("The key is the tuple (first, second). The last three words count too.", weight=2)
@respelled
def test_pair_table(spell: Spell) -> None:
    """build_pair_table lists each pair's followers."""
    table = lab.build_pair_table(spell(["a", "b", "c", "a", "b", "d"]))
    assert rows(table) == spell({("a", "b"): ["c", "d"], ("b", "c"): ["a"], ("c", "a"): ["b"]})


@check("Both starting words count towards n_words. The next pair is the last two whole words.",
       weight=2)
@respelled
def test_from_pairs(spell: Spell) -> None:
    """generate_from_pairs slides its pair along for n_words words."""
    table = {("hop", "and"): ["skip"], ("and", "skip"): ["hop"], ("skip", "hop"): ["and"]}
    text = words_in(lab.generate_from_pairs(spell(table), spell(("hop", "and")), 5))
    assert text == spell("hop and skip hop and")


@check('" ".join(words) puts a space between words, and none at either end.', weight=0.5,
       needs="test_generate")
def test_spaces() -> None:
    """A text has one space between words, and no other."""
    text = lab.generate({"hop": ["hop"]}, "hop", 3)
    assert text == words_in(text)


@check("Choose from the row as it is: its repeats are the counts.", slow=3)
def test_pair_draws() -> None:
    """A pair's followers are drawn in proportion to their counts."""
    table = {("in", "the"): ["bog", "fog", "bog"]}
    assert_drawn_in_proportion(texts_from(lab.generate_from_pairs, table, ("in", "the"), 3),
                               {"in the bog": 2, "in the fog": 1})


@check("Six words hold three runs of four. Divide by the number of runs.", weight=2)
@respelled
def test_copied_share(spell: Spell) -> None:
    """copied_share is the share of four-word runs that are in the source."""
    generated, source = spell(["the frog sat on the bog", "the frog sat on the log"])
    assert lab.copied_share(generated.split(), source.split()) == pytest.approx(2 / 3)
