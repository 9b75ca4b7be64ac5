"""A course of many labs, each with its own files, kit, deadline and column."""
import csv
import io
import re
import shutil
import subprocess
import tarfile
import zipfile

import pytest

from class_harness import HEADER, write
from harness import ROOT, Graded, append, edit, slm
from notebook_harness import graded, save

pytestmark = pytest.mark.slow

ONE, TWO = "def one():\n    return 1\n", "def two():\n    return 2\n"
FILES = {"1/main.py": ONE, "1/test_main.py": "from main import one\ndef test_it(): assert one()",
         "2/main.py": TWO, "2/test_main.py": "from main import two\ndef test_it(): assert two()",
         "week1/student-a/main.py": ONE, "week2/student-a/main.py": TWO}
FIRST = "new course --solution 1/main.py --tests 1/test_main.py"
SECOND = "new course --part Lab-2 --solution 2/main.py --tests 2/test_main.py"
CLASS = "class --out out --course course --jobs 1"


def run(folder, command, code=0):
    result = slm(*command.split(), cwd=folder)
    assert result.returncode == code, result.stdout + result.stderr
    return result.stdout + result.stderr


def totals(results):
    with open(results / "gradebook.csv", encoding="utf-8-sig", newline="") as stream:
        return {row["id"]: {name.removesuffix(".total"): cell for name, cell in row.items()
                            if name.endswith(".total")} for row in csv.DictReader(stream)}


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*")
            if path.is_file() and "__pycache__" not in path.parts}


@pytest.fixture(scope="module")
def after_week_one(tmp_path_factory):
    folder = write(tmp_path_factory.mktemp("labs"), FILES)
    for command in (FIRST, f"{CLASS} week1", SECOND):
        run(folder, command)
    return folder


@pytest.fixture
def folder(after_week_one, tmp_path):
    return shutil.copytree(after_week_one, tmp_path / "copy")


def test_the_page_takes_a_term_of_three_labs_into_one_gradebook(tmp_path):
    page = (ROOT / "docs/your-course.md").read_text("utf-8")
    files = dict(re.findall(r"(?ms)^`(\S+)`:\n\n```python\n(.*?)^```", page))
    write(tmp_path, files | {
        "download1/student-a/main.py": files["week1/main.py"],
        "download1/student-b/main.py": "def is_leap(year):\n    return True\n",
        "download2/student-a/main.py": "def smallest(numbers):\n    return numbers[0]\n",
        "download2/student-b/main.py": files["week2/main.py"]})
    for name, answer in (("week3", "2 * n"), ("download3/student-a", "2 * n"),
                         ("download3/student-b", "n * n")):
        save(tmp_path / name / "main.ipynb", [
            graded("double", f"def double(n):\n    return {answer}", solution=True),
            *(graded(f"test-{n}", f"assert double({n}) == {2 * n}", grade=True, points=n)
              for n in (2, 3))])
    for command in re.findall(r"(?m)^slm ([^#\n]*)", page):
        run(tmp_path, command)
    assert totals(tmp_path / "results") == {"student-a": {"lab1": "100", "lab2": "3", "lab3": "5"},
                                            "student-b": {"lab1": "50", "lab2": "10", "lab3": "2"}}
    with zipfile.ZipFile(tmp_path / "lab2.zip") as kit:
        text = b"".join(kit.read(name) for name in kit.namelist() if not name.startswith("grader/"))
    assert b"best = numbers[0]" in text
    assert not re.search(rb"is_leap|lab1|test_last|number < best", text)


@pytest.mark.parametrize("command", [
    f"{CLASS} week2", f"{CLASS} week2 --part a --part lab-2", "kit kit.zip --course course",
    "gradescope bundle.zip --course course", "grade week2/student-a --course course",
    "pack week2/student-a --course course", FIRST, SECOND])
def test_where_the_lab_is_in_doubt_a_command_asks_and_changes_nothing(after_week_one, command):
    before = contents(after_week_one)
    assert "--part" in run(after_week_one, command, 2)
    assert contents(after_week_one) == before


def test_each_lab_has_its_own_marks_deadline_and_column(folder):
    append(folder / "course/assignment/course.toml",
           "[late.parts.lab-2]\ndue = 2027-03-08T23:59:00Z\n")
    write(folder, {"roster.csv": "id,name\nstudent-a,student-a\n",
                   "marks.csv": HEADER + "student-a,a,-1,Untidy\n"})
    run(folder, f"{CLASS} week2 --part lab-2 --roster roster.csv --adjust marks.csv")
    assert totals(folder / "out") == {"student-a": {"a": "99", "lab-2": "100"}}
    assert "course lab-2" in (folder / "out/upload.csv").read_text("utf-8")
    assert "Part lab-2." in run(folder, CLASS)
    assert "Graded now: 0" in run(folder, f"{CLASS} --part a")


def test_files_that_only_one_lab_has_need_no_part(folder):
    for path in folder.glob("course/labs/lab-2/*/main.py"):
        path.rename(path.with_name("second.py"))
    for name in ("assignment/lab-2/rubric.toml", "checks/lab-2/test_main.py"):
        path = folder / "course" / name
        path.write_text(re.sub(r"\bmain\b", "second", path.read_text()))
    write(folder, {"named/student-a/second.py": TWO})
    assert "Part lab-2." in run(folder, f"{CLASS} named")
    assert totals(folder / "out") == {"student-a": {"a": "100", "lab-2": "100"}}


def test_a_labs_own_folders_need_no_part(after_week_one):
    course = after_week_one / "course"
    assert "two is not written" in Graded(course / "labs/lab-2/starter", "--course", course).screen
    assert Graded(course / "solution", "--course", course).part("a")["score"] == 100


def test_parts_that_were_given_one_file_by_hand_are_not_graded_together_unasked(folder):
    shutil.rmtree(folder / "course/labs")
    assert "--part" in run(folder, f"{CLASS} week2", 2)


def test_another_course_cannot_pass_for_a_renamed_one(after_week_one, folder):
    edit(folder / "course/assignment/course.toml", '"course"', '"other"')
    shutil.copy(folder / "2/test_main.py", folder / "course/checks/a")
    told = run(folder, f"{CLASS} week2 --part a --same-course", 2)
    assert f"slm new {after_week_one / 'course'} --part ID" in told


@pytest.mark.parametrize("part", ["../up", "a.b", "", "two words"])
def test_a_lab_needs_a_plain_name(tmp_path, part):
    result = slm("new", "course", "--part", part, cwd=tmp_path)
    assert result.returncode == 2 and not any(tmp_path.iterdir())


def test_a_course_of_release_0_2_still_grades_and_takes_a_second_lab(tmp_path):
    archive = shutil.which("git") and subprocess.run(["git", "archive", "25dfbbe"], cwd=ROOT,
                                                     capture_output=True).stdout
    if not archive:
        pytest.skip("needs the project's history")
    with tarfile.open(fileobj=io.BytesIO(archive)) as tar:  # Its grader runs in this folder.
        old = write(tmp_path / "old", FILES | {member.name: tar.extractfile(member).read()
                                               for member in tar if member.isfile()})
    for command in (FIRST, f"{CLASS} week1"):
        assert slm(*command.split(), cwd=old, cold=True).returncode == 0
    new = write(tmp_path / "new", FILES)
    for name in ("course", "out"):
        shutil.move(old / name, new)
    assert Graded("--course", new / "course").score == 100
    for command in (SECOND, "verify --course course", f"{CLASS} week2 --part lab-2",
                    f"{CLASS} --part a"):
        run(new, command)
    assert totals(new / "out") == {"student-a": {"a": "100", "lab-2": "100"}}
