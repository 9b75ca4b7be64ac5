"""`slm grade`: the gates, partial credit, penalties, exit codes and what the report tells."""
import subprocess
import sys

import pytest

from harness import (FILES, ROOT, Graded, append, copy_course, copy_solution, edit, full_marks,
                     points, slm)

GATES = ["compile", "interface", "style"]


def failed_gates(graded, part_id="a"):
    return [gate for gate in GATES if not graded.criterion(gate, part_id)["passed"]]


def test_the_reference_earns_everything():
    graded = Graded()
    assert graded.screen.startswith(f"Score: {full_marks()}\n")
    assert graded.report["format"] == 1 and graded.score == graded.report["max_score"] == points()
    for part in graded.report["parts"]:
        for criterion in part["criteria"]:
            earned = sum(check["score"] for check in criterion["checks"])
            assert earned == pytest.approx(criterion["max_score"])


def test_the_starter_passes_the_gates_and_is_told_of_each_stub_once():
    graded = Graded(ROOT / "starter")
    assert (graded.score, failed_gates(graded), failed_gates(graded, "b")) == (0, [], [])
    assert graded.screen.count("Tokenizer.get_tokens_from_line is not written yet") == 1
    assert graded.screen.count("SmallLanguageModel.__init__ is not written yet") == 1
    assert graded.screen.count("not started") == 2 and "FAIL" not in graded.screen
    assert all(check["hint"] for check in graded.failures())


def test_grading_leaves_the_submission_untouched(work):
    before = {path: path.read_bytes() for path in work.rglob("*")}
    Graded(work)
    assert {path: path.read_bytes() for path in work.rglob("*")} == before


def test_a_wrong_answer_shows_the_call_both_values_the_line_and_a_hint(work):
    edit(work / "word_node.py", "self._counts.get(node, 0) + 1", "1")
    graded = Graded(work)
    first = graded.failures()[0]
    assert ".get_next_count(" in first["message"]
    assert "expected: " in first["message"] and "actual:   1" in first["message"]
    assert first["file"] == "word_node.py" and first["line"] and first["hint"]
    assert graded.screen.splitlines()[2].startswith("Fix this first (part a): " + first["name"])
    assert 2 / 3 < graded.criterion("official")["score"] / points("a", "official") < 1
    assert graded.part("b")["score"] == points("b")


def test_part_b_does_not_charge_again_for_a_getter_of_part_a(work):
    edit(work / "word_node.py", "return list(self._followers)", "return list(self._counts)")
    graded = Graded(work)
    assert graded.part("a")["score"] < points("a") and graded.part("b")["score"] == points("b")


