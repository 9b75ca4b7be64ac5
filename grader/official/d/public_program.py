"""Public checks of `python ngram.py`. The corpora are nonsense, so a heading is no sentence."""
import re
from collections.abc import Iterator
from contextlib import suppress

from grader.judge.checks import Run, StudentError, check, handed_in, run_program

from .public_functions import saved

CORPUS = "zib zab zob zub zeb zyb"
EXCERPT_BYTES = 20_000  # A whole book would make this a test of speed.
TRIES = 20  # A unigram sentence may be empty.


def words_printed(corpus: str, *args: str) -> list[str]:
    """Run the program, and give the words of the corpus that it prints."""
    run = run_program("ngram.py", *args)
    assert run.status == 0, f"It exited with status {run.status}. {run.errors}"
    vocabulary = set(re.findall(r"\w+", corpus.casefold()))
    return [word for word in re.findall(r"\w+", run.output.casefold()) if word in vocabulary]


def assert_prints_from(corpus: str, *ways: list[str]) -> None:
    """Pass if any of the lists of arguments gives a sentence. Report the last one's failure."""
    for args in ways:
        try:
            assert any(words_printed(corpus, *args) for _ in range(TRIES)), \
                "It printed no word of the corpus."
            return
        except (StudentError, AssertionError):
            if args is ways[-1]:
                raise


def each_n(name: str) -> Iterator[list[str]]:
    return ([name, n] for n in "321")


def is_refusal(run: Run) -> bool:
    said = run.output + run.errors
    return run.status != 0 and bool(said.strip()) and "Traceback (most recent" not in said


def assert_refused(*args: str) -> None:
    saved(f"{CORPUS}.", "corpus.txt")
    with suppress(StudentError):  # The rest of the program need not be written yet.
        assert not all(is_refusal(run_program("ngram.py", *good))
                       for good in each_n("corpus.txt")), "It refuses good arguments too."
    run = run_program("ngram.py", *args)
    assert is_refusal(run), ("It must give a plain message and a non-zero exit status. The status "
                             f"was {run.status}, and standard error held {run.errors[-200:]!r}.")


@check("In main, read, normalize, count, generate and print. Any one N will do here.",
       criterion="runs", weight=3)
def test_runs() -> None:
    """The program prints a sentence."""
    assert_prints_from(CORPUS, [], *each_n(saved(f"{CORPUS}.", "corpus.txt")))


@check("Put a UTF-8 text of your choice beside ngram.py, as corpus.txt.", criterion="runs",
       weight=2, needs="test_runs")
def test_own_corpus() -> None:
    """The program prints a sentence from your own corpus."""
    texts = {name: content for name, content in handed_in().items()
             if name.lower().endswith(".txt") and content.strip()
             and not name.lower().startswith(("readme", "requirements"))}
    assert texts, "No corpus was handed in."
    content = texts.get("corpus.txt") or max(texts.values(), key=len)
    excerpt = content[:EXCERPT_BYTES].decode(errors="ignore")
    assert_prints_from(excerpt, [], *each_n(saved(excerpt, "corpus.txt")))


@check("The first argument names the corpus. sys.argv[0] is the program itself.",
       criterion="command_line")
def test_corpus_argument() -> None:
    """CORPUS names the file to read."""
    saved("wug wig wog.", "corpus.txt")
    assert_prints_from(CORPUS, *each_n(saved(f"{CORPUS}.", "poems.txt")))


@check("With no arguments, read corpus.txt and use trigrams.", criterion="command_line")
def test_no_arguments() -> None:
    """Both arguments may be left out."""
    saved(f"{CORPUS}.", "corpus.txt")
    assert words_printed(CORPUS) == CORPUS.split()


@check('Catch the error from open, and call sys.exit("your message").', criterion="command_line")
def test_missing_file() -> None:
    """A missing file gets a plain message and a non-zero exit."""
    assert_refused("no_such_file.txt", "1")


@check('Test N before you use it, and call sys.exit("your message").', criterion="command_line")
def test_n_too_large() -> None:
    """An N of 4 gets a plain message and a non-zero exit."""
    assert_refused("corpus.txt", "4")
