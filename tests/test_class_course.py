"""A results folder belongs to one course, and a download to the course that grades it."""
import shutil

import pytest
from class_harness import HEADER, RIGHT, write
from harness import edit, slm

TEST = "from sums import double\n\n\ndef test_double():\n    assert double(4) == 8\n"


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    folder = write(tmp_path_factory.mktemp("graded"), {
        "sums.py": RIGHT, "test_sums.py": TEST, "class/owl/sums.py": RIGHT,
        "marks.csv": HEADER + "owl,a,-1,Untidy\n"})
    for command in ("new lab1 --solution sums.py --tests test_sums.py",
                    "class class --out out --course lab1 --jobs 1"):
        assert slm(*command.split(), cwd=folder).returncode == 0
    return folder


@pytest.fixture
def folder(graded, tmp_path):
    return shutil.copytree(graded, tmp_path / "moved")


def run(folder, *args):
    return slm("class", "--out", "out", "--adjust", "marks.csv", "--jobs", 1, *args, cwd=folder)


def contents(folder):
    return {path: path.read_bytes() for path in (folder / "out").rglob("*") if path.is_file()}


def assert_graded(folder, *args):
    result = run(folder, "--course", "lab1", *args)
    assert result.returncode == 0, result.stderr
    assert ",99,graded," in (folder / "out/gradebook.csv").read_text()


def test_a_forgotten_course_changes_nothing(folder, graded):
    before, result = contents(folder), run(folder)
    assert result.returncode == 2 and f"--course {graded / 'lab1'}" in result.stderr
    assert contents(folder) == before


@pytest.mark.parametrize("file, old, new", [("course.toml", '"lab1"', '"lab2"'),
                                            ("a/rubric.toml", '"sums.py"', '"leap.py"')])
def test_another_course_with_the_same_part_is_refused(folder, file, old, new):
    edit(folder / "lab1/assignment" / file, old, new)
    before, result = contents(folder), run(folder, "class", "--course", "lab1")
    assert result.returncode == 2 and "another course" in result.stderr
    assert contents(folder) == before


def test_a_renamed_course_is_accepted_once_and_for_all(folder):
    edit(folder / "lab1/assignment/course.toml", '"lab1"', '"Lab one"')
    assert "--same-course" in run(folder, "--course", "lab1").stderr
    assert_graded(folder, "--same-course")
    assert_graded(folder)


def test_a_course_with_no_name_may_be_moved_and_edited(folder):
    edit(folder / "lab1/assignment/course.toml", 'name = "lab1"', "")
    assert_graded(folder)
    edit(folder / "lab1/checks/a/test_sums.py", "(4) == 8", "(5) == 10")
    (folder / "lab1").rename(folder / "week-1")
    assert run(folder, "--course", "week-1").returncode == 0


def test_a_download_with_none_of_the_courses_files_is_refused(folder):
    write(folder, {"class/fox/sums.py": RIGHT, "class/hare.zip": "Damaged."})
    result = slm("class", "class", "--out", "fresh", cwd=folder)
    assert result.returncode == 2 and "sums.py" in result.stderr and "--course" in result.stderr
    assert not (folder / "fresh").exists()
