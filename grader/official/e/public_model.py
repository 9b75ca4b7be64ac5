"""Public checks of normalize, TrigramModel and the command line."""
from typing import Any

import pytest

import trigram_story
from grader.judge.checks import (Spell, assert_drawn_in_proportion, check, observe, plain_text,
                                 respelled, run_program, saved)

LOOP = "owls eat voles . owls eat"  # Every pair has a follower, so there is no dead end.


def trained(*documents: str) -> Any:
    model = trigram_story.TrigramModel()
    for document in documents:
        model.train(document.split())
    return model


def words_of(story: str) -> list[str]:
    """Split a story into words. Capitals, and a period that touches its word, are allowed."""
    return plain_text(story).lower().replace(".", " . ").split()


def endings(model: Any, opening: str, count: int) -> list[str]:
    """Tell stories one word longer than the opening, and return that word where they open so."""
    wanted = opening.split()
    found: list[str] = []
    for _ in range(5):
        stories = map(words_of, observe.stories(model, len(wanted) + 1, count))
        found += [story[len(wanted)] for story in stories if story[:len(wanted)] == wanted]
        if len(found) >= count:
            return found[:count]
    raise AssertionError(f"Too few stories begin with {opening!r}.")


@check("Call lower(). Keep only letters, white space and the ending marks, then split().", weight=2)
@respelled
def test_normalize_words(spell: Spell) -> None:
    """normalize gives lower-case words, with other characters removed."""
    assert trigram_story.normalize(spell("Who's THERE, owl")) == spell(["whos", "there", "owl"])


@check('Turn "?" and "!" into ".", and put a space on both sides of each ".".', weight=2)
@respelled
def test_normalize_periods(spell: Spell) -> None:
    """Each ending mark becomes the word "."."""
    words = trigram_story.normalize(spell("who? me! yes."))
    assert words == spell(["who", ".", "me", ".", "yes", "."])


@check("Divide the times that the word followed the pair by the times that any word did. The last "
       "three words are a trigram too.", weight=3)
@respelled
def test_probability(spell: Spell) -> None:
    """probability is the word's share of the pair's followers."""
    model = trained(spell("the owl saw the vole . the owl saw . the owl slept"))
    assert model.probability(*spell(["saw", "the", "owl"])) == pytest.approx(2 / 3)
    assert model.probability(*spell(["slept", "the", "owl"])) == pytest.approx(1 / 3)


@check("The first word, the second word or the follower may be missing from its table.", weight=2)
@respelled
def test_unseen(spell: Spell) -> None:
    """probability is 0 for what was never seen."""
    model = trained(spell("the owl saw the vole"))
    assert model.probability(*spell(["saw", "the", "owl"])) == 1
    for unseen in spell(["saw a fox", "saw the fox", "slept the owl"]):
        assert model.probability(*unseen.split()) == 0


@check("Make the table in __init__, and only add to it in train.", weight=2)
@respelled
def test_second_document(spell: Spell) -> None:
    """A second document adds to the model."""
    model = trained(*spell(["the owl saw it", "the owl slept well"]))
    assert model.probability(*spell(["saw", "the", "owl"])) == pytest.approx(1 / 2)


@check("Keep a dict whose keys are first words. Each leads to a dict whose keys are second words, "
       "and that to what followed the pair.", needs="test_probability")
def test_nested_tables() -> None:
    """The model holds nested tables."""
    model = trained("owls eat voles")
    assert observe.holds_nested(model, ["owls", "eat", "voles"]) is True, (
        "No table of the model leads from 'owls' to a table that leads from 'eat' to 'voles'.")


@check('The two opening words count, and so does each ".".', weight=2)
@respelled
def test_length(spell: Spell) -> None:
    """A story has exactly the words asked for."""
    story = words_of(trained(spell(LOOP)).story(10))
    assert len(story) == 10
    assert set(story) == set(spell(LOOP).split())


@check("Look up the last two whole words, in their order.", weight=3)
@respelled
def test_follows_pairs(spell: Spell) -> None:
    """Each word of a story follows the two before it."""
    document = spell("hoo hoo said the owl hoo hoo")
    model = trained(document)
    story = words_of(model.story(20))[:20]
    assert len(story) > 2, f"The story is only {story}."
    for trigram in map(" ".join, zip(story, story[1:], story[2:])):
        assert f" {trigram} " in f" {document} ", f"{trigram!r} is in the story, but not the text."


@check("Where the last pair has no followers, keep the story so far and pick a new first word.",
       weight=2)
@respelled
def test_dead_end(spell: Spell) -> None:
    """A story goes on after a dead end."""
    document = spell("owls eat voles")
    story = words_of(trained(document).story(30))
    assert len(story) >= 30, f"The story stopped after {len(story)} words."
    assert set(story) <= set(document.split()), f"The story has words of its own: {story}"


@check("A word that followed the pair twice must be drawn twice as often.", weight=2, slow=3)
def test_third_word() -> None:
    """The third word is drawn by how often it followed the first two."""
    model = trained("owls eat voles", "owls eat mice", "owls eat voles")
    assert_drawn_in_proportion(lambda count: endings(model, "owls eat", count),
                               {"voles": 2, "mice": 1})


@check("In main, normalize each book and train one model on it. Then print the story.", weight=3)
@respelled
def test_command(spell: Spell) -> None:
    """The program prints a story of 1,000 words from all the books that it is given."""
    # The words are nonsense, so that a heading or a progress line is not taken for the story.
    saved(spell("Zzib, ZZAB zzob\n"), "one.txt")
    saved(spell("Vvug vveg; vvag\n"), "two.txt")
    vocabulary = spell({"zzib", "zzab", "zzob", "vvug", "vveg", "vvag"})
    run = run_program("trigram_story.py", "one.txt", "two.txt")
    assert run.status == 0, f"It exited with status {run.status}. {run.errors}"
    story = [word for word in run.output.lower().split() if word in vocabulary]
    assert set(story) == vocabulary
    assert len(story) == 1000