def test_a_reader_that_leaves_early_changes_neither_the_exit_code_nor_the_file(tmp_path):
    command = [sys.executable, "-m", "grader", "grade", "--json", tmp_path / "report.json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as run:
        run.stdout.close()
    assert run.returncode == 0 and (tmp_path / "report.json").exists()


def test_an_exception_shows_the_students_own_line(work):
    edit(work / "word_node.py", "        return self._counts.get(node, 0)\n",
         "        return self._counts[node]\n")
    message = Graded(work, "--part", "a").failures()[0]["message"]
    assert "KeyError" in message and "word_node.py:" in message
    assert "return self._counts[node]" in message and "grader" not in message


def test_a_property_fails_on_the_smallest_input(work):
    edit(work / "tokenizer.py", "        return tokens\n\n", "        return tokens[:3]\n\n")
    shown = slm("grade", work, "--part", "a", "--check", "test_spaced_tokens").stdout
    # The check adds a word of its own, so three more are the fewest that show the fault.
    assert "expected: ['a', 'a', 'a', '" in shown or "expected: ['0', '0', '0', '" in shown


@pytest.mark.parametrize("file, old, new, gate, told", [
    ("word_node.py", "def get_token(self) -> str:", "def get_token(self)", "compile", "Syntax"),
    ("test_word_node.py", "import pytest\n", "import pytest\nreturn\n", "compile", "outside"),
    ("word_node.py", "ENDING_MARKS = {", "ENDING_MARKS = {1 / 0, ", "compile", "ZeroDivision"),
    ("word_node.py", "def get_next_count(self, node: WordNode)", "def get_next_count(node)",
     "interface", "cannot be called as"),
    ("word_node.py", "self._token = token", "self._token=token", "style", "E225"),
    ("word_node.py", "def __str__", "def toText(self):\n        pass\n\n    def __str__",
     "style", "N802"),
])
def test_a_failed_gate_gives_0_with_file_and_line(work, file, old, new, gate, told):
    edit(work / file, old, new)
    graded = Graded(work, "--part", "a")
    fault, = graded.failures(gate)
    is_known = gate == "style"  # Any other gate keeps some checks from running as they would.
    assert graded.score == 0 and ("would earn" in graded.screen) == is_known
    assert (graded.part()["score_with_gates_mended"] > 0) == is_known
    assert told in fault["message"] and f"{file}:{fault['line']}" in graded.screen
    assert graded.report["max_score"] == points("a")


def test_a_style_fault_keeps_what_each_criterion_earned_and_format_mends_it(work):
    edit(work / "word_node.py", "self._token = token", "self._token=token  ")
    edit(work / "word_node.py", "\n\nclass", "class")
    graded = Graded(work)
    assert (graded.score, graded.criterion("official")["score"]) == (0, points("a", "official"))
    assert "make format" in graded.screen and f"would earn {full_marks('a')}" in graded.screen
    assert slm("format", work).returncode == 0
    assert Graded(work).score == points()


def test_what_flake8_ignores_by_default_is_allowed(work):
    append(work / "small_language_model.py", "A = (1\n     + 2*3)\nB = (1 +\n     2)")
    assert Graded(work, "--part", "b").score == points("b")


def test_only_tests_may_compare_with_none(work):
    comparison = "def is_none(value):\n    return value == None"
    append(work / "test_word_node.py", comparison)
    append(work / "small_language_model.py", comparison)
    graded = Graded(work)
    assert (failed_gates(graded), failed_gates(graded, "b")) == ([], ["style"])


def test_a_missing_method_is_named(work):
    edit(work / "word_node.py", "def get_next_nodes(", "def get_nextnodes(")
    graded = Graded(work, "--part", "a")
    assert graded.score == 0 and "WordNode.get_next_nodes is missing" in graded.screen


def test_a_missing_file_is_named_and_the_rest_is_still_checked(work):
    (work / "word_node.py").unlink()
    graded = Graded(work)
    assert graded.score == 0 < graded.criterion("official")["score"]
    fault, = graded.failures("compile")
    assert fault["message"] == "word_node.py is missing."


def test_a_part_with_none_of_its_files_is_one_line(work):
    (work / "small_language_model.py").unlink()
    graded = Graded(work)
    assert (graded.score, graded.report["max_score"]) == (points("a"), points())
    assert graded.screen.endswith("SmallLanguageModel  not handed in\n")


def test_part_b_needs_no_tests(tmp_path):
    assert Graded(copy_solution(tmp_path, FILES[:3]), "--part", "b").score == points("b")


@pytest.mark.parametrize("number, penalty", [(10, 0), (12, 4), (999, 1978)])
def test_submissions_past_the_free_ones_cost_points(number, penalty):
    graded = Graded("--part", "b", "--submission-number", number)
    assert (graded.part("b")["penalty"], graded.score) == (penalty, max(0, points("b") - penalty))


@pytest.mark.parametrize("args, code", [
    (["--part", "b", "--min-score", points("b")], 0),
    (["--part", "b", "--min-score", points("b") + 0.5], 1),
    (["no such folder"], 2),
    (["--part", "z"], 2),
    (["--submission-number", 3], 2),
    (["--part", "b", "--submission-number", 0], 2),
    (["--part", "b", "--json", ROOT / "README.md" / "report.json"], 2),
])
def test_exit_codes(args, code):
    run = slm("grade", *args)
    assert run.returncode == code and "Traceback" not in run.stderr


@pytest.mark.parametrize("spoil, told", [
    (lambda root: (root / "grader/official/b/hidden_model.py").unlink(), "hidden_model.py"),
    (lambda root: (root / "grader/official/b/hidden_model.py").write_text(""), "holds no check"),
    (lambda root: append(root / "grader/official/b/hidden_model.py", "1 +"), "hidden_model.py"),
    (lambda root: (root / "grader/official/b/observers.py").unlink(), "observers"),
    (lambda root: (root / "grader/official/b/observers.py").write_text(""), "observers"),
    (lambda root: edit(root / "assignment/b/rubric.toml", "points =", "pionts ="), "pionts"),
])
def test_a_broken_course_is_our_error_and_gives_no_score(tmp_path, spoil, told):
    spoil(copy_course(tmp_path))
    run = slm("grade", "--part", "b", "--json", "report.json", cwd=tmp_path)
    assert (run.returncode, run.stdout) == (3, "")
    assert told in run.stderr and not (tmp_path / "report.json").exists()


def test_the_report_is_the_same_in_any_locale(work, monkeypatch):
    edit(work / "word_node.py", "random.choice(self._followers)", "random.choice([*self._counts])")
    edit(work / "tokenizer.py", "character.isalnum()", "character.isalnum() and character < 'é'")
    first = Graded(work, "--reveal")
    for name, value in {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0",
                        "PYTHONHASHSEED": "7", "PYTEST_ADDOPTS": "-x"}.items():
        monkeypatch.setenv(name, value)
    assert Graded(work, "--reveal").json == first.json and first.score < points()
