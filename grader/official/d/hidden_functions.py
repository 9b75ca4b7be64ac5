"""Hidden checks of the four functions."""
from collections import Counter
from typing import Any

import ngram
from grader.judge.checks import ascii_locale, assert_drawn_in_proportion, check, for_all

from .public_functions import Counts, generated, saved, unigram_sentences

COUNT_HINT = ("Pad and count each sentence by itself, add to a count each time, and start from an "
              "empty Counter in each call. A sentence may be one word long.")
DRAW_HINT = "At every step, weigh the words that follow the context by their counts."
LIMIT_HINT = "Stop when the sentence has 100 words. Markers are not words."
LONG_SENTENCE = [first + second for first in "bdfghklmnprs" for second in "abcdefghijkl"]


def oracle(sentences: list[list[str]], n: int) -> Counts:
    padded = (["<s>"] * max(1, n - 1) + sentence + ["</s>"] for sentence in sentences)
    return dict(Counter(gram for tokens in padded for gram in zip(*(tokens[i:] for i in range(n)))))


def assert_counted(sentences: list[list[str]], n: int) -> None:
    expected = oracle(sentences, n)  # The call might change the sentences.
    assert ngram.count_ngrams(sentences, n) == expected


def corpora(st: Any) -> Any:
    return st.lists(st.lists(st.sampled_from(["eel", "newt", "s"]), min_size=1, max_size=5),
                    max_size=4)


def spelt_out(st: Any) -> Any:
    """Sentences of (word, the space after it), each with the marks that end it."""
    word = st.tuples(st.text("aBé", min_size=1, max_size=3), st.sampled_from([" ", "  ", "\n"]))
    return st.lists(st.tuples(st.lists(word, min_size=1, max_size=3),
                              st.sampled_from([". ", "!\n", "? ", "?! ", "... "])), max_size=3)


@check("Tell open() the encoding, or it uses whichever the computer prefers.", criterion="reading",
       weight=2)
def test_utf8() -> None:
    """A corpus is read as UTF-8 on any computer."""
    with ascii_locale():
        assert ngram.read_corpus(saved("café жук")).strip() == "café жук"


@check("A line break separates words but does not end a sentence. The end of the text does.",
       criterion="normalizing")
def test_line_breaks() -> None:
    """A sentence may span lines, and the last one needs no mark."""
    assert ngram.normalize("eels\nswim.\nnewts\tdo too") == [["eels", "swim"],
                                                             ["newts", "do", "too"]]


@check("Think of several marks in a row, extra spaces, accents and an empty text.",
       criterion="normalizing")
@for_all(spelt_out)
def test_any_text(sentences: list[tuple[list[tuple[str, str]], str]]) -> None:
    """Any text is split into its sentences and words."""
    text = "".join("".join(map("".join, words)).rstrip() + end for words, end in sentences)
    assert ngram.normalize(text) == [[word.lower() for word, _ in words] for words, _ in sentences]


@check(COUNT_HINT, criterion="unigram")
@for_all(corpora, examples=30)
def test_any_unigrams(sentences: list[list[str]]) -> None:
    """The unigrams of any corpus are counted."""
    assert_counted(sentences, 1)


@check("Build a new padded list with +. append and insert change the caller's list.",
       criterion="unigram", needs="test_unigram_counts")
def test_sentences_are_kept() -> None:
    """Counting leaves the sentences as they were."""
    sentences = [["eels", "swim"]]
    ngram.count_ngrams(sentences, 1)
    assert sentences == [["eels", "swim"]]


@check("</s> is drawn by its count like any word, and drawing it ends the sentence.",
       criterion="unigram", slow=3, needs="test_unigram_words")
def test_unigram_end() -> None:
    """A unigram sentence ends as often as </s> is drawn."""
    counts = oracle([["eel", "newt"], ["eel"]], 1)
    assert_drawn_in_proportion(
        lambda times: ["one word" if len(sentence) == 1 else "more"
                       for sentence in unigram_sentences(counts, times)],
        {"one word": 2, "more": 3})


@check(LIMIT_HINT, criterion="unigram", needs="test_unigram_words")
def test_unigram_limit() -> None:
    """A unigram sentence has at most 100 words."""
    assert max(len(each.split()) for each in generated(oracle([["eel"] * 300], 1), 1, 30)) == 100


@check(COUNT_HINT, criterion="bigram")
@for_all(corpora, examples=30)
def test_any_bigrams(sentences: list[list[str]]) -> None:
    """The bigrams of any corpus are counted."""
    assert_counted(sentences, 2)


@check(DRAW_HINT, criterion="bigram", slow=3, needs="test_bigram_walk")
def test_bigram_draws() -> None:
    """Bigrams are drawn in proportion to their counts."""
    counts = oracle([["eels", "swim"]] * 3 + [["eels"]] * 2, 2)
    assert_drawn_in_proportion(lambda times: generated(counts, 2, times),
                               {"eels swim": 3, "eels": 2})


@check(LIMIT_HINT, criterion="bigram", needs="test_bigram_walk")
def test_bigram_limit() -> None:
    """A bigram sentence has at most 100 words."""
    assert generated(oracle([LONG_SENTENCE], 2), 2, 1) == [" ".join(LONG_SENTENCE[:100])]


@check(COUNT_HINT, criterion="trigram")
@for_all(corpora, examples=30)
def test_any_trigrams(sentences: list[list[str]]) -> None:
    """The trigrams of any corpus are counted."""
    assert_counted(sentences, 3)


@check(DRAW_HINT, criterion="trigram", slow=3, needs="test_trigram_walk")
def test_trigram_draws() -> None:
    """Trigrams are drawn in proportion to their counts."""
    counts = oracle([["eels", "can", "swim"]] * 3 + [["newts", "can", "walk"]] * 2, 3)
    assert_drawn_in_proportion(lambda times: generated(counts, 3, times),
                               {"eels can swim": 3, "newts can walk": 2})


@check(LIMIT_HINT, criterion="trigram", needs="test_trigram_walk")
def test_trigram_limit() -> None:
    """A trigram sentence has at most 100 words."""
    assert generated(oracle([LONG_SENTENCE], 3), 3, 1) == [" ".join(LONG_SENTENCE[:100])]
