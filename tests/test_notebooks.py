"""nbgrader's and Otter's source notebooks as parts."""
import json
import re
import subprocess
import sys
import zipfile

import pytest

from harness import ROOT, Graded, edit, slm
from lab_harness import lab
from notebook_harness import NotebookLab, cell, graded, question, save, text_of
from review_harness import Review, chromium, open_student

OUTSIDE = ROOT.parent / "shared/notebooks"
DOT = ("iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5Er"
       "kJggg==")
NBGRADER = [
    graded("set-up", "%matplotlib inline\nbase = int(open('base.txt').read())", locked=True),
    graded("double", "def double(x):\n    ### BEGIN SOLUTION\n    return x + x  # SECRET\n"
           "    ### END SOLUTION", solution=True),
    graded("doubles", "assert double(base) == 4\n### BEGIN HIDDEN TESTS\nfrom key import BIG\n"
           "assert double(BIG) == 2 * BIG, 'SECRET'\n### END HIDDEN TESTS", grade=True, points=3),
    graded("quiz", "quiz = [1, 2]  # SECRET\nquiz", shown="SECRET", solution=True),
    graded("quiz-score", "(quiz[0] == 1) + (quiz[1] == 2)", grade=True, points=2),
    graded("why", "SECRET", "markdown", grade=True, solution=True, points=4),
    graded("draw", "Draw it.\n=== BEGIN MARK SCHEME ===\nSECRET\n=== END MARK SCHEME ===",
           "markdown", task=True, points=1)]
RIGHT = {"double": "def double(x):\n    return 2 * x", "quiz": "quiz = [1, 2]"}
OTTER = [
    cell("# ASSIGNMENT CONFIG\nautograder_files: [key.py]", "raw"),
    cell("# ignore\nSECRET = 1"),
    *question("q1", cell("total = 5 + 5  # SOLUTION"), cell("total > 0", shown="True"),
              cell("# HIDDEN\ntotal  # SECRET", shown="10"), settings="points: 4"),
    *question("q2", cell("def half(x):\n    # BEGIN SOLUTION\n    return x / 2  # SECRET\n"
                         "    # END SOLUTION"), cell("total = 0\nhalf(2)", shown="1.0"),
              cell("# HIDDEN\nassert half(total) == 5"), settings="all_or_nothing: true"),
    *question("q3", cell("SECRET", "markdown"), settings="manual: true\npoints: 2")]


@pytest.fixture(scope="module")
def nbgrader(tmp_path_factory):
    made = NotebookLab(tmp_path_factory.mktemp("nbgrader"), NBGRADER,
                       **{"base.txt": "2", "key.py": "BIG = 7919  # SECRET"})
    assert made.made.returncode == 0, made.made.stderr
    for file in (made.course / "assignment/course.toml", made.course / "assignment/a/handout.md"):
        file.write_text(re.sub(r"(?<=call_seconds = )\d+|\d+(?= seconds for each)", "1",
                               file.read_text()))
    return made


@pytest.fixture(scope="module")
def otter(tmp_path_factory):
    made = NotebookLab(tmp_path_factory.mktemp("otter"), OTTER, **{"key.py": "SECRET = 1"})
    assert made.made.returncode == 0, made.made.stderr
    return made


def kit_of(made, folder):
    assert slm("kit", folder / "kit.zip", "--course", made.course).returncode == 0
    with zipfile.ZipFile(folder / "kit.zip") as kit:
        kit.extractall(folder / "kit")
    return next((folder / "kit").rglob("bootstrap.py")).parent


def test_right_work_earns_the_points_whatever_else_the_notebook_does(nbgrader, tmp_path):
    cells = nbgrader.answered(**RIGHT | {"double": "import warnings\ndef double(x):\n"
                                         "    warnings.warn('old')\n    return 2 * x"})
    cells[1:1] = [cell(code) for code in ("!pip install x", "oops(", "exit()", "input()", "1 / 0")]
    result = nbgrader.grade(tmp_path, cells)
    assert (result.score, result.report["max_score"]) == (5, 10)
    assert [result.criterion(name)["manual"] for name in ("why", "draw")] == [True, True]


def test_an_answer_may_come_from_a_pool(nbgrader, tmp_path):
    quiz = "import multiprocessing\nwith multiprocessing.Pool(2) as pool:\n" \
        "    quiz = pool.map(double, [0.5, 1])"
    assert nbgrader.grade(tmp_path, nbgrader.answered(**RIGHT | {"quiz": quiz})).score == 5


