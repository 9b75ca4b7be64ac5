"""The kit, as a student unzips and uses it. With cwd at a kit, the kit's own grader runs."""
import compileall
import json
import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import msgspec
import pytest

from harness import ROOT, SOLUTION, Graded, append, copy_project, copy_solution, edit, points, slm

PARTS = sorted(path.parent.name for path in ROOT.glob("assignment/*/rubric.toml"))


def unpacked(folder, *options, cwd=ROOT):
    run = slm("kit", folder.with_suffix(".zip"), *options, cwd=cwd)
    assert run.returncode == 0, run.stderr
    shutil.unpack_archive(folder.with_suffix(".zip"), folder)
    return folder


def names_in(archive):
    with zipfile.ZipFile(archive) as opened:
        return opened.namelist()


def tool(name, *args, cwd):
    environment = {key: value for key, value in os.environ.items()
                   if not key.startswith(("PYTEST", "PYTHONHASHSEED"))}
    return subprocess.run([Path(sys.executable).with_name(name), *args], cwd=cwd, env=environment,
                          capture_output=True, text=True)


def hidden_checks(graded):
    return [(check["name"], check["max_score"]) for part in graded.report["parts"]
            for criterion in part["criteria"] for check in criterion["checks"] if check["hidden"]]


@pytest.fixture(scope="module")
def untouched(tmp_path_factory):
    kit = unpacked(tmp_path_factory.mktemp("packed") / "kit")
    compileall.compile_dir(kit / "grader", quiet=1)  # Once, and not in each copy.
    return kit


@pytest.fixture
def kit(untouched, tmp_path):
    return shutil.copytree(untouched, tmp_path / "my kit")


@pytest.fixture
def solved(kit):
    copy_solution(kit / "starter")
    return kit


@pytest.fixture
def course(tmp_path):
    return copy_project(tmp_path / "course")


def test_kit_holds_the_parts_that_are_on_and_nothing_of_the_staffs(untouched):
    names = names_in(untouched.with_suffix(".zip"))
    assert {"README.md", "assignment/b/handout.md", "assignment/books.toml", ".flake8",
            ".github/workflows/grade.yml", ".gitlab-ci.yml"} <= {*names}
    assert sorted(name for name in names if name.startswith("starter/")) == [
        "starter/small_language_model.py", "starter/test_tokenizer.py",
        "starter/test_word_node.py", "starter/tokenizer.py", "starter/word_node.py"]
    forbidden = r"solution|hidden|mistakes|pycache|^tests/|batch|review|gradescope|verify|/[c-f]/"
    assert [name for name in names if re.search(forbidden, name)] == []
    listed = slm("--help", cwd=untouched).stdout.partition("Commands:")[2]
    assert re.findall(r"^  (\w+)", listed, re.M) == ["grade", "format", "pack", "books", "explore"]
    assert "--reveal" not in slm("grade", "--help", cwd=untouched).stdout


def test_every_module_of_the_kit_imports_only_what_the_kit_has(untouched):
    for path in untouched.glob("grader/**/*.py"):
        for module in re.findall(r"^\s*from (grader[\w.]*) import", path.read_text("utf-8"), re.M):
            place = untouched / module.replace(".", "/")
            assert place.is_dir() or place.with_suffix(".py").is_file(), (path, module)


def test_links_in_the_kit_lead_to_files_in_the_kit(untouched):
    for page in untouched.rglob("*.md"):
        for link in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8")):
            assert (page.parent / link).is_file(), (page, link)


def test_kit_names_no_student_and_follows_the_courses_settings(course, tmp_path):
    settings = course / "assignment/course.toml"
    edit(settings, '# "student-a" =', '"student-a" =')
    edit(settings, "max_line_length = 100", "max_line_length = 120")
    (course / "grader/official/a/hidden_tokenizer.py~").write_text("an editor's backup")
    kit = unpacked(tmp_path / "kit", cwd=course)
    assert not re.search("student-a|late", (kit / "assignment/course.toml").read_text())
    assert "max-line-length = 120" in (kit / ".flake8").read_text()
    assert not list(kit.rglob("hidden*"))


def test_missing_check_file_stops_packing_and_grading(course, tmp_path):
    (course / "grader/official/a/hidden_tokenizer.py").unlink()
    assert slm("kit", tmp_path / "kit.zip", cwd=course).returncode == 3
    assert not (tmp_path / "kit.zip").exists()
    assert slm("grade", cwd=course).returncode == 3


def test_kit_must_be_named_as_a_zip(tmp_path):
    (tmp_path / "notes.md").write_text("mine")
    assert slm("kit", tmp_path / "notes.md").returncode == 2
    assert (tmp_path / "notes.md").read_text() == "mine"


