"""Public checks of the two stories that are handed in."""
from grader.judge.checks import check, handed_in

WORDS = 1000
# A story from whole books has about 400 different words, and hardly repeats a trigram.
FEWEST_WORDS, FEWEST_TRIGRAMS = 100, 400
COPIED_RUN = 20
HINT = "Save what your program prints, and nothing else. The handout has the commands."


def runs(words: list[bytes], length: int) -> set[tuple[bytes, ...]]:
    return set(zip(*(words[start:] for start in range(length))))


def assert_comes_from_books(name: str) -> None:
    words = story_in(name)
    for kind, length, fewest in (("words", 1, FEWEST_WORDS), ("trigrams", 3, FEWEST_TRIGRAMS)):
        found = len(runs(words, length))
        assert found >= fewest, (f"{name} has {found} different {kind}. A story from whole books "
                                 f"has well over {fewest}.")
    assert len(set(words)) < 0.8 * WORDS, f"{name} hardly repeats a word, as any real story does."


def story_in(name: str) -> list[bytes]:
    assert name in handed_in(), f"{name} is missing."
    # Windows PowerShell's > writes UTF-16, in which every second byte of a story is zero.
    text = handed_in()[name].replace(b"\0", b"")
    without_title = text.strip().partition(b"\n")[2]
    for story in (text, without_title):
        for words in (story.replace(b".", b" . ").split(), story.split()):
            if len(words) == WORDS:
                return words
    raise AssertionError(f"{name} has {len(text.split()):,} words, and needs {WORDS:,}.")


@check(HINT, criterion="stories")
def test_story_two() -> None:
    """story_two.txt is a story of 1,000 words."""
    assert_comes_from_books("story_two.txt")


@check(HINT, criterion="stories")
def test_story_six() -> None:
    """story_six.txt has 1,000 words, and is a story of its own."""
    assert_comes_from_books("story_six.txt")
    two, six = (runs(handed_in().get(name, b"").split(), COPIED_RUN)
                for name in ("story_two.txt", "story_six.txt"))
    assert len(two & six) < len(six) / 2, "Most of story_six.txt is the same as story_two.txt."
