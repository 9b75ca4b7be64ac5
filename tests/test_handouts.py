"""What a handout shows is what the reference does."""
import os
import re
import shutil
import subprocess
import sys

import pytest

from harness import ROOT, copy_course, edit

from grader.course import load_course
from grader.authoring.verify.handout import handout_faults

HANDOUTS = sorted(ROOT.glob("assignment/*/handout.md"))


def blocks(handout, language):
    return re.findall(rf"^```{language}\n(.*?)^```$", handout.read_text("utf-8"), re.M | re.S)


def run_beside_the_reference(folder, *arguments, inside="."):
    shutil.copytree(ROOT / "test_files", folder / "test_files")
    environment = {**os.environ, "PYTHONPATH": str(ROOT / "solution"), "PYTHONUTF8": "1"}
    result = subprocess.run([sys.executable, "-B", "-m", *arguments], cwd=folder / inside,
                            env=environment, capture_output=True, encoding="utf-8")
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.mark.parametrize("handout", HANDOUTS, ids=lambda path: path.parent.name)
def test_examples_give_what_they_show(handout, tmp_path):
    # To doctest, a closing fence would be part of the output.
    text = re.sub(r"^ *```.*", "", handout.read_text("utf-8"), flags=re.M)
    inside = "."
    if handout.parent.name == "c":  # As in the notebook, which has the functions and no module.
        assert "import counting_model" not in text and "from counting_model" not in text
        text, inside = f">>> from counting_model import *\n\n{text}", "starter"
        (tmp_path / inside).mkdir()
    (tmp_path / inside / "handout.txt").write_text(text, "utf-8")
    output = run_beside_the_reference(tmp_path, "doctest", "-v", "handout.txt", inside=inside)
    assert "Trying:" in output, "the handout has no example"


@pytest.mark.parametrize("handout", HANDOUTS, ids=lambda path: path.parent.name)
def test_commands_need_no_posix_shell(handout):
    assert re.findall(r"[$|'\\;&*]", "".join(blocks(handout, "sh"))) == []


@pytest.mark.parametrize("part", ["a", "b"])
def test_sample_tests_pass(part, tmp_path):
    samples = blocks(ROOT / "assignment" / part / "handout.md", "python")
    (tmp_path / "test_samples.py").write_text("\n".join(samples), "utf-8")
    assert "passed" in run_beside_the_reference(tmp_path, "pytest", "-q")


@pytest.mark.parametrize("handout", HANDOUTS, ids=lambda path: path.parent.name)
def test_links_and_pictures_exist(handout):
    targets = re.findall(r"\]\(([\w./]+\.(?:md|svg|png))", handout.read_text("utf-8"))
    assert [target for target in targets if not (handout.parent / target).is_file()] == []


@pytest.mark.parametrize("file, key, parts", [
    ("course.toml", "max_line_length", "acdefgh"), ("course.toml", "free", "abcdefgh"),
    ("course.toml", "penalty", "abcdefgh"), ("course.toml", "call_seconds", "abcdefgh"),
    ("course.toml", "part_seconds", "abcdefgh"), ("course.toml", "memory_mb", "abcdefgh"),
    ("course.toml", "test_seconds", "a"), ("a/rubric.toml", "percent", "a")])
def test_a_changed_number_is_noticed_in_each_handout_that_states_it(tmp_path, file, key, parts):
    path = copy_course(tmp_path) / "assignment" / file
    path.write_text(re.sub(rf"(?m)^{key} = \d+", f"{key} = 77", path.read_text("utf-8")), "utf-8")
    course = load_course(tmp_path)
    assert "".join(part for part in course.rubrics if list(handout_faults(course, part))) == parts


@pytest.mark.parametrize("part, old, new, told", [
    ("a", "WordNode.get_token(", "WordNode.get_text(", "never names `get_text`"),
    ("c", 'style = "deduction"', 'style = "gate"', "a deduction in the handout"),
    ("d", 'style = "deduction"', 'style = "deduction"\nstyle_percent = 5', "style_percent is 5"),
    ("f", 'libraries = ["numpy"]', 'libraries = ["yaml"]', "allows `numpy`")])
def test_a_changed_rubric_is_noticed(tmp_path, part, old, new, told):
    edit(copy_course(tmp_path) / "assignment" / part / "rubric.toml", old, new)
    assert told in "\n".join(handout_faults(load_course(tmp_path), part))
