"""Exercises that were written for plain pytest, through `slm new` and `slm grade`.

SLM_EXERCISM names a folder of them, each with tests/, starter/ and solution/. Every fifth is
tried, with the hard ones. SLM_EXERCISM_ALL=1 tries them all.
"""
import os
from pathlib import Path

import pytest

from harness import ROOT, slm
from plain_pytest import assert_same_verdicts

FOLDER = Path(os.environ.get("SLM_EXERCISM", ROOT.parent / "shared/exercism"))
HARD = ("cater-waiter", "chaitanas-colossal-coaster", "guidos-gorgeous-lasagna", "paasio")
EXERCISES = [path.parent for number, path in enumerate(sorted(FOLDER.glob("*/solution")))
             if number % 5 == 0 or path.parent.name in HARD or os.environ.get("SLM_EXERCISM_ALL")]


@pytest.mark.slow
@pytest.mark.parametrize("exercise", EXERCISES, ids=lambda path: path.name)
def test_the_solution_earns_everything_and_the_starter_what_pytest_says(exercise, tmp_path):
    course = tmp_path / "course"
    made = slm("new", course, *(word for kind in ("solution", "tests", "starter")
                                for file in sorted((exercise / kind).glob("*.py"))
                                for word in (f"--{kind}", file)))
    assert (made.returncode, made.stderr) == (0, "")
    assert_same_verdicts(course, exercise / "tests", exercise / "solution", [exercise / "starter"],
                         tmp_path)
