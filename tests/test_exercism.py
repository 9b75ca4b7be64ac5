"""Exercises that were written for plain pytest, through `slm new` and `slm grade`.

SLM_EXERCISM names a folder of them, each with tests/, starter/ and solution/. Every fifth is
tried, with the hard ones. SLM_EXERCISM_ALL=1 tries them all.
"""
import os
import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

from harness import ROOT, Graded, slm

FOLDER = Path(os.environ.get("SLM_EXERCISM", ROOT.parent / "shared/exercism"))
HARD = ("cater-waiter", "chaitanas-colossal-coaster", "guidos-gorgeous-lasagna", "paasio")
EXERCISES = [path.parent for number, path in enumerate(sorted(FOLDER.glob("*/solution")))
             if number % 5 == 0 or path.parent.name in HARD or os.environ.get("SLM_EXERCISM_ALL")]


def plain_verdicts(exercise, code, folder):
    """Return whether each test passes under pytest, in running order, without skipped ones."""
    for source in (exercise / "tests", exercise / code):
        shutil.copytree(source, folder, dirs_exist_ok=True)
    subprocess.run([sys.executable, "-m", "pytest", "-q", "--tb=no", "--junit-xml=out.xml",
                    "-p", "no:cacheprovider"], cwd=folder, capture_output=True,
                   env=os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"})
    return [case.find("failure") is None and case.find("error") is None
            for case in ElementTree.parse(folder / "out.xml").iter("testcase")
            if case.find("skipped") is None]


@pytest.mark.slow
@pytest.mark.parametrize("exercise", EXERCISES, ids=lambda path: path.name)
def test_the_solution_earns_everything_and_the_starter_what_pytest_says(exercise, tmp_path):
    course = tmp_path / "course"
    made = slm("new", course, *(word for kind in ("solution", "tests", "starter")
                                for file in sorted((exercise / kind).glob("*.py"))
                                for word in (f"--{kind}", file)))
    assert (made.returncode, made.stderr) == (0, "")
    assert Graded(exercise / "solution", "--course", course).score == 100
    checks = Graded(exercise / "starter", "--course", course).criterion("official")["checks"]
    ours = [check["passed"] for check in checks]
    plain = plain_verdicts(exercise, "starter", tmp_path / "plain")
    # A file that pytest cannot import is one error there, and fails each of its tests here.
    assert ours == plain or plain == [False] and not any(ours)
