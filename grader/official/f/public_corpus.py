"""Public checks of TextCorpus."""
from functools import partial

import numpy as np

from grader.judge import checks
from grader.judge.checks import Spell, respelled, saved
from text_corpus import TextCorpus


check = partial(checks.check, criterion="corpus")


@check("Lower-case the text. A word is a run of letters and digits, and each mark stands alone.")
@respelled
def test_split(spell: Spell) -> None:
    """split_words gives lower-cased words and marks."""
    words = TextCorpus.split_words(spell("The Owl, at 10!"))
    assert words == spell(["the", "owl", ",", "at", "10", "!"])


@check("Drop a hyphen only where a letter or a digit stands on both sides of it.",
       needs="test_split")
@respelled
def test_hyphens(spell: Spell) -> None:
    """Hyphenated words are split."""
    words = TextCorpus.split_words(spell("half-asleep - yes"))
    assert words == spell(["half", "asleep", "-", "yes"])


@check("Keep an apostrophe inside its word. Look in CONTRACTIONS first, and then try ENDINGS.",
       needs="test_split")
@respelled
def test_contractions(spell: Spell) -> None:
    """Contractions are written out."""
    did, owl = spell(["did", "owl"])
    assert TextCorpus.split_words(f"{did}n't") == [did, "not"]
    assert TextCorpus.split_words("Won't") == ["will", "not"]
    assert TextCorpus.split_words(f"{owl}'s") == [f"{owl}'s"]


@check("Keep what lies after the START marker's closing *** and before the END marker.",
       needs="test_split")
@respelled
def test_book(spell: Spell) -> None:
    """load_book leaves out the header and the licence."""
    book = saved(f"Header\n*** START OF IT ***\n{spell('An owl.')}\n*** END OF IT ***\nLicence\n")
    assert TextCorpus.load_book(book) == spell(["an", "owl", "."])


@check("Start with UNKNOWN. Counter's most_common() gives the rest in the right order.")
@respelled
def test_vocabulary(spell: Spell) -> None:
    """The vocabulary has the unknown word, then the repeated words, commonest first."""
    words = spell(["owl", "the", "the", "vole", "owl", "the"])
    assert TextCorpus.build_vocabulary(words) == spell(["<unk>", "the", "owl"])


@check("An id is a place in the vocabulary, and 0 for any other word. Return a NumPy array.")
@respelled
def test_encode(spell: Spell) -> None:
    """encode turns words into an array of ids."""
    corpus = TextCorpus(spell(["<unk>", "the", "owl"]))
    assert list(corpus.vocabulary) == spell(["<unk>", "the", "owl"])
    ids = corpus.encode(spell(["owl", "the", "fox"]))
    assert type(ids) is np.ndarray and ids.dtype.kind in "iu", (
        f"Expected a NumPy array of integers, but got {ids!r:.100}.")
    assert ids.tolist() == [2, 1, 0]


@check("Return a list with the vocabulary's word for each id.")
@respelled
def test_decode(spell: Spell) -> None:
    """decode turns ids into words."""
    corpus = TextCorpus(spell(["<unk>", "the", "owl"]))
    assert corpus.decode(np.array([2, 0, 1, 2])) == spell(["owl", "<unk>", "the", "owl"])