@pytest.mark.skipif(not shutil.which("make"), reason="needs make")
def test_make_grades_and_packs_the_starter(kit):
    python = kit / ".venv/bin/python"  # Stands in for the tools that bootstrap.py would install.
    python.parent.mkdir(parents=True)
    python.write_text(f'#!/bin/sh\nexec "{sys.executable}" "$@"\n')
    python.chmod(0o755)
    (kit / ".venv/ready").touch()
    run = subprocess.run(["make", "grade", "submit", "PART=a", "JSON=my report.json"], cwd=kit,
                         capture_output=True, text=True, check=True)
    assert f"Score: 0/{points('a'):g} so far" in run.stdout
    assert "nothing has failed" not in run.stdout
    assert "tokenizer.py  (still has a stub)" in run.stdout
    assert (kit / "my report.json").exists() and (kit / "submission-a.zip").exists()


def test_right_work_has_every_public_point_and_the_hidden_ones_are_to_come(solved):
    here, staff = Graded(cwd=solved), Graded(solved / "starter")
    assert hidden_checks(here) == hidden_checks(staff) != []
    assert here.report["max_score"] == staff.score == points()
    to_come = round(points() - here.score, 2)
    assert f"worth {to_come:g} more" in here.screen
    assert sum(points for _, points in hidden_checks(here)) == pytest.approx(to_come, abs=0.1)
    assert {check["status"] for check in here.failures()} == {"pending"}
    assert "nothing has failed" in here.screen and "FAIL" not in here.screen


def test_backup_below_the_work_is_not_graded_in_its_place(solved, untouched):
    shutil.copytree(untouched / "starter", solved / "starter/old")
    assert "nothing has failed" in Graded("--part", "b", cwd=solved).screen


@pytest.mark.slow
@pytest.mark.parametrize("part_id", [part_id for part_id in PARTS if part_id > "b"])
def test_further_part_can_be_done_from_a_kit_of_its_own(part_id, tmp_path):
    kit = unpacked(tmp_path / "kit", "--part", part_id)
    assert (kit / "starter/train.py").exists() == (part_id == "f")
    assert not (kit / "starter/tokenizer.py").exists()
    assert tool("flake8", cwd=kit).stdout == ""
    assert "nothing has failed" in Graded(SOLUTION, cwd=kit).screen


TESTS_OF_THE_SETTING = '''
import random

from hypothesis import given, strategies

from tokenizer import Tokenizer

AT_IMPORT = open("test_files/test_file_1.txt").read()


def test_texts_are_found():
    assert len(Tokenizer.get_tokens_from_file("test_files/test_file_2.txt")) == 43
    for name in ("mine.txt", "test_files/mine.txt"):
        assert Tokenizer.get_tokens_from_file(name) == ["hoot"]


def test_chance():
    numbers = []
    words = set(Tokenizer.get_tokens_from_line("a b c d e f g h"))
    first = random.random(), random.Random().random(), "".join(words)
    given(strategies.integers())(lambda number: numbers.append(number))()
    assert not numbers, f"drew {first} {len(numbers)} in all"
'''


@pytest.mark.slow
@pytest.mark.parametrize("folder", [".", "starter"])
def test_plain_pytest_agrees_with_the_grader(solved, folder):
    (solved / "starter/mine.txt").write_text("hoot")
    (solved / "starter/test_tokenizer.py").write_text(TESTS_OF_THE_SETTING.lstrip())
    [failure] = Graded("--part", "a", cwd=solved).failures("self_tests")
    run = tool("pytest", "-q", cwd=solved / folder)
    assert run.returncode == 1 and "\n1 failed, " in run.stdout
    assert re.search(r"drew \(.* in all", failure["message"])[0] in run.stdout


@pytest.mark.slow
def test_plain_pytest_stops_a_loop_that_never_ends(solved):
    edit(solved / "starter/tokenizer.py", "for character in line:",
         "while line:\n            character = ' '")
    run = tool("pytest", "-q", cwd=solved)
    assert run.returncode == 1 and "It is at tokenizer.py:" in run.stdout


@pytest.mark.slow
@pytest.mark.parametrize("folder", [".", "starter"])
def test_plain_flake8_agrees_with_the_grader(solved, folder):
    for name in ("tokenizer.py", "test_tokenizer.py"):
        append(solved / "starter" / name, "def isOdd(x):  # noqa\n    return (x == None\n"
               f"            or x*2 == {'1' * 70}\n            or x == {'1' * 90})")
    checks = Graded("--part", "a", cwd=solved).failures("style")
    faults = r"\w+\.py:\d+:\d+: \w+"
    told = sorted(re.findall(faults, "\n".join(check["message"] for check in checks)))
    assert sorted(re.findall(faults, tool("flake8", cwd=solved / folder).stdout)) == told
    assert sorted(fault[-4:] for fault in told) == ["E501", "E501", "E711", "N802", "N802"]


