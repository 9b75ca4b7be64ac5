"""A student loses points only for what their own code did."""
import csv
import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

import psutil
import pytest

from harness import (Graded, append, copy_course, copy_solution, customized, edit, full_marks,
                     in_workers, patched, points, slm)

TOTAL = f"{points('a'):g}"
pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs signals and mounts")

# Right code that stays in one call for a while, so that a test can catch it there.
DAWDLE = """
def dawdle():
    import time
    open("here", "w").close()
    while time.process_time() < 0.7:
        pass
    __import__("os").remove("here")
"""
# Run in the workers, so that room comes back between its tries, however busy we are.
MAKE_ROOM = """
from grader.errors import GraderError, MachineError

def make_room(error, message, complaints=[]):
    GraderError.__init__(error, message)
    if "is full" in message:
        complaints.append(message)
        if len(complaints) >= 3:
            __import__("pathlib").Path({filler!r}).unlink(missing_ok=True)


MachineError.__init__ = make_room
"""


@pytest.fixture
def course(tmp_path):
    """The course with limits that a short pause would pass, if the wall clock counted."""
    root = copy_course(tmp_path / "course")
    for old, new in (("call_seconds = 2", "call_seconds = 1"), ("test_seconds = 6",
                     "test_seconds = 1"), ("part_seconds = 50", "part_seconds = 6")):
        edit(root / "assignment/course.toml", old, new)
    return root


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    (tmp_path / "scratch").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "scratch"))
    return tmp_path / "scratch"


@pytest.fixture
def small_disk(scratch):
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=8m", "none", scratch],
                      capture_output=True).returncode:
        pytest.skip("needs the right to mount")
    yield scratch
    subprocess.run(["umount", "--lazy", scratch], check=True)


def fill(disk, leave=0):
    with suppress(OSError), open(disk / "filler", "wb", buffering=0) as filler:
        filler.write(bytes(psutil.disk_usage(str(disk)).free - leave))


def slow_class(folder, size):
    for number in range(size):
        work = copy_solution(folder / f"student-{number}")
        append(work / "word_node.py", f"{DAWDLE}# {number}")
        edit(work / "word_node.py", "        return set(self._counts)",
             "        dawdle()\n        return set(self._counts)")
    return folder


@contextmanager
def running_class(course, path, *args, prefix=()):
    command = [*prefix, sys.executable, "-m", "grader", "class", path, "--part", "a", "--out",
               path.with_name("out"), *args]
    with psutil.Popen(command, cwd=course, stdout=subprocess.DEVNULL) as process:
        try:
            yield process
        except BaseException:
            process.kill()
            raise


def dawdler(process, scratch, pick=lambda sandbox: sandbox):
    """Wait until some sandbox is in the student's code, and return it or a relative of it."""
    while True:
        assert process.poll() is None
        for child in reversed(process.children(recursive=True)):  # A worker goes there too.
            with suppress(psutil.Error, OSError):
                if child.cwd().startswith(str(scratch)) and "here" in os.listdir(child.cwd()):
                    return pick(child)
        time.sleep(0.01)


def signal_all(processes, number):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.send_signal(number)


def totals(path):
    with open(path.with_name("out") / "gradebook.csv", encoding="utf-8-sig") as stream:
        return [row["total"] for row in csv.DictReader(stream)]


def in_session_of(process):
    """Return those that Ctrl-Z stops. The sandboxes run on, in a session of their own."""
    found = [process]
    for child in process.children(recursive=True):
        with suppress(ProcessLookupError):
            if os.getsid(child.pid) == os.getsid(process.pid):
                found.append(child)
    return found


@pytest.mark.slow
@pytest.mark.parametrize("paused", [
    in_session_of, lambda process: [process, *process.children(recursive=True)],
    lambda process: process.children(recursive=True)[::-1][:2]],
    ids=["Ctrl-Z", "every process", "some sandboxes"])
def test_a_pause_costs_nothing(course, scratch, tmp_path, paused):
    path = slow_class(tmp_path / "class", 1)
    with running_class(course, path, "--jobs", "1") as process:
        dawdler(process, scratch)
        family = paused(process)
        signal_all(family, signal.SIGSTOP)
        time.sleep(7)
        signal_all(family, signal.SIGCONT)
    assert totals(path) == [TOTAL]


@pytest.mark.slow
def test_a_crowded_core_costs_nothing(course, tmp_path):
    path = slow_class(tmp_path / "class", 4)
    run = slm("class", path, "--part", "a", "--out", tmp_path / "out", "--jobs", 4, cwd=course,
              prefix=["taskset", "--cpu-list", str(min(os.sched_getaffinity(0)))])
    assert run.returncode == 0 and totals(path) == [TOTAL] * 4


