"""Public checks of TextCorpus."""
from functools import partial

import numpy as np

from grader.judge import checks
from text_corpus import TextCorpus

from .tools import saved

check = partial(checks.check, criterion="corpus")


@check("Lower-case the text. A word is a run of letters and digits, and each mark stands alone.")
def test_split() -> None:
    """split_words gives lower-cased words and marks."""
    assert TextCorpus.split_words("The Owl, at 10!") == ["the", "owl", ",", "at", "10", "!"]


@check("Drop a hyphen only where a letter or a digit stands on both sides of it.",
       needs="test_split")
def test_hyphens() -> None:
    """Hyphenated words are split."""
    assert TextCorpus.split_words("half-asleep - yes") == ["half", "asleep", "-", "yes"]


@check("Keep an apostrophe inside its word. Look in CONTRACTIONS first, and then try ENDINGS.",
       needs="test_split")
def test_contractions() -> None:
    """Contractions are written out."""
    assert TextCorpus.split_words("didn't") == ["did", "not"]
    assert TextCorpus.split_words("Won't") == ["will", "not"]
    assert TextCorpus.split_words("owl's") == ["owl's"]


@check("Keep what lies after the START marker's closing *** and before the END marker.",
       needs="test_split")
def test_book() -> None:
    """load_book leaves out the header and the licence."""
    book = saved("Header\n*** START OF IT ***\nAn owl.\n*** END OF IT ***\nLicence\n")
    assert TextCorpus.load_book(book) == ["an", "owl", "."]


@check("Start with UNKNOWN. Counter's most_common() gives the rest in the right order.")
def test_vocabulary() -> None:
    """The vocabulary has the unknown word, then the repeated words, commonest first."""
    words = ["owl", "the", "the", "vole", "owl", "the"]
    assert TextCorpus.build_vocabulary(words) == ["<unk>", "the", "owl"]


@check("An id is a place in the vocabulary, and 0 for any other word. Return a NumPy array.")
def test_encode() -> None:
    """encode turns words into an array of ids."""
    corpus = TextCorpus(["<unk>", "the", "owl"])
    assert list(corpus.vocabulary) == ["<unk>", "the", "owl"]
    ids = corpus.encode(["owl", "the", "fox"])
    assert isinstance(ids, np.ndarray) and ids.dtype.kind in "iu", (
        f"Expected a NumPy array of integers, but got {ids!r:.100}.")
    assert ids.tolist() == [2, 1, 0]


@check("Return a list with the vocabulary's word for each id.")
def test_decode() -> None:
    """decode turns ids into words."""
    corpus = TextCorpus(["<unk>", "the", "owl"])
    assert corpus.decode(np.array([2, 0, 1, 2])) == ["owl", "<unk>", "the", "owl"]
