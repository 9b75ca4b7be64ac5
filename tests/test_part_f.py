"""Part f through the command line: grading it, and the training command."""
import os
import re
import shutil
import subprocess
import sys

import numpy as np
import pytest

from counting_harness import book, scores
from harness import ROOT, SOLUTION, Graded, copy_solution, criteria, edit, points

pytestmark = pytest.mark.slow
OTHER_STYLE = ROOT / "tests/neural_style"
FILES = [path.name for path in OTHER_STYLE.glob("*.py")]
POINTS = criteria("f")
STORY = ROOT / "test_files/story.txt"
SMALL = ["--embedding", 8, "--layers", "12,8", "--epochs", 2]


def grade(path):
    return Graded(path, "--part", "f")


def train(folder, *args, code=SOLUTION):
    run = subprocess.run(
        [sys.executable, "-B", ROOT / "starter/train.py", "--code", code, *map(str, args)],
        cwd=folder, capture_output=True, encoding="utf-8", env=os.environ | {"PYTHONUTF8": "1"})
    assert "Traceback" not in run.stderr and "Warning" not in run.stderr, run.stderr
    return run


def refusal(folder, *args, **options):
    run = train(folder, *args, **options)
    assert run.returncode != 0
    return run.stderr


def last_line(run):
    assert run.returncode == 0, run.stderr
    return run.stdout.splitlines()[-1]


@pytest.fixture
def folder(tmp_path):
    return copy_solution(tmp_path / "work", FILES)


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    """A saved model, and the text that its training run wrote."""
    place = tmp_path_factory.mktemp("trained")
    return place / "runs/model-1.npz", last_line(train(place, STORY, *SMALL))


@pytest.fixture
def before_classes(folder):
    """The work of a student who has done all but the last step."""
    start, network = "class ClassSoftmax:", folder / "neural_network.py"
    stubs = (ROOT / "starter" / network.name).read_text("utf-8").split(start)[1]
    network.write_text(network.read_text("utf-8").split(start)[0] + start + stubs, "utf-8")
    return folder


@pytest.mark.parametrize("path", [SOLUTION, OTHER_STYLE], ids=lambda path: path.name)
def test_right_code_in_any_style_earns_everything(path):
    assert grade(path).score == points("f")


def test_the_starter_passes_the_gates_and_earns_nothing():
    graded = grade(ROOT / "starter")
    assert scores(graded, "f") == dict.fromkeys(POINTS, 0)
    assert all(graded.criterion(gate, "f")["passed"] for gate in ("compile", "interface", "style"))


def test_the_plain_softmax_earns_all_but_the_last_step(before_classes):
    graded = grade(before_classes)
    assert scores(graded, "f") == POINTS | {"classes": 0}
    assert "ClassSoftmax.__init__ is not written yet" in graded.screen


def test_a_wrong_gradient_is_named_briefly_and_costs_only_the_gradient_checks(folder):
    edit(folder / "neural_network.py", "np.add.at(d_embeddings, contexts, d_rows)",
         "d_embeddings[contexts] += d_rows")
    graded = grade(folder)
    first = graded.failures("network", "f")[0]
    assert "gradients[0][1, 1]" in first["message"] and len(first["message"]) < 700
    assert "wrong for the embeddings" in first["message"] and "np.add.at" in first["hint"]
    lost = {name for name, score in scores(graded, "f").items() if score < POINTS[name]}
    assert lost == {"network", "classes"}


def test_a_bias_that_is_a_row_costs_one_check(folder):
    edit(folder / "dense_layer.py", "np.zeros(n_outputs,", "np.zeros((1, n_outputs),")
    edit(folder / "dense_layer.py", "sum(axis=0)", "sum(axis=0, keepdims=True)")
    graded = grade(folder)
    assert [check["name"] for name in POINTS for check in graded.failures(name, "f")] == [
        "b has the right shape"]


def test_training_saves_a_model_and_a_chart_and_loading_writes_the_same(trained, tmp_path):
    model, text = trained
    assert text.startswith("it was ") and len(text.split()) == 32
    assert (model.parent / "loss-1.png").read_bytes().startswith(b"\x89PNG")
    assert last_line(train(tmp_path, "--load", model)) == text
    assert list(tmp_path.iterdir()) == []


