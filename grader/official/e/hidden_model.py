"""Hidden checks of normalize and TrigramModel."""
import re
from collections import Counter
from functools import partial
from itertools import product
from typing import Any

import pytest

import trigram_story
from grader.judge.books import book_tokens, made_up_words, spread_out, words_in_quarters
from grader.judge.checks import (assert_drawn_in_proportion, assert_each_is_drawn, check, for_all,
                                 observe, on_books, run_program, saved)

from .public_model import LOOP, endings, trained, words_of

BOOK_HINT = ("Try it on a real book. Set no limit on how much is read or kept, and use a loop: "
             "Python allows only about 1,000 nested calls.")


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


@check("str.isalpha knows the letters of every alphabet.", weight=0.5)
def test_other_letters() -> None:
    """normalize keeps accented letters."""
    assert trigram_story.normalize("CAFÉ naïve") == ["café", "naïve"]


@check("Use str.lower. str.casefold also changes some lower-case letters.", weight=0.25,
       needs="test_other_letters")
def test_only_lower_case() -> None:
    """normalize leaves lower-case letters as they are."""
    assert trigram_story.normalize("straße") == ["straße"]


@check("Keep what is allowed, and do not list what to remove: books use curly quotes too.",
       weight=0.5)
def test_other_marks() -> None:
    """normalize removes marks of every kind."""
    assert trigram_story.normalize("“it” isn’t — so") == ["it", "isnt", "so"]


@check("Make the table inside __init__. One made in the class body is shared by every model.")
def test_models_are_separate() -> None:
    """Two models share nothing."""
    first = trained("bats eat moths .")
    trained("bats eat gnats .")
    assert first.probability("moths", "bats", "eat") == 1
    assert first.probability("gnats", "bats", "eat") == 0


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


@check("Work the answer out from the table as it is now. Do not remember an earlier one.",
       weight=0.5, needs="test_second_document")
def test_probability_after_more_training() -> None:
    """A probability changes with further training."""
    model = trained("bats eat moths")
    model.probability("moths", "bats", "eat")
    model.train(["bats", "eat", "gnats"])
    assert model.probability("moths", "bats", "eat") == pytest.approx(1 / 2)


@check("Draw from the table as it is now. Do not remember its keys or rows from an earlier story.",
       weight=0.5, needs="test_dead_end")
def test_story_after_more_training() -> None:
    """A story draws on further training."""
    model = trained("bats eat moths")
    model.story(6)
    observe.train_on_each(model, (("owls", "like", "voles"), ("bats", "eat", "gnats")))
    assert {"owls", "gnats"} <= set(words_of(model.story(600)))


@check("Looking up a missing key in a defaultdict adds it. Use `in` or get().")
def test_asking_changes_nothing() -> None:
    """Asking for a probability does not change the stories."""
    model = trained(LOOP)
    model.probability("moths", "bats", "chase")
    model.probability("moths", "owls", "chase")
    assert set(words_of(" ".join(observe.stories(model, 4, 200)))) == set(LOOP.split())


@check("n_words may be 1, and it may run out just as you start afresh.", weight=1.5,
       needs="test_length")
def test_any_length() -> None:
    """A story of any length is exact."""
    model = trained("bats eat moths", "moths fly by night")
    for n_words in range(1, 9):
        assert {len(words_of(story)) for story in observe.stories(model, n_words, 20)} == {n_words}


@check("n_words is 1000 unless it is given.", weight=0.5, needs="test_length")
def test_default_length() -> None:
    """A story has 1,000 words by default."""
    assert len(words_of(trained(LOOP).story())) == 1000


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


@check('"." is a key like any other, so a story may begin with it.', weight=0.5,
       needs="test_first_word")
def test_period_may_be_first() -> None:
    """A story may begin with a period."""
    model = trained("bats . bats . bats")
    assert_each_is_drawn(lambda count: endings(model, "", count), {".": 1 / 2})


@check("The first, the middle and the last follower must all get their share. random.choice and "
       "random.choices see to that.", weight=0.5, needs="test_third_word", slow=3)
def test_five_followers() -> None:
    """Draws are fair among many followers."""
    # Every pair has a follower, so every third word is drawn among the five.
    model = trained(*(f"bats eat {word} bats eat" for word in "vwxyz"))

    def draw(count: int) -> list[str]:
        story = words_of(model.story(3 * count + 6))
        return [word for word in story[3:] if word not in ("bats", "eat")][:count]

    assert_drawn_in_proportion(draw, dict.fromkeys("vwxyz", 1))


@check("Draw from all the keys and all the followers, not from the first or the commonest few "
       "hundred.", weight=0.5, needs="test_third_word", slow=5)
