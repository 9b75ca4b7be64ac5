"""Hidden checks of `python ngram.py`."""
import random
from itertools import pairwise

from grader.judge.checks import check, on_books, saved

from .public_program import assert_prints_from, assert_refused, each_n, words_printed

# With "wug" between these, only trigrams can retrace a sentence. Bigrams lose their way at each
# "wug", and unigrams anywhere.
RARE_WORDS = "zib zab zob zub zeb zyb vib vab vob vub".split()
RUNS = 12


def n_used(name: str, *args: str) -> int | None:
    """Tell the N from the sentences that the program prints, with its corpus saved as `name`.

    Each run has another corpus, since a program that sets a seed draws alike in every run.
    """
    has_strayed = has_pairs = False
    for run in range(RUNS):
        rare = random.Random(run).sample(RARE_WORDS, len(RARE_WORDS))
        words = " wug ".join(rare).split()
        cut = 5 + run % 5 * 2
        sentences = [words[:cut], words[cut + 1:]]
        corpus = "".join(" ".join(sentence) + ". " for sentence in sentences)
        saved(corpus, name)
        printed = words_printed(corpus, *args)
        if not set(pairwise(printed)) <= set(pairwise(words)):
            return 1
        has_strayed |= printed not in sentences
        has_pairs |= len(printed) > 1
    return (2 if has_strayed else 3) if has_pairs else None


@check("The second argument arrives as a string. Turn it into a number, and use it both to count "
       "and to generate.", criterion="command_line")
def test_n_argument() -> None:
    """N chooses unigrams, bigrams or trigrams."""
    assert [n_used("my poems.txt", "my poems.txt", n) for n in "123"] == [1, 2, 3]


@check("N is 3 whenever it is left out, whether or not CORPUS is given.", criterion="command_line")
def test_default_n() -> None:
    """N is 3 by default."""
    assert n_used("poems.txt", "poems.txt") == 3
    assert n_used("corpus.txt") == 3


@check("N may be too small, or no number at all, in which case int() raises ValueError.",
       criterion="command_line")
def test_other_bad_n() -> None:
    """Any N but 1, 2 or 3 gets a plain message and a non-zero exit."""
    assert_refused(*(["corpus.txt", n] for n in ("0", "-1", "two", "2.5", "12")))


@check("Hand the whole corpus on from each function to the next, and set no limit on its size.",
       criterion="runs", weight=0.5, needs="test_runs", slow=5)
@on_books
def test_program_on_a_book(length: int) -> None:
    """The program learns from a whole book."""
    # Nearly all of the sentences are "zib zab", and none of those is in the first 100 kB.
    corpus = ("wug " * 999 + "wug.\n") * (length // 1000) + "zib zab.\n" * (length // 5)
    assert_prints_from("zib zab", *each_n(saved(corpus, "corpus.txt")))
