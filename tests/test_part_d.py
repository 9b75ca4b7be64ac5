"""Part d through the command line: file names, separate criteria, and the known answers."""
import shutil
import zipfile

import pytest

from counting_harness import STYLES, book, python, reference, scores
from harness import SOLUTION, Graded, copy_solution, criteria, edit, points

pytestmark = pytest.mark.slow
FULL = criteria("d")


@pytest.fixture
def program(tmp_path):
    return copy_solution(tmp_path, ["ngram.py", "corpus.txt"]) / "ngram.py"


def grade(path):
    return Graded(path, "--part", "d")


def short_of_full(graded):
    return {name for name, score in scores(graded, "d").items() if score < FULL[name]}


@pytest.mark.parametrize("style", STYLES, ids=lambda path: path.name)
def test_right_code_in_any_style_earns_everything(program, style):
    shutil.copy(style / "ngram.py", program)
    assert scores(grade(program.parent), "d") == FULL


def test_a_zip_with_a_user_id_and_a_corpus_of_any_name_earns_everything(tmp_path):
    corpus = "\ufeff" + (SOLUTION / "corpus.txt").read_text("utf-8").replace("\n", "\r\n") * 500
    with zipfile.ZipFile(tmp_path / "abc12_homework2.zip", "w") as archive:
        archive.write(SOLUTION / "ngram.py", "abc12_homework2/abc12_ngram.py")
        archive.writestr("abc12_homework2/Île stories.txt", corpus)
    graded = grade(tmp_path / "abc12_homework2.zip")
    assert graded.score == points("d") and "abc12_ngram.py to ngram.py" in graded.screen


def test_no_corpus_costs_one_check(program):
    program.with_name("corpus.txt").rename(program.with_name("README.txt"))
    graded = grade(program.parent)
    assert short_of_full(graded) == {"runs"} and len(graded.failures("runs", "d")) == 1
    assert "No corpus was handed in" in graded.screen


def test_a_hang_in_the_model_does_not_cost_the_refusals(program):
    edit(program, "    rows = _f", "    while n:\n        pass\n    rows = _f")
    checks = grade(program.parent).criterion("command_line", "d")["checks"]
    assert [check["passed"] for check in checks if "plain message" in check["name"]] == [True] * 3


def test_unigrams_alone_earn_their_points(program):
    refusal = "    if n > 1:\n        raise NotImplementedError\n"
    edit(program, "    for sentence in sentences:", refusal + "    for sentence in sentences:")
    edit(program, "    rows = _f", refusal + "    rows = _f")
    assert short_of_full(grade(program.parent)) == {"bigram", "trigram", "command_line"}


@pytest.mark.parametrize("old, new, lost", [
    ("text.casefold()", "text", {"normalizing"}),
    ('"utf-8-sig"', '"latin-1"', {"reading"}),
    ("[START] * max(1, n - 1)", "[START] * (n - 1)", {"unigram"}),
    ("default=3", "default=2", {"command_line"}),
])
def test_each_criterion_is_judged_on_its_own(program, old, new, lost):
    edit(program, old, new)
    assert short_of_full(grade(program.parent)) == lost


@pytest.mark.parametrize("body", ['sys.exit("Not done yet.")', 'print("The ferry leaves.")'])
def test_a_program_that_always_says_the_same_earns_nothing_for_it(program, body):
    edit(program, "    parser = ", f"    {body}\n    return\n    parser = ")
    assert scores(grade(program.parent), "d") == FULL | {"runs": 0, "command_line": 0}


def test_a_traceback_shows_the_command_and_the_students_line(program):
    edit(program, "except OSError as error", "except KeyError as error")
    (failure,) = grade(program.parent).failures("command_line", "d")
    assert "python ngram.py no_such_file.txt 1" in failure["message"]
    assert "FileNotFoundError" in failure["message"] and failure["file"] == "ngram.py"


def test_the_reference_gives_the_known_answers():
    ngram = reference("ngram.py")
    sentences = ngram["normalize"]("Oh you bad bad boy you hurt me bad bad")
    counts = [ngram["count_ngrams"](sentences, n) for n in (1, 2, 3)]
    assert list(map(len, counts)) == [8, 10, 11]
    assert {word: count for (first, word), count in counts[1].items() if first == "bad"} == {
        "bad": 2, "boy": 1, "</s>": 1}


def test_the_reference_reads_real_books_or_says_why_not():
    assert python("ngram.py", book("casebook")).stdout.strip()
    refused = python("ngram.py", book("verne"))
    assert refused.returncode == 1 and refused.stderr.endswith("UTF-8 and try again.\n")


@pytest.mark.parametrize("old, new", [
    ("MAX_WORDS = 100\n", "MAX_WORDS = 100\nrandom.seed(42)\n"),
    ("    parser = ", "    random.seed(1)\n    parser = "),
    ("    parser = ",
     "    sys.stdout = type(sys.stdout)(sys.stdout.buffer, 'utf-8')\n    parser = ")])
def test_a_program_may_set_a_seed_or_wrap_its_output(program, old, new):
    edit(program, old, new)
    assert scores(grade(program.parent), "d") == FULL


def test_a_corpus_of_one_word_is_no_corpus(program):
    program.with_name("corpus.txt").write_text("owl. " * 50)
    assert "yours has 1" in grade(program.parent).failures("runs", "d")[0]["message"]