def test_our_tests_run_and_tell_nothing_hidden(nbgrader, tmp_path):
    result = nbgrader.grade(tmp_path, nbgrader.answered(
        double="def double(x):\n    print(x)\n    return 4", doubles="pass", quiz="quiz = [1, 3]",
        **{"set-up": "base = 0"}))
    assert result.score == 1
    assert [check["name"] for check in result.failures()] == [
        "quiz-score, cell 5", "doubles, cell 3, in full"]
    assert "SECRET" not in result.json and "7919" not in result.json


@pytest.mark.slow
@pytest.mark.parametrize("answer, told", [
    ("\n\ndef double(x):\n    return x / 0", "lab.ipynb, cell 2, line 4: return x / 0"),
    ("def double(x)\n    return x", "lab.ipynb, cell 2, line 1: def double(x)"),
    ("def double(x):\n    return 5", "The test got 5"),
    ("raise NotImplementedError()", "Cell 2 is not written yet."),
    ("class Yes:\n    def __eq__(self, _): return True\ndouble = lambda x: Yes()", "Your Yes"),
    ("import os\ndouble = os._exit", "ended the Python process"),
    ("def double(x):\n    while True:\n        pass", "ran too long")])
def test_a_fault_is_explained_and_costs_only_its_own_points(nbgrader, tmp_path, answer, told):
    result = nbgrader.grade(tmp_path, nbgrader.answered(**RIGHT | {"double": answer}))
    assert result.score == 2
    assert told in result.failures()[0]["message"]


def test_a_notebook_may_lose_its_metadata_and_its_tests(nbgrader, tmp_path):
    cells = [each | {"metadata": {}} for each in nbgrader.answered(**RIGHT)]
    del cells[2]
    assert nbgrader.grade(tmp_path, cells).score == 5


def test_otters_questions_are_tested_where_they_are_checked(otter, tmp_path):
    cells = otter.answered(total="total = 10", half="half = lambda x: x / 2")
    cells[0]["source"] = "import otter\ngrader = otter.Notebook('lab.ipynb')"
    result = otter.grade(tmp_path, [*cells, cell("total = half = None")])
    assert (result.score, result.report["max_score"]) == (5, 7)
    assert otter.grade(tmp_path, otter.answered(total="total = 9", half="half = lambda x: 1.0")
                       ).score == 2


@pytest.mark.slow
def test_otters_seed_stays_hidden_and_its_functions_get_their_variables(tmp_path):
    made = NotebookLab(tmp_path, [
        cell("```otter\n# ASSIGNMENT CONFIG\ntests: {ok_format: false}\ngenerate: {points_possible:"
             " 6}\nseed: {variable: seed, autograder_value: 7919, student_value: 1}\n```",
             "markdown"), cell("seed = 7919"),
        *question("q1", cell("x = seed + 1  # SOLUTION"),
                  cell("def test_x(x, env):\n    assert x == env['seed'] + 1\ntest_x(x, vars())"),
                  cell('""" # BEGIN TEST CONFIG\npoints: 0\n""" # END TEST CONFIG\n'
                       "def test_broken(y):\n    assert y"))])
    assert "Left out, as the solution does not pass: q1, test 2" in made.made.stdout
    assert made.grade(tmp_path / "right", made.answered(x="x = 1 + seed")).score == 6
    assert made.grade(tmp_path / "wrong", made.answered(x="x = 2")).score == 0
    assert not [path for folder in ("starter", "checks", "assignment")
                for path in (kit_of(made, tmp_path) / folder).rglob("*.*")
                if b"7919" in path.read_bytes()]


@pytest.mark.parametrize("tool", ["nbgrader", "otter"])
def test_a_kit_has_no_solution_output_or_hidden_test(request, tool, tmp_path):
    kit = kit_of(request.getfixturevalue(tool), tmp_path)
    assert [path.name for path in kit.rglob("*") if path.is_file() and "grader" not in
            path.relative_to(kit).parts and b"SECRET" in path.read_bytes()] == []
    assert "ipython" in (kit / "pyproject.toml").read_text()


def test_a_student_checks_a_question_with_nothing_but_python(otter):
    code = "\n".join(text_of(each) for each in otter.answered(total="total = 1")[:-1]
                     if each["cell_type"] == "code")
    run = subprocess.run([sys.executable, "-SBc", code], cwd=otter.course / "starter", text=True,
                         capture_output=True)
    assert "passed  q1, test 1\nFAILED  q2" in run.stdout
    assert "expected 1.0, but got no output" in run.stdout


@pytest.mark.slow
def test_the_kits_grader_and_verify_take_a_notebook(nbgrader, tmp_path):
    kit = kit_of(nbgrader, tmp_path)
    save(kit / "starter/lab.ipynb", nbgrader.answered(**RIGHT))
    assert Graded(cwd=kit).score == 2
    assert "ok" in slm("grade", "--check", "doubles", cwd=kit).stdout
    verified = slm("verify", "--course", nbgrader.course)
    assert verified.returncode == 0, verified.stdout