def test_a_book_as_windows_saves_it_trains_the_same_and_no_run_is_overwritten(trained, tmp_path):
    (tmp_path / "runs").mkdir()
    (tmp_path / "runs/model-1.npz").write_text("an earlier run")
    (tmp_path / "my book.txt").write_text(STORY.read_text("utf-8"), "utf-8-sig", newline="\r\n")
    assert last_line(train(tmp_path, "my book.txt", *SMALL)) == trained[1]
    assert (tmp_path / "runs/model-1.npz").read_text() == "an earlier run"
    assert (tmp_path / "runs/model-2.npz").is_file()


def test_the_command_runs_right_code_in_another_style(tmp_path):
    assert len(last_line(train(tmp_path, STORY, *SMALL, code=OTHER_STYLE)).split()) == 32


def test_the_command_names_what_is_not_written_yet(before_classes):
    assert "load_book is not written yet" in refusal(before_classes, STORY, code=ROOT / "starter")
    assert "--classes 1" in refusal(before_classes, STORY, code=before_classes)
    assert last_line(train(before_classes, STORY, *SMALL, "--classes", 1, code=before_classes))


def test_temperature_zero_ignores_the_seed_and_an_unknown_word_is_kept(trained, tmp_path):
    first, second = (train(tmp_path, "--load", trained[0], "--temperature", 0, "--seed", seed,
                           "--prompt", "The [zeppelin]") for seed in (1, 2))
    assert last_line(first) == last_line(second)
    assert last_line(first).startswith("the [ zeppelin ] ")
    assert "'zeppelin' is not in the vocabulary" in first.stdout


@pytest.mark.parametrize("content, message", [
    (b"", "too short"),
    (b"the owl " * 20, "too short"),
    (" ".join(map(str, range(200))).encode(), "no word occurs twice"),
    ("un été ".encode("latin-1") * 99, "book.txt is not UTF-8"),
    ("the owl ".encode("utf-16") * 99, "book.txt is not UTF-8"),
], ids=["empty", "short", "no repeats", "latin-1", "utf-16"])
def test_a_book_that_cannot_be_learned_is_refused(tmp_path, content, message):
    (tmp_path / "book.txt").write_bytes(content)
    assert message in refusal(tmp_path, "book.txt")
    assert not (tmp_path / "runs").exists()


def test_a_vocabulary_smaller_than_the_number_of_classes_trains(tmp_path):
    (tmp_path / "book.txt").write_text("the owl slept . " * 50)
    run = train(tmp_path, "book.txt", "--prompt", "the", "--words", 4, "--temperature", 0)
    assert last_line(run) == "the owl slept . the"


@pytest.mark.parametrize("args, message", [
    ([], "either books"),
    ([STORY, "--load", "model.npz"], "either books"),
    (["missing.txt"], "missing.txt: No such file"),
    (["--load", "missing.npz"], "missing.npz: No such file"),
    (["--load", STORY], "is not a saved model"),
    ([STORY, "--out", STORY], "story.txt"),
    ([STORY, "--temperature", -1], "--temperature: -1 is not from 0"),
    ([STORY, "--learning-rate", "nan"], "--learning-rate: nan is not from 0"),
    ([STORY, "--epochs", 0], "--epochs: 0 is not from 1"),
    ([STORY, "--layers", "64,wide"], "--layers"),
    ([STORY, *SMALL, "--learning-rate", 10, "--weight-decay", 10], "lower --learning-rate"),
])
def test_wrong_use_gets_a_message_and_saves_nothing(tmp_path, args, message):
    assert message in refusal(tmp_path, *args)
    assert list(tmp_path.glob("runs/*")) == []


def test_a_damaged_or_newer_model_is_refused(trained, tmp_path):
    cut = shutil.copy(trained[0], tmp_path / "cut.npz")
    os.truncate(cut, 2000)
    assert "cut.npz is damaged" in refusal(tmp_path, "--load", cut)
    np.savez(tmp_path / "new.npz", format=2)
    assert "has format 2" in refusal(tmp_path, "--load", "new.npz")


def test_the_defaults_learn_a_whole_book(tmp_path):
    output = train(tmp_path, book("sherlock")).stdout
    network, counted = map(float, re.findall(r"perplexity ([\d.]+)", output))
    assert network <= 77 < counted


def test_the_counting_model_is_unsure_only_where_a_word_has_two_followers(tmp_path):
    (tmp_path / "book.txt").write_text("a b a c " * 500)
    output = train(tmp_path, "book.txt", *SMALL).stdout
    assert "word pairs: held-out perplexity 1.4" in output  # The root of 2.