@pytest.mark.slow
def test_a_class_outlasts_kills_and_a_full_disk(course, small_disk, tmp_path):
    path = slow_class(tmp_path / "class", 3)
    make_room = patched(in_workers(MAKE_ROOM.format(filler=str(small_disk / "filler"))))
    with running_class(course, path, "--jobs", "1", prefix=make_room) as process:
        for number in (signal.SIGKILL, signal.SIGTERM):
            signal_all([dawdler(process, small_disk)], number)
            time.sleep(0.1)
        signal_all([dawdler(process, small_disk, psutil.Process.parent)], signal.SIGKILL)
        while not any(path.with_name("out").glob("reports/*.json")):
            assert process.poll() is None
            time.sleep(0.05)
        dawdler(process, small_disk)
        fill(small_disk)
    assert process.returncode == 0 and totals(path) == [TOTAL] * 3


@pytest.mark.parametrize("free", [4_096, 60_000, 260_000, 300_000, 500_000])
@pytest.mark.slow
def test_a_nearly_full_disk_gives_the_right_score_or_none(work, small_disk, free):
    fill(small_disk, leave=free)
    run = slm("grade", work)
    assert run.stdout.startswith(f"Score: {full_marks()}") or (
        run.returncode == 3 and "full" in run.stderr)
    assert "Traceback" not in run.stderr


def test_a_disk_with_less_than_the_stated_room_is_not_the_students_fault(work, small_disk):
    append(work / "test_tokenizer.py", """
def test_large_file():
    with __import__("tempfile").TemporaryFile() as file:
        file.write(bytes(10_000_000))
    assert Tokenizer.get_tokens_from_line("") == []
""")
    run = slm("grade", work)
    assert run.returncode == 3 and "is full" in run.stderr


def test_code_cannot_blame_the_disk(work):
    edit(work / "word_node.py", "return set(self._counts)", "raise OSError(28, 'No space left')")
    assert "No space left" in Graded(work).failures()[0]["message"]


@pytest.mark.parametrize("server, breakage", [
    ("own_tests", "import coverage.results\ndel coverage.results.analysis_from_file_reporter"),
    ("own_tests", "import _pytest.fixtures\ndel _pytest.fixtures.FixtureDef.finish"),
    ("inspector", "import flake8.checker\ndel flake8.checker.FileChecker.run_ast_checks")])
def test_a_library_that_has_changed_gives_no_score(work, tmp_path, server, breakage):
    broken = customized(tmp_path, f"""import os, sys
os.register_at_fork(after_in_child=lambda: {server!r} in str([*sys.modules]) and exec({breakage!r}))
""")
    append(work / "test_tokenizer.py", """
def test_with_a_fixture(tmp_path):
    assert Tokenizer.get_tokens_from_line("") == []
""")
    run = slm("grade", work, env=broken)
    assert (run.returncode, run.stdout) == (3, "")


def test_tests_that_break_the_runner_are_told_so(work):
    append(work / "test_word_node.py", """
def test_cleans_up_too_much():
    assert WordNode("a").get_token() == "a"
    __import__("os").remove("tokenizer.py")
""")
    assert "Undo what they" in Graded(work).failures("coverage")[0]["message"]


@pytest.mark.parametrize("file, old, new", [
    ("public_tokenizer.py", '== spell(["a"])', '== {}["typo"]'),
    ("observers.py", "    draw = node.get_random_next_node", '    draw = {}["typo"]')])
def test_an_error_in_a_checks_own_code_gives_no_score(work, course, file, old, new):
    edit(course / "grader/official/a" / file, old, new)
    run = slm("grade", work, cwd=course)
    assert run.returncode == 3 and "is at fault" in run.stderr and "typo" in run.stderr


@pytest.mark.parametrize("count, score", [(5_100, points("a", "self_tests")), (20_001, 0)])
def test_the_number_of_tests_has_a_stated_limit(work, count, score):
    append(work / "test_tokenizer.py", f"""
@__import__("pytest").mark.parametrize("n", range({count}))
def test_number(n):
    assert Tokenizer.get_tokens_from_line(str(n)) == [str(n)]
""")
    graded = Graded(work, "--part", "a")
    assert graded.criterion("self_tests")["score"] == score
    assert ("at most 20,000 tests" in graded.screen) == (score == 0)
