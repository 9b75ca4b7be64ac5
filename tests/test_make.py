"""The make targets, and the set-up behind them."""
import json
import subprocess
import sys

import pytest

from harness import ROOT, copy_solution, full_marks, points

from grader.course import load_course
from grader.files import write_tree
from grader.pack.kit import kit_files

pytestmark = pytest.mark.skipif(not (ROOT / ".venv/ready").exists(), reason="make has not run")


def make(*args):
    """Run make, but never let it install into the environment that other tests are using."""
    return subprocess.run(["make", "--no-print-directory", "-o", ".venv/ready", *args], cwd=ROOT,
                          capture_output=True, encoding="utf-8")


def test_paths_stay_whole_and_stay_text(tmp_path):
    work = copy_solution(tmp_path / "l'élève \"a\" $HOME $(error) `x` #1; *")
    run = make("grade", f"SUBMISSION={work}", "PART=b", f"JSON={work}.json")
    assert run.stdout.startswith(f"Score: {full_marks('b')}"), run.stderr
    assert json.loads(work.with_name(work.name + ".json").read_text())["score"] == points("b")


def test_a_tilde_means_home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    copy_solution(tmp_path / "my work")
    run = make("grade", "SUBMISSION=~/my work", "PART=a,b")
    assert run.stdout.startswith(f"Score: {full_marks()}")


@pytest.fixture
def words_of(tmp_path):
    """Return what `make grade` passes to `slm`, in the course or in a kit."""
    write_tree(tmp_path, {"slm": b'#!/bin/sh\nprintf "%s\\n" "$@"'})
    (tmp_path / "slm").chmod(0o700)

    def words(*args, makefile=ROOT / "Makefile"):
        return make("-C", tmp_path, "-f", makefile, "BIN=.", "SLM=@./slm", "grade",
                    *args).stdout.splitlines()
    return words


@pytest.mark.parametrize("given, words", [
    ("ADJUST=x.csv", ["results", "--adjust", "x.csv"]), ("OUT=term", ["term"]),
    ("ROSTER=r.csv", ["results", "--roster", "r.csv"]),
    ("COLUMN=Lab 1", ["results", "--column", "Lab 1"])])
def test_a_variable_of_a_class_needs_no_download(words_of, given, words):
    assert words_of(given) == ["class", "--out", *words]
    run = make("grade", given, "SUBMISSION=starter")
    assert run.returncode == 2 and "Leave one out" in run.stderr


def test_a_stray_out_in_the_environment_is_no_class(words_of, monkeypatch):
    monkeypatch.setenv("OUT", "build")
    assert words_of() == ["grade"]


@pytest.mark.parametrize("in_kit", [False, True])
def test_a_check_is_debugged_only_with_pdb_1(words_of, tmp_path, in_kit):
    makefile = ROOT / "Makefile"
    if in_kit:
        makefile = tmp_path / "Makefile"
        makefile.write_bytes(kit_files(load_course(ROOT), ["a"])["Makefile"])
    for value, more in (("", []), ("0", []), ("1", ["--pdb"])):
        assert words_of("CHECK=Words are split", f"PDB={value}", makefile=makefile) == [
            "grade", "--check", "Words are split", *more]


@pytest.mark.parametrize("given, names", [
    ("", []), ("one.csv two.csv", ["one.csv", "two.csv"]), ("*o*.csv", ["one.csv", "two.csv"]),
    ("~/one.csv,$(x)`y`", ["HOME/one.csv", "$(x)`y`"]), ("a, b.csv", ["a, b.csv"])])
def test_adjust_takes_several_files(words_of, tmp_path, monkeypatch, given, names):
    monkeypatch.setenv("HOME", "HOME")
    write_tree(tmp_path, dict.fromkeys(["one.csv", "two.csv", "a, b.csv"], b""))
    assert words_of("CLASS=class.zip", f"ADJUST={given}")[4:] == [
        word for name in names for word in ("--adjust", name)]


def test_a_score_below_the_minimum_fails():
    run = make("grade", "SUBMISSION=starter", "MIN_SCORE=1")
    assert run.stdout.startswith(f"Score: 0/{points():g}") and run.returncode == 2


def test_the_demo_prints_sentences():
    assert sum(line.endswith((".", "!", "?")) for line in make("demo").stdout.splitlines()) >= 3


def test_an_old_python_gets_a_plain_message():
    pretend = ("import runpy, sys; sys.version_info = (3, 9); sys.version = '3.9.1'; "
               "runpy.run_path('bootstrap.py')['build']()")
    run = subprocess.run([sys.executable, "-c", pretend], cwd=ROOT, capture_output=True, text=True)
    assert run.returncode == 2 and "needs Python 3.10 or newer" in run.stderr


@pytest.mark.parametrize("work", ["SUBMISSION=work.zip", "CLASS=class.zip"])
def test_only_trust_1_trusts_the_code(work):
    trusts = {value: "--trust" in make("--dry-run", "grade", work, f"TRUST={value}").stdout
              for value in ("", "0", "1")}
    assert trusts == {"": False, "0": False, "1": True}
