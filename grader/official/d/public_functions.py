"""Public checks of the four functions. Each is given its input ready made, so it stands alone."""
from pathlib import Path

import ngram
from grader.judge.checks import assert_drawn_in_proportion, check, observe

Counts = dict[tuple[str, ...], int]


def saved(text: str, name: str = "text.txt") -> str:
    Path(name).write_bytes(text.encode())
    return name


def generated(counts: Counts, n: int, times: int) -> list[str]:
    """Generate sentences. A capital letter or a closing period makes no difference."""
    return [sentence.lower().removesuffix(".").strip()
            for sentence in observe.sentences(ngram.generate_sentence, counts, n, times)]


def unigram_sentences(counts: Counts, times: int) -> list[list[str]]:
    """Generate sentences that have words, since an empty one may be returned or drawn again."""
    found: list[list[str]] = []
    while len(found) < times:
        batch = generated(counts, 1, max(100, times - len(found)))
        assert sum(map(bool, batch)) > len(batch) / 5, "Nearly all of the sentences are empty."
        found += [sentence.split() for sentence in batch if sentence]
    return found[:times]


@check("Open the path that you are given, and return all of its text as one string.",
       criterion="reading", weight=3)
def test_read() -> None:
    """read_corpus gives the whole text of a file."""
    text = ngram.read_corpus(saved("frogs hop.\n\ntoads\nwalk.\n"))
    assert text.split() == ["frogs", "hop.", "toads", "walk."]


@check("Fold the case of the whole text before you split it.", criterion="normalizing")
def test_case() -> None:
    """Words are case-folded."""
    assert ngram.normalize("Frogs eat FLIES.")[:1] == [["frogs", "eat", "flies"]]


@check("Split at all three marks. The piece after the last mark is empty: leave it out.",
       criterion="normalizing", weight=2)
def test_sentence_ends() -> None:
    """A sentence ends at a period, a question mark or an exclamation mark."""
    assert ngram.normalize("we hop. do you? yes!") == [["we", "hop"], ["do", "you"], ["yes"]]


@check('Each sentence gets one <s> and one </s>. A key is a tuple, as in ("frogs",).',
       criterion="unigram", weight=2)
def test_unigram_counts() -> None:
    """Unigrams are counted, with their markers."""
    sentences = [["frogs", "hop"], ["frogs", "hop", "hop"]]
    assert ngram.count_ngrams(sentences, 1) == {("<s>",): 2, ("frogs",): 2, ("hop",): 3,
                                                ("</s>",): 2}


@check("Leave <s> out of the draw. When you draw </s>, stop without adding it.",
       criterion="unigram", weight=2)
def test_unigram_words() -> None:
    """A unigram sentence shows words, and neither marker."""
    sentences = unigram_sentences({("<s>",): 1, ("frogs",): 1, ("hop",): 1, ("</s>",): 1}, 100)
    assert {word for sentence in sentences for word in sentence} == {"frogs", "hop"}


@check("Give random.choices the counts as its weights.", criterion="unigram", weight=2, slow=3,
       needs="test_unigram_words")
def test_unigram_draws() -> None:
    """Unigrams are drawn in proportion to their counts."""
    counts: Counts = {("<s>",): 2, ("frogs",): 2, ("hop",): 3, ("</s>",): 2}
    assert_drawn_in_proportion(
        lambda times: [sentence[0] for sentence in unigram_sentences(counts, times)],
        {"frogs": 2, "hop": 3})


@check("Pad each sentence once, and slide the window until it holds </s>.", criterion="bigram")
def test_bigram_counts() -> None:
    """Bigrams are counted, with their markers."""
    sentences = [["frogs", "hop"], ["frogs", "hop", "hop"]]
    assert ngram.count_ngrams(sentences, 2) == {("<s>", "frogs"): 2, ("frogs", "hop"): 2,
                                                ("hop", "</s>"): 2, ("hop", "hop"): 1}


@check("Start from <s>. The whole word that you drew is the next context. Stop at </s>.",
       criterion="bigram")
def test_bigram_walk() -> None:
    """A bigram sentence runs from <s> to </s>."""
    counts: Counts = {("frogs", "hop"): 1, ("hop", "</s>"): 1, ("<s>", "frogs"): 1}
    assert set(generated(counts, 2, 20)) == {"frogs hop"}


@check("Trigrams need two of <s> in front, and still one </s> behind.", criterion="trigram")
def test_trigram_counts() -> None:
    """Trigrams are counted, with their markers."""
    assert ngram.count_ngrams([["frogs", "hop"]], 3) == {
        ("<s>", "<s>", "frogs"): 1, ("<s>", "frogs", "hop"): 1, ("frogs", "hop", "</s>"): 1}


@check("Start from (<s>, <s>). After each draw, drop the older token and add the new word.",
       criterion="trigram")
def test_trigram_walk() -> None:
    """A trigram sentence follows its last two words."""
    counts: Counts = {("hop", "hop", "home"): 1, ("<s>", "<s>", "hop"): 1,
                      ("<s>", "hop", "hop"): 1, ("hop", "home", "</s>"): 1}
    assert set(generated(counts, 3, 20)) == {"hop hop home"}