def test_packed_work_earns_full_marks_from_the_staff(solved):
    work = solved / "starter"
    (work / "marks.py").write_text('ENDING_MARKS = {".", "!", "?"}\n')
    edit(work / "word_node.py", 'ENDING_MARKS = {".", "!", "?"}', "from marks import ENDING_MARKS")
    (work / "mine.txt").write_text("hoot")
    (solved / "test_files/also_mine.txt").write_text("hoot")
    append(work / "test_tokenizer.py", '''
def test_my_texts():
    for name in ("mine.txt", "test_files/also_mine.txt"):
        assert Tokenizer.get_tokens_from_file(name) == ["hoot"]''')
    (work / ".tokenizer.py.swp").write_text("swap")
    assert "nothing has failed" in slm("pack", cwd=solved).stdout
    names = names_in(solved / "submission.zip")
    assert [name for name in names if "mine" in name or "swp" in name or "story" in name] == [
        "mine.txt", "test_files/also_mine.txt"]
    assert Graded(solved / "submission.zip").score == points()


def test_pack_of_one_part_leaves_out_the_other(solved):
    assert slm("pack", "--part", "b", cwd=solved).returncode == 0
    assert names_in(solved / "submission-b.zip") == [
        "small_language_model.py", "tokenizer.py", "word_node.py"]


@pytest.mark.parametrize("part_id", ["f", "h"])
def test_pack_leaves_out_provided_programs_and_what_only_they_import(part_id, tmp_path):
    work = shutil.copytree(ROOT / "starter", tmp_path / "work")
    assert slm("pack", work, "--part", part_id).returncode == 0
    rubric = msgspec.toml.decode((ROOT / "assignment" / part_id / "rubric.toml").read_bytes())
    assert names_in(tmp_path / f"submission-{part_id}.zip") == sorted(rubric["files"])


def test_pack_names_what_is_missing_or_in_doubt(solved):
    (solved / "starter/test_word_node.py").unlink()
    (solved / "starter/tokenizer (1).py").write_text("# another try\n")
    run = slm("pack", cwd=solved)
    assert run.returncode == 2 and "Part a: 0/" in run.stdout
    assert "Part a: test_word_node.py is missing." in run.stderr
    assert "tokenizer (1).py could be tokenizer.py" in run.stderr


@pytest.mark.slow
def test_pack_takes_one_parts_files_and_warns_of_an_untouched_essay(tmp_path):
    kit = unpacked(tmp_path / "kit", "--part", "e", "--part", "f")
    essay = kit / "starter/analysis.md"
    essay.write_bytes(essay.read_bytes().replace(b"\n", b"\r\n"))
    printed = slm("pack", "--part", "e", cwd=kit).stdout
    assert "Warning: analysis.md is still" in printed and "Part e: 0/" in printed
    assert names_in(kit / "submission-e.zip") == ["analysis.md", "trigram_story.py"]
    append(essay, "Six books give more choices than two.")
    assert "Warning" not in slm("pack", "--part", "e", cwd=kit).stdout


@pytest.mark.slow
@pytest.mark.skipif(os.name != "posix", reason="stands in for .venv with a shell script")
def test_the_notebooks_own_line_grades_it(tmp_path):
    kit = unpacked(tmp_path / "kit", "--part", "c")
    (python := kit / ".venv/bin/python").parent.mkdir(parents=True)
    python.write_text(f'#!/bin/sh\nPYTHONPATH="{kit}" exec "{sys.executable}" "$@"\n')
    python.chmod(0o755)
    (kit / ".venv/ready").touch()
    line, = (line for cell in json.loads((kit / "starter/counting_model.ipynb").read_bytes())[
        "cells"] for line in cell["source"] if line.startswith("!"))
    command = re.sub("{(.*)}", lambda found: eval(found[1]), line[1:])  # As IPython does.
    run = subprocess.run(command, shell=True, cwd=kit / "starter", capture_output=True, text=True)
    assert "clean is not written yet" in run.stdout, run.stderr


def test_first_report_is_short_and_round(untouched):
    screen = Graded(cwd=untouched).screen
    assert len(screen.splitlines()) < 15 and not re.search(r"\d\.\d", screen)


def test_notebook_is_handed_in_as_a_notebook(tmp_path):
    work = tmp_path / "work"
    work.mkdir()
    shutil.copy(ROOT / "starter/counting_model.ipynb", work)
    assert slm("pack", work, "--part", "c").returncode == 0
    with zipfile.ZipFile(tmp_path / "submission-c.zip") as archive:
        assert archive.namelist() == ["counting_model.ipynb"]
        assert archive.read("counting_model.ipynb") == (work / "counting_model.ipynb").read_bytes()


@pytest.mark.parametrize("old, new, told, not_told", [
    ("return self._token in", "return token in", "lacks `self.`", "make format"),
    ("self._token = token", "self._token=token", "(Style: a gate", "undefined name"),
    ("return set(self._counts)", "print(set(self._counts))", "Printing is not", "a gate, so"),
])
def test_beginners_slip_gets_the_advice_that_fits_it(solved, old, new, told, not_told):
    edit(solved / "starter/word_node.py", old, new)
    first = Graded("--part", "a", cwd=solved).screen.partition("\nPart a:")[0]
    assert told in first and not_told not in first
