"""Public checks of the functions that clean, count and plot words."""
from typing import Any

import counting_model as lab
from grader.judge.checks import check, observe

WORDS = ["log", "frog", "bog", "frog", "bog", "frog"]


@check("Call lower(), then split() with no argument, which also splits at line breaks.")
def test_clean_words() -> None:
    """clean gives lower-case words."""
    assert lab.clean("The FROG  sat\nstill") == ["the", "frog", "sat", "still"]


@check("str.strip takes a string of characters, and removes them from both ends only.")
def test_clean_ends() -> None:
    """clean strips punctuation from both ends of a word, and not from its middle."""
    assert lab.clean("(Hop!) “don’t” 3.5") == ["hop", "don’t", "3.5"]


@check("Test whether a piece is empty after you have stripped it.")
def test_clean_empty() -> None:
    """clean drops a piece that is only punctuation."""
    assert lab.clean("hop ... hop") == ["hop", "hop"]


@check("The book starts after the end of the START line, and stops before the END line.", weight=2)
def test_strip_markers() -> None:
    """strip_gutenberg keeps only what lies between the markers."""
    text = ("Licence\n*** START OF THE PROJECT GUTENBERG EBOOK FROGS ***\nA frog.\n"
            "*** END OF THE PROJECT GUTENBERG EBOOK FROGS ***\nMore licence\n")
    assert lab.strip_gutenberg(text).strip() == "A frog."


@check("Test whether the markers are there first. str.find gives -1 where they are not.",
       needs="test_strip_markers")
def test_no_markers() -> None:
    """strip_gutenberg leaves a text without markers unchanged."""
    assert lab.strip_gutenberg("A frog.\nA log.\n") == "A frog.\nA log.\n"


@check("Count a word each time that it occurs, if str.isalpha is false for it.", weight=2)
def test_odd_words() -> None:
    """odd_words counts the words that are not all letters."""
    assert lab.odd_words(["it's", "a", "well-fed", "frog", "it's"]) == {"it's": 2, "well-fed": 1}


@check("Count the words, sort them by count with the largest first, and keep n.", weight=2)
def test_top_words() -> None:
    """top_words gives the n commonest words with their counts."""
    assert lab.top_words(WORDS.copy(), 2) == [("frog", 3), ("bog", 2)]


def chart_of(words: list[str]) -> Any:
    chart = observe.saved_chart(lab.plot_top_words, words.copy(), "chart.png")
    assert chart is not None, "No matplotlib figure was saved to chart.png."
    return chart


@check("Give bar() the words and their counts, in the same order. Save the figure to `path` "
       "before you close it.", weight=2)
def test_bars() -> None:
    """The saved chart has a bar for each word, labelled with it and as long as its count."""
    assert sorted(chart_of(WORDS)["bars"]) == [("bog", 2), ("frog", 3), ("log", 1)]


@check("Set the title and the labels before you save.", needs="test_bars")
def test_chart_labels() -> None:
    """The chart has a title, and a label on the axis of the counts."""
    chart = chart_of(WORDS)
    assert chart["title"].strip(), "The chart has no title."
    assert chart["count_label"].strip(), "The axis of the counts has no label."
