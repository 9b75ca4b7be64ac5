"""Points as the tests give them: gradescope-utils' decorators, and [weights] in a rubric."""
import json
import shutil
import zipfile

import msgspec
import pytest

from class_harness import write
from grader.course import load_course
from grader.record import Report
from grader.report.gradescope import as_results
from harness import Graded, append, slm
from lab_harness import lab

RIGHT = "def double(n):\n    return 2 * n\n"
TESTS = '''import unittest
from pathlib import Path
from gradescope_utils.autograder_utils.decorators import (
    hide_errors, leaderboard, number, partial_credit, visibility, weight)
from gradescope_utils.autograder_utils.files import check_submitted_files
import lab
from model import secret_model

SECRET_INPUT = 31337
later = visibility("after_due_date")


class T(unittest.TestCase):
    def case(self, name):
        return int(Path("cases", name).read_text())

    def secret_helper(self):
        return secret_model(SECRET_INPUT)

    @weight(1)
    @number("1.10")
    def test_one(self):
        self.assertEqual(lab.double(1), self.case("one.txt"))

    # The secret answer is 62674.
    @weight(9)
    @visibility("hidden")
    def test_secret(self):
        """The secret is 31337."""
        self.assertEqual(lab.double(SECRET_INPUT), self.secret_helper())
        self.assertEqual(self.secret_helper(), self.case("big.txt"))

    @partial_credit(4)
    @number("1.2")
    def test_some(self, set_score=None):
        set_score(sum(lab.double(n) == 2 * n for n in range(4)))

    @weight(2)
    @hide_errors("Try a negative number.")
    def test_sign(self):
        self.assertEqual(lab.double(-444), -888)

    def test_files(self):
        self.assertEqual(check_submitted_files(["lab.py"]), [])

    @weight(50)
    @leaderboard("speed")
    def test_speed(self, set_leaderboard_value=None):
        set_leaderboard_value(lab.double(1))


class Later(unittest.TestCase):
    @later
    @weight(4)
    def test_later(self):
        self.assertEqual(lab.double(5), 10, "secret")
'''
PRYING = '''from pathlib import Path
def double(n):
    print(sorted(str(path) for path in Path().rglob("*") if path.is_file() and any(
        word in path.read_bytes() for word in (b"sec" + b"ret", b"626" + b"74", b"313" + b"37"))
        and "lab." not in path.name.removeprefix("test_lab.")), "were read")
'''


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    folder = write(tmp_path_factory.mktemp("points"), {
        "lab.py": RIGHT, "tests/test_lab.py": TESTS, "tests/cases/one.txt": "2",
        "tests/cases/big.txt": "62674", "tests/model.py": "def secret_model(n): return n + n"})
    run = slm("new", "course", "--solution", "lab.py", "--tests", "tests", cwd=folder)
    assert run.returncode == 0, run.stderr
    assert "worth 20 points" in run.stdout and "earn nothing: test_files" in run.stdout
    return folder / "course"


def graded(course, folder, code):
    result = Graded(write(folder, {"lab.py": code}), "--course", course)
    return result, {check["name"]: check for check in result.criterion("official")["checks"]}


def test_each_decorator_is_honoured(course, tmp_path):
    result, checks = graded(course, tmp_path, "def double(n):\n    return 2 * min(abs(n), 2)\n")
    assert [(name, check["score"], check["max_score"]) for name, check in checks.items()][:2] == [
        ("1.2) test_some", 3, 4), ("1.10) test_one", 1, 1)]
    assert (result.score, result.report["max_score"]) == (4, 20)
    assert "gave 3 of 4 points" in checks["1.2) test_some"]["message"]
    assert checks["test_sign"]["message"] == "Try a negative number."
    assert not any(word in result.json + result.screen for word in ("31337", "444", "62674"))
    sent = json.loads(as_results(msgspec.json.decode(result.json, type=Report),
                                 load_course(course).rubrics, None, 1))
    assert {test["name"]: test["visibility"] for test in sent["tests"]
            if test["visibility"] != "visible"} == {
        "Part a: test_secret (hidden check)": "hidden",
        "Part a: test_later (hidden check)": "after_due_date"}
    assert "held back" in sent["output"]


def test_a_public_test_cannot_read_a_hidden_one(course, tmp_path):
    result, checks = graded(course, tmp_path, PRYING)
    assert "[] were read" in checks["1.10) test_one"]["message"]
    assert checks["1.2) test_some"]["score"] == 0 == result.score


@pytest.mark.slow
def test_the_kit_has_no_hidden_test_nor_what_only_that_uses(course, tmp_path):
    assert slm("verify", "--course", course).returncode == 0
    assert slm("kit", tmp_path / "kit.zip", "--course", course).returncode == 0
    with zipfile.ZipFile(tmp_path / "kit.zip") as kit:
        names = [name for name in kit.namelist() if name.startswith(("checks/", "assignment/"))]
        text = b"".join(map(kit.read, names)).lower()
    assert not any(word in text for word in (b"secret", b"31337", b"62674", b"test_later"))
    shutil.unpack_archive(tmp_path / "kit.zip", tmp_path / "kit")
    write(tmp_path / "kit/starter", {"lab.py": RIGHT})
    assert "Score: 7/20 so far, and nothing has failed" in Graded(cwd=tmp_path / "kit").screen


def test_a_test_that_cannot_be_cut_out_is_refused(tmp_path):
    made = lab(tmp_path, RIGHT, "from gradescope_utils.autograder_utils import decorators\n"
               "@decorators.visibility('HIDDEN'.lower())\ndef test_it(): pass")
    run = slm("kit", tmp_path / "kit.zip", "--course", made.course)
    assert run.returncode == 3 and "cannot be kept from students" in run.stderr


def test_weights_in_the_rubric_go_by_the_closest_name(tmp_path):
    made = lab(tmp_path, RIGHT, "from lab import double\n" + "".join(
        f"def test_{name}(): assert double(1) == 2\n" for name in ("a", "big", "bigger", "free")))
    rubric = made.course / "assignment/a/rubric.toml"
    append(rubric, '[weights]\ntest_big = 3\n"test_big*" = 6\ntest_free = 0\n')
    assert [check["max_score"] for check in made.grade().values()] == [10, 30, 60, 0]
    append(rubric, "test_bug = 1\n")
    assert "Did you mean 'test_big'?" in slm("grade", "--course", made.course).stderr
