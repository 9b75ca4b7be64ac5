"""Hidden checks of normalize and TrigramModel."""
import re
from itertools import product
from typing import Any

import pytest

import trigram_story
from grader.judge.checks import assert_drawn_in_proportion, check, for_all, observe

from .public_model import LOOP, endings, trained, words_of


def texts(st: Any) -> Any:
    return st.text("aB .?!,'-_7\"\n\t", max_size=20)


def libraries(st: Any) -> Any:
    return st.lists(st.lists(st.sampled_from(["bat", "."]), max_size=8), max_size=3)


@check("Remove digits, hyphens and all other marks without leaving a gap. Line breaks are white "
       'space, and a "." may touch a word on either side.', weight=2)
@for_all(texts)
def test_any_text(text: str) -> None:
    """normalize follows the rule on any text."""
    kept = re.sub(r"[^a-z\s.]", "", re.sub(r"[?!]", ".", text.lower()))
    assert trigram_story.normalize(text) == re.findall(r"[a-z]+|\.", kept)


@check("str.isalpha knows the letters of every alphabet. Books use curly quotes too.")
def test_other_letters() -> None:
    """normalize keeps accented letters."""
    assert trigram_story.normalize("“CAFÉ” isn’t naïve") == ["café", "isnt", "naïve"]


@check("Count each trigram within its own document, with no padding. A document may have fewer "
       "than three words.", weight=2)
@for_all(libraries, examples=30)
def test_any_probability(documents: list[list[str]]) -> None:
    """probability is right after any documents."""
    model = trained(*map(" ".join, documents))
    seen = [tuple(words[i:i + 3]) for words in documents for i in range(len(words) - 2)]
    for first, second, word in product(["bat", "."], repeat=3):
        total = sum(trigram[:2] == (first, second) for trigram in seen)
        share = seen.count((first, second, word)) / total if total else 0
        assert model.probability(word, first, second) == pytest.approx(share)


@check("Make the table inside __init__. One made in the class body is shared by every model.")
def test_models_are_separate() -> None:
    """Two models share nothing."""
    first = trained("bats eat moths .")
    trained("bats eat gnats .")
    assert first.probability("moths", "bats", "eat") == 1
    assert first.probability("gnats", "bats", "eat") == 0


@check("Looking up a missing key in a defaultdict adds it. Use `in` or get().")
def test_asking_changes_nothing() -> None:
    """Asking for a probability does not change the stories."""
    model = trained(LOOP)
    model.probability("moths", "bats", "chase")
    model.probability("moths", "owls", "chase")
    assert set(words_of(" ".join(observe.stories(model, 4, 200)))) == set(LOOP.split())


@check("n_words is 1000 unless it is given. It may be 1, and it may run out just as you start "
       "afresh.", weight=2, needs="test_length")
def test_any_length() -> None:
    """A story of any length is exact."""
    model = trained("bats eat moths", "moths fly by night")
    for n_words in range(1, 9):
        assert {len(words_of(story)) for story in observe.stories(model, n_words, 20)} == {n_words}
    assert len(words_of(model.story())) == 1000


@check("Choose the first word at random among all the keys of the outer table.", slow=3)
def test_first_word() -> None:
    """Any key may be the first word."""
    model = trained("bats moths bats moths", "moths bats moths bats")
    assert_drawn_in_proportion(lambda count: endings(model, "", count), {"bats": 1, "moths": 1})


@check("Weigh each second word by how many trigrams lie under it, repeats included.", weight=2,
       slow=3)
def test_second_word() -> None:
    """The second word is drawn by how often it followed the first."""
    model = trained("bats eat moths", "bats fly high", "bats eat moths")
    assert_drawn_in_proportion(lambda count: endings(model, "bats", count), {"eat": 2, "fly": 1})


@check("At each dead end, draw a new first word and a new second word.", needs="test_dead_end")
def test_fresh_start() -> None:
    """After a dead end, a story starts afresh."""
    story = words_of(trained("bats eat moths", "owls like voles").story(600))
    assert set(story) == {"bats", "eat", "moths", "owls", "like", "voles"}
    for first, second in (("bats", "eat"), ("owls", "like")):
        assert {story[i + 1] for i in range(len(story) - 1) if story[i] == first} == {second}
