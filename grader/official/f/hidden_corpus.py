"""Hidden checks of TextCorpus."""
from collections import Counter

import numpy as np

from grader.judge.books import book_tokens, made_up_words, spread_out
from grader.judge.checks import ascii_locale, on_books, saved
from text_corpus import TextCorpus

from .public_corpus import check
from .tools import BOOK_HINT

PIECES = {
    "Heron": "heron", "ÉTÉ": "été", "4B": "4b", "why?!": "why ? !", "_so_": "_ so _",
    "mother-in-law": "mother in law", "a-b-c": "a b c", "9-5": "9 5", "no--yes": "no - - yes",
    "-up-": "- up -", "CAN'T": "can not", "shan't": "shall not", "ain't": "is not",
    "Let's": "let us", "it's": "it is", "she's": "she is", "what's": "what is",
    "isn't,": "is not ,", "we're": "we are", "I've": "i have", "you'll": "you will",
    "I'm": "i am", "they'd": "they would", "don’t": "do not", "won’t.": "will not .",
    "bandit's": "bandit's", "o'clock": "o'clock", "o'malley": "o'malley", "o’reilly": "o'reilly",
    "'dear'": "' dear '", "voles'": "voles '", "'he's": "' he is", "“hush”": "“ hush ”",
    "rock'n'roll": "rock'n'roll", "Straße": "straße",
}


@check("Read step 1's rules again. Think of curly apostrophes, quotes around a word, two hyphens, "
       "and letters such as é. Only a whole word is looked up, and only its end can be an ending.",
       needs="test_split")
def test_mixed_text() -> None:
    """split_words follows every rule on mixed text."""
    for piece, words in PIECES.items():
        assert TextCorpus.split_words(piece) == words.split()
    for gap in (" ", "\n", " \t "):
        assert TextCorpus.split_words(gap.join(PIECES)) == " ".join(PIECES.values()).split()
    assert TextCorpus.split_words(" ") == []


@check("A file with no markers is used whole.", needs="test_book", weight=0.25)
def test_no_markers() -> None:
    """load_book reads a file that has no markers."""
    assert TextCorpus.load_book(saved("One\ntwo\n")) == ["one", "two"]


@check('Open the file with encoding="utf-8-sig".', needs="test_no_markers", weight=0.5)
def test_encoding() -> None:
    """load_book reads UTF-8, and drops the invisible mark at its start."""
    with ascii_locale():
        assert TextCorpus.load_book(saved("\ufeffCafé\r\nnoir\r\n")) == ["café", "noir"]


@check("A marker may run on to a second line. It ends at its closing ***, and a book may have "
       "stars of its own.", needs="test_book", weight=0.5)
def test_long_markers() -> None:
    """load_book finds where each marker ends."""
    book = saved("Title\r\n*** START OF THE LONG\r\nTITLE ***\r\nOne\r\n\r\n*** two\r\n"
                 "*** END OF THE LONG\r\nTITLE ***\r\n*** START: LICENCE ***\r\n")
    assert TextCorpus.load_book(book) == ["one", "*", "*", "*", "two"]


@check("Keep a word that is seen exactly min_count times.", needs="test_vocabulary", weight=0.5)
def test_min_count() -> None:
    """build_vocabulary follows min_count."""
    for min_count, kept in [(1, "bmq"), (2, "bm"), (3, "b"), (4, "")]:
        assert TextCorpus.build_vocabulary(list("mqmbbb"), min_count) == ["<unk>", *kept]


@check("Of two words with the same count, the one seen first comes first.", needs="test_vocabulary",
       weight=0.5)
def test_ties() -> None:
    """build_vocabulary breaks ties by first sight."""
    assert TextCorpus.build_vocabulary(list("mzazambbb")) == ["<unk>", *"bmza"]


@check("Make the table of ids inside __init__, on self.", needs="test_encode", weight=0.25)
def test_corpora_are_separate() -> None:
    """Each corpus has its own ids."""
    first, second = TextCorpus(["<unk>", "eel", "newt"]), TextCorpus(["<unk>", "newt"])
    for corpus, ids in ((second, [0, 1]), (first, [1, 2])):
        assert np.array(corpus.encode(["eel", "newt"])).tolist() == ids


@check(BOOK_HINT, needs="test_book", weight=0.5, slow=5)
@on_books
def test_whole_book(length: int) -> None:
    """load_book and split_words work on a whole book."""
    tokens = book_tokens(length)
    text = spread_out(tokens)
    assert TextCorpus.load_book(saved(f"*** START OF IT ***\n{text}*** END OF IT ***\n")) == tokens
    assert TextCorpus.split_words(text) == tokens


@check(BOOK_HINT, needs="test_ties", weight=0.25, slow=5)
@on_books
def test_vocabulary_of_a_book(length: int) -> None:
    """build_vocabulary works on a whole book."""
    words = book_tokens(length, vocabulary=length // 9)
    expected = [word for word, count in Counter(words).most_common() if count > 1]
    assert TextCorpus.build_vocabulary(words) == ["<unk>", *expected]


@check("A book has thousands of words, so an id needs a wide type such as np.int64. Set no limit "
       "on the words.", needs="test_encode", weight=0.25, slow=5)
@on_books
def test_encode_a_book(length: int) -> None:
    """encode works on a whole book."""
    vocabulary, words = ["<unk>", *made_up_words(length // 9)], book_tokens(length, length // 9)
    ids = {word: number for number, word in enumerate(vocabulary)}
    encoded = TextCorpus(vocabulary).encode(words.copy())
    assert np.array(encoded).tolist() == [ids.get(word, 0) for word in words]


@check(BOOK_HINT, needs="test_decode", weight=0.25, slow=5)
@on_books
def test_decode_a_book(length: int) -> None:
    """decode works on a whole book."""
    corpus, times = TextCorpus(["<unk>", *made_up_words(3000)]), length // 3000
    assert corpus.decode(np.tile(np.arange(1, 3001), times)) == made_up_words(3000) * times
