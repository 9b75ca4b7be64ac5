"""Public checks of the functions that clean, count and plot words."""
from typing import Any

import counting_model as lab
from grader.judge.checks import Spell, check, observe, plain_text, respelled

WORDS = ["log", "frog", "bog", "frog", "bog", "frog"]


@check("Call lower(), then split() with no argument, which also splits at line breaks.")
@respelled
def test_clean_words(spell: Spell) -> None:
    """clean gives lower-case words."""
    assert lab.clean(spell("The FROG  sat\nstill")) == spell(["the", "frog", "sat", "still"])


@check("str.strip takes a string of characters, and removes them from both ends only.")
@respelled
def test_clean_ends(spell: Spell) -> None:
    """clean strips punctuation from both ends of a word, and not from its middle."""
    assert lab.clean(spell("(Hop!) “don’t” 3.5")) == spell(["hop", "don’t", "3.5"])


@check("Test whether a piece is empty after you have stripped it.")
@respelled
def test_clean_empty(spell: Spell) -> None:
    """clean drops a piece that is only punctuation."""
    assert lab.clean(spell("hop ... hop")) == spell(["hop", "hop"])


@check("The book starts after the end of the START line, and stops before the END line.", weight=2)
@respelled
def test_strip_markers(spell: Spell) -> None:
    """strip_gutenberg keeps only what lies between the markers."""
    book = spell("A frog.")
    text = (f"Licence\n*** START OF THE PROJECT GUTENBERG EBOOK FROGS ***\n{book}\n"
            "*** END OF THE PROJECT GUTENBERG EBOOK FROGS ***\nMore licence\n")
    assert plain_text(lab.strip_gutenberg(text)).strip() == book


@check("Test whether the markers are there first. str.find gives -1 where they are not.",
       needs="test_strip_markers")
@respelled
def test_no_markers(spell: Spell) -> None:
    """strip_gutenberg leaves a text without markers unchanged."""
    text = spell("A frog.\nA log.\n")
    assert lab.strip_gutenberg(text) == text


@check("Count a word each time that it occurs, if str.isalpha is false for it.", weight=2)
@respelled
def test_odd_words(spell: Spell) -> None:
    """odd_words counts the words that are not all letters."""
    words = spell(["it's", "a", "well-fed", "frog", "it's"])
    assert lab.odd_words(words) == spell({"it's": 2, "well-fed": 1})


@check("Count the words, sort them by count with the largest first, and keep n.", weight=2)
@respelled
def test_top_words(spell: Spell) -> None:
    """top_words gives the n commonest words with their counts."""
    assert lab.top_words(spell(WORDS.copy()), 2) == spell([("frog", 3), ("bog", 2)])


def chart_of(words: list[str], is_first: bool = True) -> Any:
    if is_first:
        observe.close_figures()
    chart = observe.saved_chart(lab.plot_top_words, words.copy(), "chart.png")
    assert chart is not None, "No matplotlib figure was saved to chart.png."
    return chart


def bars_of(words: list[str], is_first: bool = True) -> list[tuple[str, float]]:
    """Return each bar of the chart, as the word that it is labelled with and its length."""
    return sorted((" ".join(set(labels) & set(words)), length)
                  for labels, length in chart_of(words, is_first)["bars"])


@check("Give bar() the words and their counts, in the same order. Save the figure to `path` "
       "before you close it.", weight=2)
@respelled
def test_bars(spell: Spell) -> None:
    """The saved chart has a bar for each word, labelled with it and as long as its count."""
    assert bars_of(spell(WORDS)) == sorted(spell([("bog", 2), ("frog", 3), ("log", 1)]))


@check("Set the title and the labels before you save.", needs="test_bars")
def test_chart_labels() -> None:
    """The chart has a title, and a label on the axis of the counts."""
    chart = chart_of(WORDS)
    assert chart["title"].strip(), "The chart has no title."
    assert chart["count_label"].strip(), "The axis of the counts has no label."
