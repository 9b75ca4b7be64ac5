"""Part e through the command line: the stories, the analysis, and the known answers."""
import shutil

import pytest

from counting_harness import STYLES, book, python, reference, scores
from harness import Graded, copy_solution, edit, points

pytestmark = pytest.mark.slow
AUTOMATIC = points("e") - points("e", "analysis")
FILES = ["trigram_story.py", "story_two.txt", "story_six.txt", "analysis.md"]


@pytest.fixture
def folder(tmp_path):
    return copy_solution(tmp_path, FILES)


def grade(path):
    return Graded(path, "--part", "e")


@pytest.mark.parametrize("style", STYLES, ids=lambda path: path.name)
def test_right_code_in_any_style_earns_every_automatic_point(folder, style):
    shutil.copy(style / "trigram_story.py", folder)
    graded = grade(folder)
    assert (graded.score, graded.report["max_score"]) == (AUTOMATIC, points("e"))
    assert "awaiting review" in graded.screen
    assert graded.failures("analysis", "e")[0]["status"] == "pending"


def test_the_program_alone_earns_its_points_and_hears_what_is_missing(folder):
    graded = grade(folder / "trigram_story.py")
    assert graded.score == points("e", "official")
    assert all(f"{name} is missing" in graded.screen for name in FILES[1:])


def test_stories_count_as_they_are_really_saved(folder):
    two, six = folder / "story_two.txt", folder / "story_six.txt"
    two.write_text(two.read_text("utf-8"), "utf-16", newline="\r\n")
    tidied = "My second story\n\n" + six.read_text("utf-8").replace(" .", ".")
    (folder / "Story_Six (1).txt").write_text(tidied, "utf-8-sig")
    six.unlink()
    assert grade(folder).score == AUTOMATIC


@pytest.mark.parametrize("story, told", [
    ("owl " * 999, "has 999 words"), ("owl " * 1000, "has 1 different words"),
    (" ".join(map(str, [*range(200)] * 5)), "has 200 different trigrams"),
    (" ".join(map(str, range(1000))), "hardly repeats a word")],
    ids=["short", "one word", "a loop", "no repeats"])
def test_what_is_no_story_from_books_earns_nothing(folder, story, told):
    (folder / "story_two.txt").write_text(story)
    (failure,) = grade(folder).failures("stories", "e")
    assert told in failure["message"]


def test_a_copied_story_earns_nothing(folder):
    story = (folder / "story_two.txt").read_text("utf-8")
    (folder / "story_six.txt").write_text(story.replace("earth", "clay"), "utf-8")
    assert scores(grade(folder), "e")["stories"] == points("e", "stories") / 2


def test_a_sampler_that_ignores_counts_is_shown_its_shares(folder):
    edit(folder / "trigram_story.py", "choice(followers)", "choice(sorted(set(followers)))")
    failure = grade(folder).failures("official", "e")[0]
    assert "observed" in failure["message"] and "66.7%" in failure["message"]


def test_the_reference_gives_the_known_answers_for_seven_documents():
    model = reference("trigram_story.py")["TrigramModel"]()
    for rest in ("remarked holmes", "on it", "on it", "in the", ". then", ". all", ". it"):
        model.train(["finger", *rest.split()])
    assert [model.probability("it", "finger", second) for second in ("on", ".")] == [1, 1 / 3]


def test_the_reference_gives_the_known_answers_for_two_books():
    books, story = [book("sherlock"), book("casebook")], reference("trigram_story.py")
    model = story["TrigramModel"]()
    for path in books:
        model.train(story["normalize"](path.read_text("utf-8")))
    assert [model.probability("it", "finger", second) for second in ("on", ".")] == [1, 1 / 3]
    assert len(python("trigram_story.py", *books).stdout.split()) == 1000
