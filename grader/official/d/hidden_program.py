"""Hidden checks of `python ngram.py`."""
from itertools import pairwise

from grader.judge.checks import check

from .public_functions import saved
from .public_program import assert_refused, words_printed

# Only trigrams can retrace this. Bigrams lose their way at each "wug", and unigrams anywhere.
WORDS = "zib wug zab wug zob wug zub wug zeb wug zyb wug vib wug vab wug vob wug vub".split()
CORPUS = " ".join(WORDS) + "."
RUNS = 12


def n_used(*args: str) -> int | None:
    """Tell the N from the sentences that the program prints."""
    sentences = [words_printed(CORPUS, *args) for _ in range(RUNS)]
    if all(sentence == WORDS for sentence in sentences):
        return 3
    pairs = {pair for sentence in sentences for pair in pairwise(sentence)}
    if not pairs:
        return None
    return 2 if pairs <= set(pairwise(WORDS)) else 1


@check("The second argument arrives as a string. Turn it into a number, and use it both to count "
       "and to generate.", criterion="command_line")
def test_n_argument() -> None:
    """N chooses unigrams, bigrams or trigrams."""
    name = saved(CORPUS, "my poems.txt")
    assert [n_used(name, n) for n in "123"] == [1, 2, 3]


@check("N is 3 whenever it is left out, whether or not CORPUS is given.", criterion="command_line")
def test_default_n() -> None:
    """N is 3 by default."""
    assert n_used(saved(CORPUS, "poems.txt")) == 3
    saved(CORPUS, "corpus.txt")
    assert n_used() == 3


@check("N may be too small, or no number at all, in which case int() raises ValueError.",
       criterion="command_line")
def test_other_bad_n() -> None:
    """Any N but 1, 2 or 3 gets a plain message and a non-zero exit."""
    for n in ("0", "-1", "two", "2.5", "12"):
        assert_refused("corpus.txt", n)
