"""Right code in any style earns everything. Each style replaces some of the reference's files."""
import shutil

import pytest

from harness import ROOT, Graded, append, points

STYLES = sorted(path for path in (ROOT / "tests/right_styles").iterdir() if path.is_dir())


@pytest.mark.parametrize("style", STYLES, ids=lambda path: path.name)
def test_style_earns_everything(style, work):
    shutil.copytree(style, work, dirs_exist_ok=True)
    graded = Graded(work, "--reveal")
    assert graded.score == points(), graded.screen


@pytest.mark.slow
def test_slow_code_with_a_large_number_in_it_earns_everything(work):
    """A large number brings longer books, which would take this code past its time."""
    shutil.copytree(ROOT / "tests/right_styles/quadratic", work, dirs_exist_ok=True)
    append(work / "tokenizer.py", "SEED = 20_240_101")
    assert Graded(work).score == points()
