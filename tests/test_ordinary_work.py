"""Right code does in the sandbox what it does under plain pytest, on every kind of kernel."""
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from harness import Graded, append, edit, points, slm
from test_confinement import SYSTEMS, open_python, stage, system  # noqa: F401

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="confinement needs Linux")

SAMPLE = Path(__file__).with_name("samples") / "ordinary_work.py"
NAMELESS = """
    for _ in range(8):
        stream = __import__("tempfile").TemporaryFile()
        stream.write(bytes(15_000_000))
        kept.append(stream)
"""
UNLINKED = """
    for _ in range(8):
        kept.append(open("big", "wb"))
        os.remove("big")
        kept[-1].write(bytes(15_000_000))
"""
ONLY_MAPPED = """
    ctypes = __import__("ctypes")
    for _ in range(8):
        with __import__("tempfile").TemporaryFile() as stream:
            stream.write(bytes(15_000_000))
            ctypes.CDLL(None).mmap(None, 1, 1, 1, stream.fileno(), ctypes.c_long(0))
"""
IN_A_LOCKED_FOLDER = """
    os.mkdir("locked", 0o300)
    for number in range(8):
        with open(f"locked/{number}", "wb") as stream:
            stream.write(bytes(15_000_000))
"""


def own_tests(stage, prefix):  # noqa: F811
    """Grade part a as the prefix's user, and return the results of the student's own tests."""
    (stage / "out").mkdir()
    (stage / "out").chmod(0o777)
    run = slm("grade", stage / "work", "--part", "a", "--json", stage / "out/report.json",
              prefix=prefix, cwd=stage / "course")
    assert run.returncode == 0 and "unconfined" not in run.stdout, run.stderr
    [part] = json.loads((stage / "out/report.json").read_text("utf-8"))["parts"]
    return next(each["checks"] for each in part["criteria"] if each["id"] == "self_tests")


def test_the_sample_passes_under_plain_pytest(tmp_path):
    shutil.copy(SAMPLE, tmp_path / "test_sample.py")
    # With its capabilities, root could read a locked file.
    prefix = ["setpriv", "--bounding-set=-all"] if os.geteuid() == 0 else []
    run = subprocess.run([*prefix, sys.executable, "-m", "pytest", "-q", "--basetemp=temp"],
                         cwd=tmp_path, capture_output=True, text=True, umask=0o022)
    assert run.returncode == 0, run.stdout


@pytest.mark.parametrize("system", SYSTEMS, indirect=True)
def test_the_sample_passes_as_a_students_own_tests(stage, system):  # noqa: F811
    tests = stage / "work/test_word_node.py"
    shutil.copy(SAMPLE, tests)
    append(tests, "@pytest.fixture(autouse=True)\ndef use_the_code():\n"
                  "    __import__('word_node').WordNode('word')")
    checks = own_tests(stage, system)
    assert [check for check in checks if not check["passed"]] == []
    assert any("test_touch" in check["name"] for check in checks)


@pytest.mark.parametrize("system, hoard", [
    ("this user", NAMELESS), ("this user", UNLINKED), ("root without Landlock", NAMELESS),
    ("an ordinary user", NAMELESS), ("an ordinary user", ONLY_MAPPED),
    ("an ordinary user", IN_A_LOCKED_FOLDER),
], indirect=["system"], ids=["nameless", "unlinked", "no Landlock", "ordinary", "mapped", "locked"])
def test_hidden_files_count_toward_the_disk_limit(stage, system, hoard):  # noqa: F811
    # On a virtual machine, new memory can be so slow that time would run out first.
    edit(stage / "course/assignment/course.toml", "test_seconds = 6 ", "test_seconds = 30 ")
    edit(stage / "course/assignment/course.toml", "part_seconds = 50 ", "part_seconds = 200 ")
    append(stage / "work/test_word_node.py", f"""
def test_hoard():
    os, kept = __import__("os"), [WordNode("word")]{hoard}    __import__("time").sleep(20)
    assert os and kept
""")
    [failure] = [check for check in own_tests(stage, system) if not check["passed"]]
    assert "test_hoard" in failure["name"] and "disk" in failure["message"]


def test_what_one_check_locks_does_not_reach_the_next(work):
    edit(work / "word_node.py", "        return set(self._counts)\n", """\
        os = __import__("os")
        if not os.path.exists("locked"):
            os.makedirs("locked/inner")
            os.chmod("locked", 0)
        return set(self._counts)
""")
    assert Graded(work, "--part", "a").score == points("a")


def test_what_numpy_reserves_is_not_the_students_memory(stage):  # noqa: F811
    pytest.importorskip("numpy")
    edit(stage / "course/assignment/a/rubric.toml", "\nchecks = [\n    \"public_tokenizer",
         "\nlibraries = ['numpy']\nchecks = [\n    \"public_tokenizer")
    append(stage / "work/test_word_node.py", """
def test_memory():
    import numpy as np
    hoard = np.empty(180_000_000, np.uint8)
    assert (np.ones((300, 300)) @ np.ones((300, 300))).all()
    assert WordNode("word") and hoard.size
""")
    assert Graded(stage / "work", "--part", "a", cwd=stage / "course").score == points("a")
