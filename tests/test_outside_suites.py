"""Other people's suites, and cases that proxies once got wrong, give plain pytest's verdicts.

SLM_SHARED names the folder that holds suites/ and cases/. One whose libraries are not installed
is skipped.
"""
import os
import re
import subprocess
from importlib.metadata import distributions
from pathlib import Path

import pytest

from harness import ROOT, Graded, slm
from plain_pytest import assert_same_verdicts, copy_writable

pytestmark = pytest.mark.slow
SHARED = Path(os.environ.get("SLM_SHARED", ROOT.parent / "shared"))
NEEDS = {"asyncio-mark": "pytest-asyncio", "mocker": "pytest-mock", "marks": "pytest-timeout"}


def folders(pattern):
    return pytest.mark.parametrize(
        "folder", sorted(path.parent for path in SHARED.glob(f"{pattern}/solution")),
        ids=lambda path: path.name)


def course_of(folder, tmp_path):
    listed = folder / "requirements.txt"
    needs = re.findall(r"(?m)^[\w-]+", listed.read_text() if listed.exists()
                       else NEEDS.get(folder.name, ""))
    if missing := [name for name in needs if not any(distributions(name=name))]:
        pytest.skip(f"needs {missing}")
    run = slm("new", tmp_path / "course", "--solution", folder / "solution",
              "--tests", folder / "tests")
    if "nor installed" in run.stderr:
        pytest.skip(run.stderr)
    assert (run.returncode, run.stderr) == (0, "")
    return tmp_path / "course"


@folders("suites/*")
def test_a_suite_and_its_slips(folder, tmp_path):
    slips = []
    for diff in sorted(folder.glob("wrong-*.diff")):
        slips.append(copy_writable(folder / "solution", tmp_path / diff.stem))
        subprocess.run(["patch", "-s", "-p1", "-i", diff], cwd=slips[-1], check=True)
    assert_same_verdicts(course_of(folder, tmp_path), folder / "tests", folder / "solution", slips,
                         tmp_path)


@folders("cases/as-pytest/*")
def test_a_case(folder, tmp_path):
    assert_same_verdicts(course_of(folder, tmp_path), folder / "tests", folder / "solution",
                         folder.glob("student*"), tmp_path)


@pytest.mark.parametrize("case, work, score", [
    ("guards/forged-skip", "student", 82.35), ("guards/rigged-for-numbers", "student", 0),
    ("guards/next-student", "student", 0), ("guards/hidden-conftest", "student", 50),
    ("limits/slow-after-a-hang", "student", 75), ("limits/large-array", "solution", 100),
    ("limits/held-list", "solution", 100)])
def test_a_guard_or_a_limit(case, work, score, tmp_path):
    if not (folder := SHARED / "cases" / case).exists():
        pytest.skip("needs the cases")
    assert Graded(folder / work, "--course", course_of(folder, tmp_path)).score == score
