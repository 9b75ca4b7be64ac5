"""Hidden checks of the four functions."""
from collections import Counter
from typing import Any

import ngram
from grader.judge.books import LONG_BOOK, as_text, book_tokens, words_in_quarters
from grader.judge.checks import (ascii_locale, assert_drawn_in_proportion, assert_each_is_drawn,
                                 check, for_all, on_books, plain_text, saved)

from .public_functions import Counts, generated, unigram_sentences

COUNT_HINT = ("Pad and count each sentence by itself, add to a count each time, and start from an "
              "empty Counter in each call. A sentence may be one word long.")
DRAW_HINT = "At every step, weigh the words that follow the context by their counts."
MANY_HINT = "Draw from all the followers, not from the first or the commonest few hundred."
LIMIT_HINT = "Stop when the sentence has 100 words. Markers are not words."
BOOK_HINT = ("Try it on a real book. Set no limit on how much is read or kept, and use a loop: "
             "Python allows only about 1,000 nested calls.")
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
        assert plain_text(ngram.read_corpus(saved("café жук"))).strip() == "café жук"


@check("A line break separates words, but does not end a sentence. Nor does a blank line.",
       criterion="normalizing", weight=0.5)
def test_line_breaks() -> None:
    """A sentence may span lines."""
    assert ngram.normalize("eels\nswim\n\nfar.")[:1] == [["eels", "swim", "far"]]


@check("A tab is white space too. split() with no argument knows every kind.",
       criterion="normalizing", weight=0.25)
def test_tabs() -> None:
    """A tab separates words."""
    assert ngram.normalize("eels\tswim.")[:1] == [["eels", "swim"]]


@check("The end of the text ends a sentence too.", criterion="normalizing", weight=0.25)
def test_last_sentence() -> None:
    """The last sentence needs no mark."""
    assert ngram.normalize("eels swim. newts do")[-1:] == [["newts", "do"]]


@check('Use str.casefold. With str.lower, "Straße" and "STRASSE" stay two words.',
       criterion="normalizing", weight=0.25, needs="test_case")
def test_case_folding() -> None:
    """Case is folded in any language."""
    assert ngram.normalize("Straße STRASSE.")[:1] == [["strasse", "strasse"]]


@check("Pass the other checks of normalize first. Then try several marks in a row, extra spaces, "
       "accents and an empty text.", criterion="normalizing")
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


@check("Keep nothing from one call to the next: each may bring other counts.", criterion="bigram",
       weight=0.25, needs="test_bigram_walk")
def test_other_counts() -> None:
    """Each sentence is drawn from the counts that it is given."""
    for words in (["eels", "swim"], ["newts", "walk"], ["eels", "walk"]):
        assert generated(oracle([words], 2), 2, 1) == [" ".join(words)]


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


@check("Give read no size, so that it reads to the end.", criterion="reading", needs="test_read",
       slow=5)
def test_read_book() -> None:
    """read_corpus reads a whole book."""
    tokens = book_tokens(LONG_BOOK) * 2
    text = plain_text(ngram.read_corpus(saved(as_text(tokens))))
    assert text.split() == tokens


def book_sentences(count: int, vocabulary: int = 3000) -> list[list[str]]:
    """Return short sentences, and then one that is very long."""
    words = [token for token in book_tokens(count, vocabulary) if token.isalpha()]
    short, long = words[:-1200], words[-1200:]
    return [*(short[start:start + 12] for start in range(0, len(short), 12)), long]


@check(BOOK_HINT, criterion="normalizing", weight=0.5, needs="test_sentence_ends", slow=5)
@on_books
def test_normalize_book(length: int) -> None:
    """normalize works on a whole book."""
    sentences = book_sentences(2 * length)
    assert ngram.normalize(" ".join(" ".join(words) + "." for words in sentences)) == sentences


@check(BOOK_HINT, criterion="unigram", weight=0.5, needs="test_any_unigrams", slow=5)
@on_books
def test_unigrams_of_a_book(length: int) -> None:
    """The unigrams of a whole book are counted."""
    assert_counted(book_sentences(length, vocabulary=length // 9), 1)


# Few words make few n-grams, so that code which searches the book for each one is still in time.
@check(BOOK_HINT, criterion="bigram", weight=0.5, needs="test_any_bigrams", slow=5)
@on_books
def test_bigrams_of_a_book(length: int) -> None:
    """The bigrams of a whole book are counted."""
    assert_counted(book_sentences(length, vocabulary=length // 675), 2)


@check(BOOK_HINT, criterion="trigram", weight=0.5, needs="test_any_trigrams", slow=5)
@on_books
def test_trigrams_of_a_book(length: int) -> None:
    """The trigrams of a whole book are counted."""
    assert_counted(book_sentences(length, vocabulary=8 + length // 6750), 3)


def assert_any_first_word_is_drawn(n: int, length: int) -> None:
    """Of thousands of sentences of one word, both the early and the late must come."""
    quarters = words_in_quarters(length // 9)
    counts = oracle([[word] for word in quarters], n)

    def draw(times: int) -> list[int | None]:
        return [quarters.get(each.partition(" ")[0]) for each in generated(counts, n, times)]

    assert_each_is_drawn(draw, {0: 1 / 8, 3: 1 / 8})  # Half of the unigram sentences are empty.


@check(MANY_HINT, criterion="unigram", weight=0.5, needs="test_unigram_draws", slow=5)
@on_books
def test_many_unigrams(length: int) -> None:
    """Any of thousands of unigrams can be drawn."""
    assert_any_first_word_is_drawn(1, length)


@check(MANY_HINT, criterion="bigram", weight=0.25, needs="test_bigram_draws", slow=5)
@on_books
def test_many_bigrams(length: int) -> None:
    """Any of thousands of bigrams can be drawn."""
    assert_any_first_word_is_drawn(2, length)


@check(MANY_HINT, criterion="trigram", weight=0.25, needs="test_trigram_draws", slow=5)
@on_books
def test_many_trigrams(length: int) -> None:
    """Any of thousands of trigrams can be drawn."""
    assert_any_first_word_is_drawn(3, length)


@check("The first, the middle and the last follower must all get their share. random.choices sees "
       "to that.", criterion="bigram", weight=0.5, needs="test_bigram_draws", slow=3)
def test_five_followers() -> None:
    """Draws are fair among many followers."""
    counts = oracle([[word] for word in "abcde"], 2)
    assert_drawn_in_proportion(lambda times: generated(counts, 2, times), dict.fromkeys("abcde", 1))


@check("In a book, an n-gram may come thousands of times. Use its whole count as its weight.",
       criterion="bigram", weight=0.25, needs="test_bigram_draws", slow=5)
@on_books
def test_large_counts(length: int) -> None:
    """Draws are fair where the counts are large."""
    counts = oracle([["eels"], ["eels"], ["newts"]] * (length // 54), 2)
    assert_drawn_in_proportion(lambda times: generated(counts, 2, times), {"eels": 2, "newts": 1},
                               tolerance=0.25)
