"""Public checks of `python ngram.py`. The corpora are nonsense, so a heading is no sentence."""
import re
from collections.abc import Iterator

from grader.judge.checks import (Run, Spell, StudentError, check, forgiven, handed_in, respelled,
                                 run_program, saved)


CORPUS = "zzib zzab zzob zzub zzeb zzyb"  # However it is respelled, this is not English.
EXCERPT_BYTES = 20_000  # A whole book would make this a test of speed.
FEWEST_WORDS = 10
TRIES = 20  # A unigram sentence may be empty.


def words_printed(corpus: str, *args: str) -> list[str]:
    """Run the program, and return the words of the corpus that it prints."""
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


def assert_refused(*bad_arguments: list[str]) -> None:
    saved(f"{CORPUS}.", "corpus.txt")
    with forgiven():  # The rest of the program need not work yet.
        assert not all(is_refusal(run_program("ngram.py", *good))
                       for good in each_n("corpus.txt")), "It refuses good arguments too."
    for args in bad_arguments:
        run = run_program("ngram.py", *args)
        assert is_refusal(run), (
            "It must give a plain message and a non-zero exit status. The status was "
            f"{run.status}, and standard error held {run.errors[-200:]!r}.")


@check("In main, read, normalize, count, generate and print. Any one N will do here.",
       criterion="runs", weight=3)
@respelled
def test_runs(spell: Spell) -> None:
    """The program prints a sentence."""
    corpus = spell(CORPUS)
    assert_prints_from(corpus, [], *each_n(saved(f"{corpus}.", "corpus.txt")))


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
    assert "\0" not in excerpt, "Your corpus is not UTF-8 text. Save it as UTF-8."
    different = len(set(re.findall(r"\w+", excerpt.casefold())))
    assert different >= FEWEST_WORDS, (
        f"A corpus needs {FEWEST_WORDS} different words, and yours has {different}.")
    assert_prints_from(excerpt, [], *each_n(saved(excerpt, "corpus.txt")))


@check("The first argument names the corpus. sys.argv[0] is the program itself.",
       criterion="command_line")
@respelled
def test_corpus_argument(spell: Spell) -> None:
    """CORPUS names the file to read."""
    saved("wugs wegs wags.", "corpus.txt")
    corpus = spell(CORPUS)
    assert_prints_from(corpus, *each_n(saved(f"{corpus}.", "poems.txt")))


@check("With no arguments, read corpus.txt and use trigrams.", criterion="command_line")
@respelled
def test_no_arguments(spell: Spell) -> None:
    """Both arguments may be left out."""
    corpus = spell(CORPUS)
    saved(f"{corpus}.", "corpus.txt")
    assert words_printed(corpus) == corpus.split()


@check('Catch the error from open, and call sys.exit("your message").', criterion="command_line")
def test_missing_file() -> None:
    """A missing file gets a plain message and a non-zero exit."""
    assert_refused(["no_such_file.txt", "1"])


@check('Test N before you use it, and call sys.exit("your message").', criterion="command_line")
def test_n_too_large() -> None:
    """An N of 4 gets a plain message and a non-zero exit."""
    assert_refused(["corpus.txt", "4"])
