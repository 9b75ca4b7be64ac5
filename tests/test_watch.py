"""`slm grade --watch`, driven through saves as editors make them."""
import json
import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

import psutil
import pytest

from harness import PATIENCE, ROOT, SOLUTION, Graded, edit, patched, points, slm, wait_until
from lab_harness import lab

pytestmark = pytest.mark.skipif(os.name != "posix", reason="sends Ctrl-C as a signal")
# Adds a dot to a file each time that the folder has been looked at, and any change dealt with.
COUNT_LOOKS = """
import watchfiles
def watch(*paths, watch=watchfiles.watch, **options):
    for changes in watch(*paths, **options | dict(rust_timeout=50)):
        yield changes
        with open({path!r}, "a") as looks:
            looks.write(".")
watchfiles.watch = watch
"""


class Watching:
    def __init__(self, work, prefix, *args):
        self.json, self.log = work / "report.json", work.parent / "screen.txt"
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                [*prefix, sys.executable, "-m", "grader", "grade", work, "--watch", "--json",
                 self.json, *args],
                stdout=log, stderr=log, preexec_fn=lambda: signal.signal(signal.SIGINT,
                                                                         signal.SIG_DFL))

    def screens(self):
        return self.log.read_text("utf-8").split("Score: ")[1:]

    def holds_open(self, name):
        for process in psutil.Process(self.process.pid).children(recursive=True):
            with suppress(psutil.Error):
                if any(file.path.endswith(name) for file in process.open_files()):
                    return True
        return False

    def until(self, is_awaited):
        """Wait for a report whose score is as awaited, and give its screen."""
        end = time.monotonic() + PATIENCE
        while not (self.json.exists() and is_awaited(json.loads(self.json.read_bytes())["score"])):
            assert self.process.poll() is None and time.monotonic() < end, self.log.read_text()
            time.sleep(0.02)
        self.json.unlink()
        return self.screens()[-1]


@contextmanager
def started(work, prefix=(), *args):
    watching = Watching(work, prefix, *args)
    try:
        assert "Nothing is left to fix" in watching.until(lambda score: score == points())
        yield watching
    finally:
        watching.process.kill()
        watching.process.wait()


@pytest.fixture
def watching(work):
    with started(work) as watching:
        yield watching


def test_each_kind_of_save_is_followed(work, watching):
    path, right = work / "word_node.py", (SOLUTION / "word_node.py").read_bytes()
    path.write_bytes((ROOT / "starter/word_node.py").read_bytes())
    screen = watching.until(lambda score: score < points("b"))
    assert screen.count("Next (part") == 1 and "WordNode.__init__ is not written yet" in screen

    (work / "word_node.py.tmp").write_bytes(right)
    (work / "word_node.py.tmp").replace(path)
    watching.until(lambda score: score == points())

    path.rename(work / "word_node.py~")
    path.write_bytes(right + b"def (\n")
    assert "SyntaxError" in watching.until(lambda score: score == 0)

    work.rename(work.with_name("old"))
    work.with_name("old").rename(work)
    path.write_bytes(right)
    watching.until(lambda score: score == points())


def test_swap_files_and_the_report_itself_start_no_grading(work, tmp_path):
    looks = tmp_path / "looks"
    with started(work, patched(COUNT_LOOKS.format(path=str(looks)))) as watching:
        wait_until(looks.exists)
        for name in (".tokenizer.py.swp", "tokenizer.py~", "#tokenizer.py#", ".#tokenizer.py",
                     "4913", watching.json.name):
            (work / name).write_text("junk")
        before = len(looks.read_text())
        wait_until(lambda: len(looks.read_text()) > before + 1)  # One may have been under way.
        assert len(watching.screens()) == 1


def test_checks_that_run_beside_are_followed_too(tmp_path):
    course = lab(tmp_path, "def f(): return 1", "import lab\ndef test_f(): assert lab.f() == 1",
                 beside=True)
    with started(course.work, (), "--course", course.course) as watching:
        course.hand_in("def f(): return 2")
        assert "assert 2 == 1" in watching.until(lambda score: score == 0)


def start_a_hang(work, watching):
    """Save code that sleeps for ever, and wait until a sandbox runs it."""
    edit(work / "tokenizer.py", "        word = \"\"\n        for",
         "        with open('asleep', 'w'):\n            __import__('time').sleep(1000)\n"
         "        word = \"\"\n        for")
    wait_until(lambda: watching.holds_open("asleep"))


def test_mended_loop_is_not_waited_for(work, watching):
    start_a_hang(work, watching)
    (work / "tokenizer.py").write_bytes((SOLUTION / "tokenizer.py").read_bytes())
    watching.until(lambda score: score == points())
    assert all("Nothing is left to fix" in screen for screen in watching.screens())


def test_a_save_gives_the_report_that_a_new_run_would(work, watching):
    """Each save leaves some part as it was, whose results are used again."""
    for file, old, new in [("test_tokenizer.py", "import", "assert False\nimport"),
                           ("small_language_model.py", "token.lower()", "token"),
                           ("word_node.py", "_token = token", "_token = token * 2")]:
        text = (work / file).read_text("utf-8")
        assert old in text
        (work / file).write_text(text.replace(old, new, 1), "utf-8")
        expected = Graded(work).report
        wait_until(lambda: watching.json.exists()
                   and json.loads(watching.json.read_bytes()) == expected)


@pytest.mark.parametrize("is_busy", [False, True])
def test_ctrl_c_ends_it_cleanly(work, watching, is_busy):
    if is_busy:
        start_a_hang(work, watching)
    children = psutil.Process(watching.process.pid).children(recursive=True)
    watching.process.send_signal(signal.SIGINT)
    assert watching.process.wait(PATIENCE) == 0
    assert "Traceback" not in watching.log.read_text("utf-8")
    assert children and not psutil.wait_procs(children, PATIENCE)[1]


def test_wrong_use_is_refused_at_once(work):
    assert slm("grade", work, "--watch", "--min-score", 1, timeout=PATIENCE).returncode == 2
    assert slm("grade", work / "nowhere", "--watch", timeout=PATIENCE).returncode == 2