@on_books
def test_many_choices(length: int) -> None:
    """Any of thousands of words can be drawn, at each step."""
    quarters = words_in_quarters(length // 9)
    for opening in ("", "bats", "bats eat"):
        model = trigram_story.TrigramModel()
        observe.train_on_each(model, tuple(
            tuple(f"{opening} {word} bats eat".split()[:3]) for word in quarters))
        assert_each_is_drawn(partial(quarters_drawn, model, quarters), {0: 1 / 16, 3: 1 / 16})


def quarters_drawn(model: Any, quarters: dict[str, int], count: int) -> list[int]:
    return [quarters[word] for story in observe.stories(model, 3, count)
            for word in words_of(story) if word in quarters]


@check(BOOK_HINT, weight=0.5, needs="test_any_text", slow=5)
@on_books
def test_normalize_book(length: int) -> None:
    """normalize works on a whole book."""
    tokens = book_tokens(length)
    expected = [token if token.isalpha() else "." for token in tokens if token != ","]
    assert trigram_story.normalize(spread_out(tokens)) == expected


def book_words(count: int) -> list[str]:
    """Return a book that ends as it begins, so that it has no dead end."""
    words = [token for token in book_tokens(count) if token.isalpha()]
    return words + words[:2]


@check(BOOK_HINT, needs="test_any_probability", slow=5)
@on_books
def test_probabilities_of_a_book(length: int) -> None:
    """probability is right after a whole book."""
    words = book_words(length)
    model = trained(" ".join(words))
    trigrams = list(zip(words, words[1:], words[2:]))
    counts, totals = Counter(trigrams), Counter(trigram[:2] for trigram in trigrams)
    for first, second, word in [*trigrams[::10_000], *trigrams[-3:], counts.most_common(1)[0][0]]:
        share = counts[first, second, word] / totals[first, second]
        assert model.probability(word, first, second) == pytest.approx(share)


@check(BOOK_HINT, weight=0.5, needs="test_follows_pairs", slow=5)
@on_books
def test_long_story(length: int) -> None:
    """A story may be very long."""
    n_words = length * 2 // 5
    story = words_of(trained(LOOP).story(n_words))
    assert len(story) == n_words and set(story) == set(LOOP.split())


def story_from(books: list[list[str]]) -> list[str]:
    """Run the program on these books, and return those of their words that it prints."""
    names = [f"book{number}.txt" for number in range(len(books))]
    for name, words in zip(names, books):
        saved(" ".join(words) + "\n", name)
    known = {word for words in books for word in words}
    return [word for word in run_program("trigram_story.py", *names).output.lower().split()
            if word in known]


@check("Loop over all of the arguments, however many there are.", weight=0.5, needs="test_command")
def test_many_books() -> None:
    """The program learns from every book."""
    books = [[f"zz{word}{end}" for end in "abc"] for word in made_up_words(11)]
    assert set(story_from(books)) == {word for words in books for word in words}


@check("Call train once for each book. In one long list, a trigram would span two of them.",
       weight=0.5, needs="test_command")
def test_books_are_documents() -> None:
    """The program takes each book as a document of its own."""
    story = story_from([["zzib", "zzab", "zzob"], ["vvug", "vveg", "vvag"]])
    followers = {after for before, after in zip(story, story[1:]) if before == "zzob"}
    assert followers != {"vvug"}, "The second book always follows the first."


@check("Read each book to its end, and hand all of its words to train.", weight=0.5,
       needs="test_command", slow=5)
@on_books
def test_command_on_a_book(length: int) -> None:
    """The program learns from the whole of a book."""
    # Nearly all of the keys are in the book's last part, so nearly every story begins there.
    last_words = [f"zz{word}" for word in made_up_words(3000)]
    saved(spread_out(["bats"] * length + last_words), "book.txt")
    assert any("zz" in run_program("trigram_story.py", "book.txt").output.lower()
               for _ in range(3)), "The end of the book is not in the story."


@check("In a book, a trigram may come thousands of times. Set no limit on a count or a weight.",
       weight=0.5, needs="test_second_word", slow=5)
@on_books
def test_large_counts(length: int) -> None:
    """Draws are fair where the counts are large."""
    late = length // 54
    for opening, rest in (("bats", ["moths"]), ("bats eat", [])):
        model = trigram_story.TrigramModel()
        observe.train_on_each(model, tuple((*opening.split(), word, *rest)
                                           for word in ["early"] * 2 * late + ["late"] * late))
        assert_drawn_in_proportion(partial(endings, model, opening), {"early": 2, "late": 1},
                                   tolerance=0.25)
