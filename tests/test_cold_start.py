"""Each command works in a new process, where no library has been loaded for it."""
import os
import re
import shutil

import pytest

from grader.files import write_tree
from harness import slm

SERVERS = {"explore", "review"}  # Their own tests start them anew every time.
COMMANDS = {
    "books the_star": "the_star.txt",
    "class class --out out --course lab": "Graded now: 1.",
    "format untidy": "sums.py",
    "grade lab/solution --course lab": "Score: 100/100",
    "gradescope bundle.zip --course lab": "points to 100.",
    "kit kit.zip --course lab": "kit.zip",
    "new other": "other",
    "pack lab/solution --course lab": "submission.zip",
    "verify --course lab": "The course is sound.",
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """The example course, and something for each command to work on."""
    folder = tmp_path_factory.mktemp("commands")
    assert slm("new", folder / "lab").returncode == 0
    shutil.copytree(folder / "lab/solution", folder / "class/student-a")
    write_tree(folder, {"untidy/sums.py": b"A=1", "books/the_star.txt": b"Twinkle"})
    return folder


def test_no_command_is_left_out():
    listed = slm("--help", cold=True).stdout.partition("Commands:")[2]
    assert {*re.findall(r"(?m)^  (\w+)", listed)} == SERVERS | {
        line.split()[0] for line in COMMANDS}


@pytest.mark.parametrize("line", COMMANDS)
def test_the_command_does_its_job(folder, line):
    run = slm(*line.split(), cold=True, cwd=folder, env=os.environ | {
        "SLM_BOOKS": str(folder / "books"), "SLM_BOOKS_URL": "nowhere"})
    assert run.returncode == 0 and COMMANDS[line] in run.stdout, run.stdout + run.stderr
