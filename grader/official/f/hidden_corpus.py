"""Hidden checks of TextCorpus."""

from text_corpus import TextCorpus

from .public_corpus import check
from .tools import saved

PIECES = {
    "Heron": "heron", "ÉTÉ": "été", "4B": "4b", "why?!": "why ? !", "_so_": "_ so _",
    "mother-in-law": "mother in law", "a-b-c": "a b c", "9-5": "9 5", "no--yes": "no - - yes",
    "-up-": "- up -", "CAN'T": "can not", "shan't": "shall not", "ain't": "is not",
    "Let's": "let us", "it's": "it is", "she's": "she is", "what's": "what is",
    "isn't,": "is not ,", "we're": "we are", "I've": "i have", "you'll": "you will",
    "I'm": "i am", "they'd": "they would", "don’t": "do not", "won’t.": "will not .",
    "bandit's": "bandit's", "o'clock": "o'clock", "o'malley": "o'malley", "o’reilly": "o'reilly",
    "'dear'": "' dear '", "voles'": "voles '", "'he's": "' he is", "“hush”": "“ hush ”",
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


@check('Open the file with encoding="utf-8-sig". A marker may run on to a second line, and a file '
       "with no markers is used whole.", needs="test_book")
def test_real_books() -> None:
    """load_book reads books as they really come."""
    assert TextCorpus.load_book(saved("\ufeffCafé\r\nnoir\r\n")) == ["café", "noir"]
    book = saved("Title\r\n*** START OF THE LONG\r\nTITLE ***\r\nOne\r\n\r\n*** two\r\n"
                 "*** END OF THE LONG\r\nTITLE ***\r\n*** START: LICENCE ***\r\n")
    assert TextCorpus.load_book(book) == ["one", "*", "*", "*", "two"]


@check("Keep a word seen exactly min_count times. Of two words with the same count, the one seen "
       "first comes first.", needs="test_vocabulary")
def test_min_count() -> None:
    """build_vocabulary follows min_count, and breaks ties by first sight."""
    words = list("mzazambbbq")
    for min_count, kept in [(1, "bmzaq"), (2, "bmza"), (3, "b"), (4, "")]:
        assert TextCorpus.build_vocabulary(words.copy(), min_count) == ["<unk>", *kept]
