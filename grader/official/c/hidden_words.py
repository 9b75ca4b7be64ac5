"""Hidden checks of the functions that clean, count and plot words."""
import re
from collections import Counter
from typing import Any

import counting_model as lab
from grader.judge.books import LONG_BOOK, as_text, book_tokens, spread_out
from grader.judge.checks import check, for_all, on_books, plain_text

from .public_words import bars_of

MARKS = '.,!?;:"()“”‘’_—*'
# Twelve words with no ties, in neither the order of their counts nor that of the alphabet.
COUNTS = {"newt": 3, "toad": 12, "eel": 1, "reed": 7, "pike": 10, "moss": 2, "wren": 9, "carp": 5,
          "heron": 11, "gnat": 4, "otter": 8, "lily": 6}
MANY_WORDS = [word for word, count in COUNTS.items() for _ in range(count)]
TOP_TEN = sorted(COUNTS.items(), key=lambda item: -item[1])[:10]
BOOK_HINT = ("Try it on a real book. Set no limit on how much is read or kept, and use a loop: "
             "Python allows only about 1,000 nested calls.")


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


@check("Use str.lower. str.casefold also changes some lower-case letters.", weight=0.25,
       needs="test_clean_words")
def test_only_lower_case() -> None:
    """clean leaves lower-case letters as they are."""
    assert lab.clean("straße") == ["straße"]


@check("Rely only on how the marker lines begin. A book may have rows of stars of its own.")
def test_other_books() -> None:
    """strip_gutenberg works on any book."""
    book = "THE START OF IT\n\n* * *\nA toad.\n***\n\nTHE END OF IT\nThe End"
    for title in ("THIS PROJECT GUTENBERG EBOOK TOADS, VOL. 2", "THE PROJECT GUTENBERG EBOOK 7"):
        for before, after in (("", ""), ("Title\n\nLicence\n", "\n*** START: FULL LICENSE ***\n")):
            text = f"{before}*** START OF {title} ***\n{book}\n*** END OF {title} ***\n{after}"
            assert plain_text(lab.strip_gutenberg(text)).strip() == book


@check("A digit is not a letter, and an accented letter is one.")
def test_which_are_odd() -> None:
    """odd_words knows what a letter is."""
    assert lab.odd_words(["4b", "café", "12", "жук", "a_b"]) == {"4b": 1, "12": 1, "a_b": 1}
    assert lab.odd_words(["toad"]) == {}


@check("n is 10 unless it is given.", weight=0.5, needs="test_top_words")
def test_top_ten() -> None:
    """top_words gives ten words by default."""
    assert lab.top_words(MANY_WORDS.copy()) == TOP_TEN


@check("There may be fewer different words than n. Then return them all.", weight=0.5)
def test_few_words() -> None:
    """top_words works where n is more than there are words."""
    assert lab.top_words(["eel", "toad", "toad"], 5) == [("toad", 2), ("eel", 1)]


@check("Plot what top_words gives, and keep each word with its own count.", needs="test_bars")
def test_ten_bars() -> None:
    """The chart shows the ten commonest words."""
    assert bars_of(MANY_WORDS) == sorted(TOP_TEN)


@check("Start each chart with plt.subplots() or plt.figure(). Otherwise it is drawn over the last.",
       needs="test_bars")
def test_second_chart() -> None:
    """A second chart holds only its own bars."""
    bars_of(["eel", "toad", "toad"])
    assert bars_of(["newt"], is_first=False) == [("newt", 1)]


@check(BOOK_HINT, weight=0.5, needs="test_clean_empty", slow=5)
@on_books
def test_clean_book(length: int) -> None:
    """clean works on a whole book."""
    tokens = book_tokens(length)
    assert lab.clean(spread_out(tokens)) == [token for token in tokens if token.isalpha()]


@check(BOOK_HINT, weight=0.5, needs="test_strip_markers", slow=5)
def test_strip_book() -> None:
    """strip_gutenberg works on a whole book."""
    book, licence = as_text(book_tokens(LONG_BOOK)), "Do not sell this book.\n" * 500
    text = f"{licence}*** START OF IT ***\n{book}*** END OF IT ***\n{licence}"
    assert plain_text(lab.strip_gutenberg(text)).split() == book.split()


@check(BOOK_HINT, weight=0.5, needs="test_odd_words", slow=5)
@on_books
def test_odd_words_of_a_book(length: int) -> None:
    """odd_words works on a whole book."""
    words = [f"{word}'s" if word.endswith("e") else word for word in book_tokens(length)]
    expected = Counter(word for word in words if not word.isalpha())
    assert lab.odd_words(words) == dict(expected)


@check(BOOK_HINT, weight=0.5, needs="test_top_words", slow=5)
@on_books
def test_top_words_of_a_book(length: int) -> None:
    """top_words works on a whole book."""
    words, n = book_tokens(length, vocabulary=length // 9), length // 22
    counts = Counter(words)
    top = lab.top_words(words, n)
    assert [count for _, count in top] == [count for _, count in counts.most_common(n)]
    assert dict(top) == {word: counts[word] for word, _ in top}  # Ties may come in any order.


@check(BOOK_HINT, weight=0.5, needs="test_ten_bars", slow=5)
@on_books
def test_chart_of_a_book(length: int) -> None:
    """The chart counts a whole book."""
    words = MANY_WORDS * (length // len(MANY_WORDS))
    assert bars_of(words) == sorted(Counter(words).most_common(10))
