"""One cause is told once and in the right place, and one check can be run and debugged alone."""
import json
import os
import re
import shutil
import subprocess
import sys

import pytest

from harness import ROOT, SOLUTION, Graded, copy_solution, edit, points, slm

NEURAL = ["text_corpus.py", "dense_layer.py", "neural_network.py", "model_trainer.py",
          "text_generator.py", "model_manager.py"]


@pytest.fixture
def loses_last_word(work):
    edit(work / "tokenizer.py", "if word:  # The line", "if not word:  # The line")
    return work


@pytest.fixture
def never_updates(tmp_path):
    work = copy_solution(tmp_path / "work", NEURAL)
    edit(work / "model_trainer.py", "parameter -= rate", "parameter = parameter - rate")
    return work


def first_failure(graded, part_id):
    name = graded.part(part_id)["causes"][0]["checks"][0]
    return next(check for criterion in graded.part(part_id)["criteria"]
                for check in criterion["checks"] if check["name"] == name)


def paste(run, folder, shown="{}", **options):
    """Run the calls that `--check` printed, and print what the last one gives."""
    *lines, last = run.stdout.partition("your files:\n")[2].splitlines()
    program = "\n".join([*lines, f"print({shown.format(last)})"])
    return subprocess.run([sys.executable, "-c", program], cwd=folder, text=True,
                          capture_output=True, **options)


def test_one_cause_is_told_once_with_its_cost_in_every_output(never_updates, tmp_path):
    summary, junit = tmp_path / "summary.md", tmp_path / "report.xml"
    graded = Graded(never_updates, "--part", "f", "--junit", junit, env=os.environ | {
        "GITHUB_ACTIONS": "true", "GITHUB_STEP_SUMMARY": str(summary)})
    cause, = graded.part("f")["causes"]
    assert cause["points"] == pytest.approx(points("f") - graded.score)
    assert len(cause["checks"]) > 1 and graded.screen.count("::error") == 1
    assert first_failure(graded, "f")["function"] == "ModelTrainer.update"
    for text in (graded.screen.partition("::error")[0], summary.read_text(), junit.read_text()):
        assert text.count(f"costs {cause['points']:g} points") == text.count("expected:") == 1


def test_two_faults_are_two_causes(loses_last_word):
    edit(loses_last_word / "word_node.py", "return self._token in", "return self._token not in")
    causes = [cause["cause"] for cause in Graded(loses_last_word, "--part", "a").part()["causes"]]
    assert "tokenizer.py: Tokenizer.get_tokens_from_line" in causes
    assert any(cause.startswith("word_node.py: WordNode.is_") for cause in causes)


def test_a_fault_in_an_earlier_part_is_not_laid_on_right_code_that_uses_it(work):
    edit(work / "tokenizer.py", "tokens.append(character)", "tokens.append(character * 2)")
    assert first_failure(Graded(work), "b")["function"] == "Tokenizer.get_tokens_from_line"


def test_a_small_fault_in_an_earlier_part_does_not_hide_one_in_this_part(work):
    edit(work / "tokenizer.py", 'encoding="utf-8-sig"', 'encoding="latin-1"')
    edit(work / "small_language_model.py", ".lower()", "")
    graded = Graded(work)
    assert graded.failures()
    assert first_failure(graded, "b")["file"] == "small_language_model.py"


@pytest.mark.slow
def test_a_hang_is_laid_on_its_loop_in_another_parts_file(work):
    edit(work / "tokenizer.py", "for character in line:", "while line:\n"
         "            character = line[0]")
    assert first_failure(Graded(work, "--part", "b"), "b")["file"] == "tokenizer.py"


def test_a_syntax_error_is_one_cause_and_promises_no_score(work):
    edit(work / "word_node.py", "def get_token(self)", "def get_token(self")
    graded = Graded(work, "--part", "a")
    assert len(graded.part()["causes"]) == 1
    assert graded.screen.count("SyntaxError") == 1 and "would earn" not in graded.screen


