"""Hidden checks of the functions that clean, count and plot words."""
import re
from typing import Any

import counting_model as lab
from grader.judge.checks import check, for_all

from .public_words import chart_of

MARKS = '.,!?;:"()“”‘’_—*'
# Twelve words with no ties, in neither the order of their counts nor that of the alphabet.
COUNTS = {"newt": 3, "toad": 12, "eel": 1, "reed": 7, "pike": 10, "moss": 2, "wren": 9, "carp": 5,
          "heron": 11, "gnat": 4, "otter": 8, "lily": 6}
MANY_WORDS = [word for word, count in COUNTS.items() for _ in range(count)]
TOP_TEN = sorted(COUNTS.items(), key=lambda item: -item[1])[:10]


def texts(st: Any) -> Any:
    return st.text(f"aBÉ7 \n\t-'${MARKS}", max_size=20)


@check("Strip every character that the handout lists, curly quotes too, and no others.")
def test_each_mark() -> None:
    """clean strips exactly the listed characters."""
    for mark in MARKS:
        assert lab.clean(f"{mark}a{mark}b{mark}") == [f"a{mark}b"]
    for mark in "-'$#&":
        assert lab.clean(f"{mark}a{mark}") == [f"{mark}a{mark}"]


@check("Follow the handout's order: lower, split, strip, drop. A word may end in several marks.")
@for_all(texts)
def test_any_text(text: str) -> None:
    """clean follows the rule on any text."""
    assert lab.clean(text) == re.findall(rf"[^\s{MARKS}](?:\S*[^\s{MARKS}])?", text.lower())


@check("Rely only on how the marker lines begin. A book may have rows of stars of its own.")
def test_other_books() -> None:
    """strip_gutenberg works on any book."""
    book = "THE START OF IT\n\n* * *\nA toad.\n***\n\nTHE END OF IT\nThe End"
    for title in ("THIS PROJECT GUTENBERG EBOOK TOADS, VOL. 2", "THE PROJECT GUTENBERG EBOOK 7"):
        for before, after in (("", ""), ("Title\n\nLicence\n", "\n*** START: FULL LICENSE ***\n")):
            text = f"{before}*** START OF {title} ***\n{book}\n*** END OF {title} ***\n{after}"
            assert lab.strip_gutenberg(text).strip() == book


@check("A digit is not a letter, and an accented letter is one.")
def test_which_are_odd() -> None:
    """odd_words knows what a letter is."""
    assert lab.odd_words(["4b", "café", "12", "жук", "a_b"]) == {"4b": 1, "12": 1, "a_b": 1}
    assert lab.odd_words(["toad"]) == {}


@check("n is 10 unless it is given, and there may be fewer different words than n.")
def test_top_sizes() -> None:
    """top_words works for any n."""
    assert lab.top_words(MANY_WORDS.copy()) == TOP_TEN
    assert lab.top_words(["eel", "toad", "toad"], 5) == [("toad", 2), ("eel", 1)]


@check("Plot what top_words gives, and keep each word with its own count.", needs="test_bars")
def test_ten_bars() -> None:
    """The chart shows the ten commonest words."""
    assert sorted(chart_of(MANY_WORDS)["bars"]) == sorted(TOP_TEN)
