"""Parts g and h through the command line: grading them, and the training command."""
import os
import re
import subprocess
import sys

import numpy as np
import pytest

from counting_harness import book, scores
from harness import ROOT, SOLUTION, Graded, copy_solution, criteria, edit, points

pytestmark = pytest.mark.slow
OTHER_STYLE = ROOT / "tests/transformer_style"
FILES = [path.name for path in OTHER_STYLE.glob("*.py")]
STORY = ROOT / "test_files/story.txt"
SMALL = ["--merges", 20, "--width", 8, "--context", 8, "--steps", 10, "--tokens", 12]


def train(folder, *args, code=SOLUTION):
    run = subprocess.run(
        [sys.executable, "-B", ROOT / "starter/train_transformer.py", "--code", code,
         *map(str, args)],
        cwd=folder, capture_output=True, encoding="utf-8", env=os.environ | {"PYTHONUTF8": "1"})
    assert "Traceback" not in run.stderr and "Warning" not in run.stderr, run.stderr
    return run


def output(folder, *args, **options):
    run = train(folder, *args, **options)
    assert run.returncode == 0, run.stderr
    return run.stdout


def refusal(folder, *args, **options):
    run = train(folder, *args, **options)
    assert run.returncode != 0 and list(folder.glob("runs/*")) == []
    return run.stderr


def bits(printed):
    """Return the bits per byte of the transformer, and of the counting model."""
    return tuple(map(float, re.findall(r"(?m)^  (\d+\.\d{3})  ", printed)))


@pytest.fixture
def folder(tmp_path):
    return copy_solution(tmp_path / "work", FILES)


@pytest.mark.parametrize("part", "gh")
@pytest.mark.parametrize("path", [SOLUTION, OTHER_STYLE], ids=lambda path: path.name)
def test_right_code_in_any_style_earns_everything(path, part):
    assert Graded(path, "--part", part).score == points(part)


@pytest.mark.parametrize("part, file, old, new, lost, told", [
    ("g", "byte_pairs.py", r'" ?\w+', r'"\w+', {"pieces"}, "space before it"),
    ("h", "autograd.py", "shares.sum(axis=-1", "shares.sum(axis=0", {"operations", "learning"},
     "Work along the last axis"),
    ("h", "autograd.py", "(grad - scaled * along) / size", "grad / size",
     {"operations", "learning"}, "The gradient of normalize is wrong"),
    ("h", "transformer.py", "distances < 0", "distances < -1", {"attention", "learning"},
     "hides later tokens"),
    ("g", "smoothed_model.py", "self._tables = [count_followers(ids, n - 1)]  # In",
     "SmoothedModel._tables = [count_followers(ids, n - 1)]\n        # In", {"smoothing"},
     "shared by every model"),
    ("h", "autograd.py", "np.zeros_like(table.data)", "np.zeros(table.data.shape)", {"operations"},
     "the rule of lookup gives float64"),
    ("h", "transformer.py", "data[0, -1]", "data[0, 0]", {"sampling"}, "generated_sums(11, 2, ["),
    ("g", "byte_pairs.py", "    counted = _count_pieces(text)\n",
     "    return learn_merges(text, n_merges)\n    counted = {}\n", {"speed"},
     "rounds took longer"),
], ids=["split", "softmax's axis", "a gradient", "the mask", "shared tables", "float64",
        "the first place", "plain training"])
def test_a_slip_is_named_and_costs_only_its_step(folder, part, file, old, new, lost, told):
    edit(folder / file, old, new)
    graded = Graded(folder, "--part", part)
    assert {name for name, score in scores(graded, part).items()
            if score < criteria(part)[name]} == lost
    assert told in graded.screen


@pytest.mark.parametrize("part", "gh")
def test_a_handout_needs_none_of_parts_a_to_f(part):
    handout = (ROOT / "assignment" / part / "handout.md").read_text("utf-8")
    assert re.findall(r"(?i)\bparts?\s[a-f]\b", handout) == []


def test_training_saves_a_model_and_a_chart_and_loading_writes_the_same(tmp_path):
    (tmp_path / "runs").mkdir()
    (tmp_path / "runs/transformer-1.npz").write_text("an earlier run")
    printed = output(tmp_path, STORY, *SMALL)
    transformer, counted = bits(printed)
    assert 8 > transformer > counted > 1
    assert (tmp_path / "runs/transformer-1.npz").read_text() == "an earlier run"
    assert (tmp_path / "runs/transformer-2.png").read_bytes().startswith(b"\x89PNG")
    again = output(tmp_path, "--load", "runs/transformer-2.npz", "--tokens", 12)
    assert again.startswith("It was") and printed.endswith(again)


@pytest.mark.parametrize("context", [1, 2, 5, 64])
def test_each_held_out_token_is_measured_once_and_from_those_before_it(context, monkeypatch):
    for path in (ROOT / "starter", SOLUTION):
        monkeypatch.syspath_prepend(path)
    from autograd import Tensor
    from transformer_training import chances

    class Counts:
        """Gives a chance of 1/2 to the id after the one that it reads."""

        context_size = context

        def forward(self, ids):
            assert ids.shape[1] <= context
            return Tensor(np.log(np.where(np.arange(20) == ids[..., None] + 1, 19, 1)))

    assert chances(Counts(), 0, [1, 2, 3, 9, 10, 11, 5, 6]) == pytest.approx(
        [1 / 2] * 3 + [1 / 38, 1 / 2, 1 / 2, 1 / 38, 1 / 2])


def test_the_command_names_what_is_not_written_yet(tmp_path):
    assert "learn_merges is not written yet" in refusal(tmp_path, STORY, code=ROOT / "starter")


@pytest.mark.parametrize("args, message", [
    ([], "either books"),
    (["missing.txt"], "missing.txt: No such file"),
    ([ROOT / "test_files/rhyme.txt"], "too short"),
    (["latin.txt"], "latin.txt is not UTF-8"),
    (["--load", STORY], "is not a saved transformer"),
    ([STORY, "--heads", 5], "multiple of --heads"),
    ([STORY, "--prompt", ""], "must not be empty"),
    ([STORY, "--temperature", 0], "--temperature: 0 is not from"),
    ([STORY, "--code", "."], "there is no byte_pairs.py"),
])
def test_wrong_use_gets_a_message_and_saves_nothing(tmp_path, args, message):
    (tmp_path / "latin.txt").write_bytes("un été ".encode("latin-1") * 999)
    assert message in refusal(tmp_path, *args)


def test_the_command_runs_right_code_in_another_style(tmp_path):
    ours, other = (bits(output(tmp_path, STORY, *SMALL, code=code))
                   for code in (SOLUTION, OTHER_STYLE))
    assert other[1] == ours[1] and other[0] == pytest.approx(ours[0], abs=0.2)


def test_a_short_run_learns_a_book(tmp_path):
    transformer, counted = bits(output(tmp_path, book("alice"), "--steps", 150, "--width", 48))
    assert counted < 2.1 and transformer < 2.3