@pytest.mark.slow
def test_a_hang_shows_the_calls_and_points_at_the_loop(work):
    edit(work / "tokenizer.py", "for line in file:", "line = file.readline()\n"
         "                while line:")
    graded = Graded(work, "--part", "a")
    check = first_failure(graded, "a")
    assert (work / "tokenizer.py").read_text().splitlines()[check["line"] - 1].endswith(
        "while line:")
    assert re.search(r"tokenizer.py:\d+: (tokens.extend|while line)", check["message"])


def test_a_cut_message_says_so(work):
    edit(work / "tokenizer.py", 'line = unicodedata.normalize("NFC", line)',
         'raise ValueError(unicodedata.normalize("NFC", "x" * 5000))')
    assert "the rest is cut" in Graded(work, "--part", "a").screen


def test_the_report_names_a_check_that_runs_alone(loses_last_word):
    options = re.search(r"add (--part a --check \w+)", Graded(loses_last_word).screen)[1].split()
    run = slm("grade", loses_last_word, *options)
    assert run.returncode == 0 and run.stdout.startswith("FAIL") and "Score" not in run.stdout
    assert slm("grade", SOLUTION, *options).stdout.startswith("ok")


def test_the_calls_can_be_pasted_with_their_arrays_and_observers(never_updates):
    run = slm("grade", never_updates, "--part", "f", "--check", "test_update")
    pasted = paste(run, never_updates, "[each.tolist() for each in {}][0]",
                   env=os.environ | {"PYTHONPATH": str(ROOT)})
    assert json.loads(pasted.stdout) == [[1], [1]], pasted.stderr


def test_the_calls_write_the_file_that_the_check_wrote(work):
    edit(work / "tokenizer.py", "tokens.extend(", "tokens.append(")
    run = slm("grade", work, "--part", "a", "--check", "test_file")
    pasted = paste(run, work)
    assert f"actual:   {pasted.stdout}" in run.stdout and pasted.stdout.startswith("[[")


def test_an_object_that_came_in_a_dict_is_called_by_its_key(work):
    edit(work / "small_language_model.py", ".lower()", "")
    run = slm("grade", work, "--part", "b", "--check", "test_lower_case")
    pasted = paste(run, work)
    assert pasted.stdout == "Dog\n", pasted.stderr


def test_pdb_stops_in_the_students_own_file(loses_last_word):
    run = slm("grade", loses_last_word, "--part", "a", "--check", "test_words", "--pdb", "--trust",
              input="p line.upper()\nq\n")
    assert run.returncode == 0, run.stderr
    assert f"> {loses_last_word / 'tokenizer.py'}(" in run.stdout and "'THE BIG CAT'" in run.stdout


def test_a_debugger_that_starts_the_grader_stops_at_its_breakpoint(loses_last_word):
    file = loses_last_word / "tokenizer.py"
    line = file.read_text().partition("if not word:")[0].count("\n") + 1
    run = subprocess.run([sys.executable, "-m", "pdb", "-m", "grader", "grade", loses_last_word,
                          "--part", "a", "--check", "test_words", "--trust"], text=True,
                         input=f"b {file}:{line}\nc\np word * 2\nq\nq\n", capture_output=True)
    assert "'CATCAT'" in run.stdout


@pytest.mark.parametrize("options, told", [
    (["--check", "test_words", "--pdb"], "only for your own work"),
    (["--pdb"], "needs --check"),
    (["--check", "test_wrods"], "--check test_words"),
    (["--check", "test_words", "--min-score", "1"], "gives no score"),
])
def test_wrong_use_is_explained(work, options, told):
    run = slm("grade", work, "--part", "a", *options)
    assert run.returncode == 2 and told in run.stderr


def test_neither_a_hidden_check_nor_a_zip_is_debugged(work):
    title = next(check["name"] for check in Graded(work, "--part", "a").criterion("official")[
        "checks"] if check["hidden"])
    run = slm("grade", work, "--check", title, "--pdb", "--trust")
    assert run.returncode == 2 and "hidden" in run.stderr
    archive = shutil.make_archive(work, "zip", work)
    assert slm("grade", archive, "--check", "test_words", "--pdb", "--trust").returncode == 2
