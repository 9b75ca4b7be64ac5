"""Public checks of the four functions. Each is given its input ready made, so it stands alone."""

import ngram
from grader.judge.checks import (Spell, assert_drawn_in_proportion, check, observe, plain_text,
                                 respelled, saved)

Counts = dict[tuple[str, ...], int]


def generated(counts: Counts, n: int, times: int) -> list[str]:
    """Generate sentences. A capital letter or a closing period makes no difference."""
    return [plain_text(sentence).lower().strip().removesuffix(".").strip()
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
@respelled
def test_read(spell: Spell) -> None:
    """read_corpus gives the whole text of a file."""
    text = ngram.read_corpus(saved(spell("frogs hop.\n\ntoads\nwalk.\n")))
    assert plain_text(text).split() == spell(["frogs", "hop.", "toads", "walk."])


@check("Fold the case of the whole text before you split it.", criterion="normalizing")
@respelled
def test_case(spell: Spell) -> None:
    """Words are case-folded."""
    assert ngram.normalize(spell("Frogs eat FLIES."))[:1] == spell([["frogs", "eat", "flies"]])


@check("Split at all three marks. The piece after the last mark is empty: leave it out.",
       criterion="normalizing", weight=2)
@respelled
def test_sentence_ends(spell: Spell) -> None:
    """A sentence ends at a period, a question mark or an exclamation mark."""
    sentences = ngram.normalize(spell("we hop. do you? yes!"))
    assert sentences == spell([["we", "hop"], ["do", "you"], ["yes"]])


@check('Each sentence gets one <s> and one </s>. A key is a tuple, as in ("frogs",).',
       criterion="unigram", weight=2)
@respelled
def test_unigram_counts(spell: Spell) -> None:
    """Unigrams are counted, with their markers."""
    sentences = spell([["frogs", "hop"], ["frogs", "hop", "hop"]])
    assert ngram.count_ngrams(sentences, 1) == spell({
        ("<s>",): 2, ("frogs",): 2, ("hop",): 3, ("</s>",): 2})


@check("Leave <s> out of the draw. When you draw </s>, stop without adding it.",
       criterion="unigram", weight=2)
@respelled
def test_unigram_words(spell: Spell) -> None:
    """A unigram sentence shows words, and neither marker."""
    counts = spell({("<s>",): 1, ("frogs",): 1, ("hop",): 1, ("</s>",): 1})
    sentences = unigram_sentences(counts, 100)
    assert {word for sentence in sentences for word in sentence} == spell({"frogs", "hop"})


@check("Give random.choices the counts as its weights.", criterion="unigram", weight=2, slow=3,
       needs="test_unigram_words")
def test_unigram_draws() -> None:
    """Unigrams are drawn in proportion to their counts."""
    counts: Counts = {("<s>",): 2, ("frogs",): 2, ("hop",): 3, ("</s>",): 2}
    assert_drawn_in_proportion(
        lambda times: [sentence[0] for sentence in unigram_sentences(counts, times)],
        {"frogs": 2, "hop": 3})


@check("Pad each sentence once, and slide the window until it holds </s>.", criterion="bigram")
@respelled
def test_bigram_counts(spell: Spell) -> None:
    """Bigrams are counted, with their markers."""
    sentences = spell([["frogs", "hop"], ["frogs", "hop", "hop"]])
    assert ngram.count_ngrams(sentences, 2) == spell({
        ("<s>", "frogs"): 2, ("frogs", "hop"): 2, ("hop", "</s>"): 2, ("hop", "hop"): 1})


@check("Start from <s>. The whole word that you drew is the next context. Stop at </s>.",
       criterion="bigram")
@respelled
def test_bigram_walk(spell: Spell) -> None:
    """A bigram sentence runs from <s> to </s>."""
    counts = spell({("frogs", "hop"): 1, ("hop", "</s>"): 1, ("<s>", "frogs"): 1})
    assert set(generated(counts, 2, 20)) == {spell("frogs hop")}


@check("Trigrams need two of <s> in front, and still one </s> behind.", criterion="trigram")
@respelled
def test_trigram_counts(spell: Spell) -> None:
    """Trigrams are counted, with their markers."""
    assert ngram.count_ngrams(spell([["frogs", "hop"]]), 3) == spell({
        ("<s>", "<s>", "frogs"): 1, ("<s>", "frogs", "hop"): 1, ("frogs", "hop", "</s>"): 1})


@check("Start from (<s>, <s>). After each draw, drop the older token and add the new word.",
       criterion="trigram")
@respelled
def test_trigram_walk(spell: Spell) -> None:
    """A trigram sentence follows its last two words."""
    counts = spell({("hop", "hop", "home"): 1, ("<s>", "<s>", "hop"): 1,
                    ("<s>", "hop", "hop"): 1, ("hop", "home", "</s>"): 1})
    assert set(generated(counts, 3, 20)) == {spell("hop hop home")}
