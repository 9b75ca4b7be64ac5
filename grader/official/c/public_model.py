"""Public checks of the tables, of generating from them, and of copied_share."""
import random
from typing import Any

import pytest

import counting_model as lab
from grader.judge.checks import assert_drawn_in_proportion, check, observe


def rows(table: Any) -> Any:
    """An empty row counts as no row."""
    return {key: row for key, row in table.items() if row != []}


@check("Go through every pair of neighbours, the last pair too, and append to the row.", weight=2)
def test_table() -> None:
    """build_table lists each word's followers in order, with repeats."""
    table = lab.build_table(["a", "c", "a", "b", "a", "c", "d"])
    assert rows(table) == {"a": ["c", "b", "c"], "c": ["a", "d"], "b": ["a"]}


@check("`start` is one of the n_words. After each choice, move to the chosen word's row.", weight=2)
def test_generate() -> None:
    """generate walks the table for n_words words."""
    table = {"hop": ["and"], "and": ["skip"], "skip": ["hop"]}
    assert lab.generate(table, "hop", 5) == "hop and skip hop and"


@check("Test whether the word is in the table before you look up its row.")
def test_dead_end() -> None:
    """generate stops early at a word with no row."""
    assert lab.generate({"sat": ["still"]}, "sat", 5) == "sat still"


@check("Call random.choice once per word, on the row as it is. Never set the seed inside generate.",
       needs="test_generate")
def test_seed() -> None:
    """A seed fixes the text."""
    table = {"hop": ["hop", "skip", "skip", "jump"], "skip": ["jump", "hop"], "jump": ["hop"]}
    random.seed(1)
    assert lab.generate(table, "hop", 10) == "hop skip jump hop hop jump hop jump hop skip"


@check("The key is the tuple (first, second). The last three words count too.", weight=2)
def test_pair_table() -> None:
    """build_pair_table lists each pair's followers."""
    table = lab.build_pair_table(["a", "b", "c", "a", "b", "d"])
    assert rows(table) == {("a", "b"): ["c", "d"], ("b", "c"): ["a"], ("c", "a"): ["b"]}


@check("Both starting words count towards n_words. The next pair is the last two whole words.",
       weight=2)
def test_from_pairs() -> None:
    """generate_from_pairs slides its pair along for n_words words."""
    table = {("hop", "and"): ["skip"], ("and", "skip"): ["hop"], ("skip", "hop"): ["and"]}
    assert lab.generate_from_pairs(table, ("hop", "and"), 5) == "hop and skip hop and"


@check("Choose from the row as it is: its repeats are the counts.", slow=3)
def test_pair_draws() -> None:
    """A pair's followers are drawn in proportion to their counts."""
    table = {("in", "the"): ["bog", "fog", "bog"]}
    assert_drawn_in_proportion(
        lambda count: observe.repeat(lab.generate_from_pairs, count, table, ("in", "the"), 3),
        {"in the bog": 2, "in the fog": 1})


@check("Six words hold three runs of four. Divide by the number of runs.", weight=2)
def test_copied_share() -> None:
    """copied_share is the share of four-word runs that are in the source."""
    share = lab.copied_share("the frog sat on the bog".split(), "the frog sat on the log".split())
    assert share == pytest.approx(2 / 3)
