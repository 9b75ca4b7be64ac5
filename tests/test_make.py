"""The make targets, and the set-up behind them."""
import json
import subprocess
import sys

import pytest

from harness import ROOT, copy_solution, full_marks, points

from grader.files import write_tree

pytestmark = pytest.mark.skipif(not (ROOT / ".venv/ready").exists(), reason="make has not run")


def make(*args):
    return subprocess.run(["make", "--no-print-directory", *args], cwd=ROOT, capture_output=True,
                          encoding="utf-8")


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


@pytest.mark.parametrize("given, names", [
    ("", []), ("one.csv two.csv", ["one.csv", "two.csv"]), ("*o*.csv", ["one.csv", "two.csv"]),
    ("~/one.csv,$(x)`y`", ["HOME/one.csv", "$(x)`y`"]), ("a, b.csv", ["a, b.csv"])])
def test_adjust_takes_several_files(tmp_path, monkeypatch, given, names):
    monkeypatch.setenv("HOME", "HOME")
    write_tree(tmp_path, dict.fromkeys(["one.csv", "two.csv", "a, b.csv"], b"")
               | {"slm": b'#!/bin/sh\nprintf "%s\\n" "$@"'})
    (tmp_path / "slm").chmod(0o700)
    run = make("-C", tmp_path, "-f", ROOT / "Makefile", "-o", ".venv/ready", "BIN=.", "grade",
               "CLASS=class.zip", f"ADJUST={given}")
    assert run.stdout.splitlines()[4:] == [word for name in names for word in ("--adjust", name)]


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