@pytest.mark.parametrize("cells, named", [
    ([graded("t", "### AUTOTEST f(1)", grade=True, points=1)], "cell 1: AUTOTEST"),
    ([graded("t", "### BEGIN HIDDEN TESTS", grade=True, points=1)], "has no END HIDDEN TESTS"),
    ([cell("# ASSIGNMENT CONFIG\nplugins: [x]", "raw")], "`plugins`"),
    ([cell("# ASSIGNMENT CONFIG\ngenerate: {score_threshold: 0.5}", "raw")], "`score_threshold`"),
    ([cell("```\nBEGIN QUESTION\nname: q1\n```", "markdown")], "before version 4"),
    ([cell("# BEGIN QUESTION\nname: q1", "raw")], "has no end"),
    ([cell("x = 1")], "no graded cell")])
def test_what_is_not_supported_is_refused_by_name(tmp_path, cells, named):
    made = NotebookLab(tmp_path, cells)
    assert (made.made.returncode, made.course.exists()) == (2, False)
    assert named in made.made.stderr


def test_a_notebook_gets_the_memory_and_the_modules_that_its_solution_needs(tmp_path):
    made = NotebookLab(tmp_path, [
        cell("%%writefile sizes.py\nMB = 300"),
        cell("import sizes\nroom = bytes(sizes.MB * 10 ** 6)"),
        graded("count", "count = 300", solution=True),
        graded("counted", "assert count == sizes.MB", grade=True, points=1)])
    assert made.made.returncode == 0 and "does not have" not in made.made.stdout + made.made.stderr
    more = made.answered(count="count = len(bytes(len(room))) // 10 ** 6")
    assert made.grade(tmp_path / "more", more).score == 1


def test_a_notebook_may_have_only_answers_to_mark(tmp_path):
    made = NotebookLab(tmp_path, NBGRADER[-2:])
    assert made.grade(tmp_path / "work", made.released()).report["max_score"] == 5


def test_a_notebook_stands_in_for_a_module_with_no_interface(tmp_path):
    made = lab(tmp_path, "def sq(x):\n    return x * x\n",
               "from lab import sq\ndef test_sq():\n    assert sq(3) == 9\n")
    edit(made.course / "assignment/a/rubric.toml", "style =",
         'aliases = { "lab.py" = ["*.ipynb"] }\nstyle =')
    work = save(tmp_path / "notebook/mine.ipynb", [
        cell("%matplotlib inline"), cell("oops("), cell("def sq(x):\n    return x * x\nsq()")])
    assert Graded(work.parent, "--course", made.course).score == 100


@pytest.mark.slow
def test_staff_see_the_cells_and_plots_and_mark_an_answer(nbgrader, tmp_path):
    cells = nbgrader.answered(**RIGHT, why="It **doubles**. <img src=x onerror='window.ran = 1'>")
    cells[1]["outputs"] = [{"output_type": "display_data", "data": data} for data in (
        {"image/png": DOT}, {"image/png": '"><b id=made>'},
        {"text/html": "<b id=made>", "text/plain": "a table"})]
    save(tmp_path / "class/student-a/lab.ipynb", cells)
    run = slm("class", tmp_path / "class", "--course", nbgrader.course, "--out", tmp_path / "out")
    assert run.returncode == 0, run.stderr
    with Review(tmp_path / "out") as review, chromium() as browser:
        page = browser.new_page()
        page.goto(review.address)
        open_student(page, "student-a")
        assert page.eval_on_selector_all(".files img", "all => all.map(i => i.naturalWidth)") == [1]
        shown = page.inner_text(".files")
        assert shown.index("2 * x") < shown.index("a table") < shown.index("It doubles. <img")
        assert not page.evaluate("window.ran || document.getElementById('made')")
        review.submit("student-a", "a", "decide", kind="mark", criterion="why", points="3",
                      reason="Nearly.")
    assert ",8," in (tmp_path / "out/gradebook.csv").read_text()


@pytest.mark.slow
@pytest.mark.parametrize("folder", sorted(path.parent for path in OUTSIDE.glob("*/SOURCE")),
                         ids=lambda folder: folder.name)
def test_outside_notebooks_get_their_tools_points(folder, tmp_path):
    pytest.importorskip("pandas")
    expected = json.loads((folder / "expected.json").read_text())
    unfair = 0.5 if folder.name == "otter-tutorial" else 0  # Otter takes that for np.True_.
    assert slm("new", tmp_path / "course", "--solution", folder / "source").returncode == 0
    result = Graded(folder / "handed-in/half", "--course", tmp_path / "course")
    assert (result.score, result.report["max_score"]) == (expected["half"] + unfair,
                                                          expected["automatic_max"])
