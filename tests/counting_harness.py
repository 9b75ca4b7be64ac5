"""What the tests of parts c, d and e share."""
import os
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

from harness import ROOT, SOLUTION

STYLES = sorted((ROOT / "tests/counting_styles").iterdir())


def reference(file):
    """Return the names that one file of the reference defines."""
    return runpy.run_path(str(SOLUTION / file))


def book(name):
    path = Path(os.environ.get("SLM_BOOKS", ""), f"{name}.txt").resolve()
    if not path.is_file():
        pytest.skip(f"SLM_BOOKS has no {name}.txt")
    return path


def python(file, *args):
    """Run a program of the reference in a real process."""
    return subprocess.run([sys.executable, file, *map(str, args)], cwd=SOLUTION,
                          capture_output=True, encoding="utf-8")


def scores(graded, part_id):
    return {criterion["id"]: criterion["score"] for criterion in graded.part(part_id)["criteria"]
            if criterion["id"] not in ("compile", "interface", "style")}
