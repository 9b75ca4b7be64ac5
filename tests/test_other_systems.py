"""A student's and an instructor's day on Windows or macOS, from set-up on.

On those systems it runs as it is. On Linux it runs under Wine, with the python.exe that
SLM_WINDOWS_PYTHON names, and each score is compared with Linux's own.
"""
import csv
import json
import os
import re
import shutil
import subprocess
import sys
import threading
import zipfile
from contextlib import contextmanager

import pytest

from explorer_harness import Running
from harness import (FILES, ROOT, SOLUTION, Graded, append, copy_project, copy_solution, edit,
                     points, slm, zipped)

WINDOWS_PYTHON = os.environ.get("SLM_WINDOWS_PYTHON")
IS_WINDOWS = bool(WINDOWS_PYTHON) or os.name == "nt"
pytestmark = [pytest.mark.xdist_group("other_systems"), pytest.mark.slow,
              pytest.mark.skipif(sys.platform == "linux" and not WINDOWS_PYTHON,
                                 reason="needs Windows, macOS or SLM_WINDOWS_PYTHON")]
PATIENCE = 600  # Seconds, after which a command counts as stuck.
# Runs a command until its own input closes, and then ends all that the command has started.
UNTIL_CLOSED = """
import contextlib, os, subprocess, sys, threading, psutil

def end_at_close():
    os.read(0, 1)
    for process in psutil.Process().children(recursive=True):
        with contextlib.suppress(psutil.Error):
            process.kill()

command = subprocess.Popen([sys.executable, "bootstrap.py", *sys.argv[1:]],
                           stdin=subprocess.DEVNULL)
ending = threading.Thread(target=end_at_close)
ending.start()
print("The command has ended:", command.wait(), flush=True)
"""
# Two gaps in Wine 8. It gives the caller's own CPU time for any process, though not for a thread.
CPU_TIMES = """
import collections, psutil
Times = collections.namedtuple("Times", "user system children_user children_system")
psutil.Process.cpu_times = lambda self: Times(
    sum(each.user_time + each.system_time for each in self.threads()), 0, 0, 0)
"""
# And it lacks the library that Rust's programs, such as ruff and watchfiles, ask for random bytes.
RANDOM_BYTES = "LIBRARY bcryptprimitives.dll\nEXPORTS\nProcessPrng = advapi32.SystemFunction036\n"
# No dialog may open. NumPy needs Microsoft's own C library, which lies beside python.exe.
LIBRARIES = "winedbg.exe,winemenubuilder.exe,mscoree,mshtml=;ucrtbase=n,b"
ORDINARY_TESTS = '''
import os
import subprocess
import sys
from pathlib import Path

from notes import first_line, save


def test_a_file_with_no_encoding_named(tmp_path):
    (tmp_path / "a.txt").write_text("жук\\ncafé\\n")
    assert first_line(tmp_path / "a.txt") == "жук"


def test_another_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save("жук")
    assert Path("notes.txt").read_text() == "жук\\n"


def test_the_null_device():
    with open(os.devnull, "w") as nowhere:
        print(first_line(os.devnull), file=nowhere)


def test_the_program():
    run = subprocess.run([sys.executable, "notes.py"], input="é\\n", text=True, capture_output=True)
    assert run.stdout == "É\\n"
'''
NOTES = '''
def first_line(path):
    with open(path) as file:
        return file.readline().strip()


def save(text):
    with open("notes.txt", "w") as file:
        print(text, file=file)


if __name__ == "__main__":
    print(input().upper())
'''


class Computer:
    """Runs commands in one folder that has a bootstrap.py."""

    def __init__(self, folder, variables):
        self.folder = folder
        self._wine = ["wine"] if WINDOWS_PYTHON else []
        self._options = {"cwd": folder, "env": variables, "encoding": "utf-8", "errors": "replace"}
        self.programs = folder / (".venv/Scripts" if IS_WINDOWS else ".venv/bin")
        self.start(WINDOWS_PYTHON or sys.executable, "bootstrap.py")
        if WINDOWS_PYTHON:
            (folder / ".venv/Lib/site-packages/wine_gap.py").write_text(CPU_TIMES)
            (folder / ".venv/Lib/site-packages/wine_gap.pth").write_text("import wine_gap\n")

    def start(self, *command, status=0):
        run = subprocess.run([*self._wine, *map(str, command)], stdin=subprocess.DEVNULL,
                             capture_output=True, timeout=PATIENCE, **self._options)
        assert run.returncode == status, run.stdout + run.stderr
        assert "Traceback" not in run.stderr and "Error" not in run.stderr, run.stderr
        return run

    def program(self, name):
        return self.programs / (f"{name}.exe" if IS_WINDOWS else name)

    def slm(self, *args, status=0):
        return self.start(self.program("slm"), *args, status=status)

    def grade(self, *args):
        self.slm("grade", *args, "--json", "report.json")
        return json.loads((self.folder / "report.json").read_bytes())

    @contextmanager
    def running(self, *args):
        """Yield a function that waits for a line of the command's output."""
        with subprocess.Popen([*self._wine, self.program("python"), "-c", UNTIL_CLOSED, *args],
                              stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                              stderr=subprocess.STDOUT, **self._options) as process:
            def wait_for(pattern):
                seen = ""
                for line in process.stdout:
                    seen += line
                    if found := re.search(pattern, line):
                        return found
                    if line.startswith("The command has ended"):
                        break
                pytest.fail(f"It never printed {pattern}:\n{seen}")

            timer = threading.Timer(PATIENCE, process.stdin.close)
            timer.start()
            try:
                yield wait_for
            finally:
                timer.cancel()


@pytest.fixture(scope="module")
def variables(tmp_path_factory):
    """Return the environment of the commands. With Wine, it names a new Windows."""
    if not WINDOWS_PYTHON:
        yield dict(os.environ)
        return
    prefix = tmp_path_factory.mktemp("windows")
    variables = os.environ | {"WINEPREFIX": str(prefix), "WINEDEBUG": "-all", "LC_ALL": "C.UTF-8",
                              "PIP_COMPILE": "no", "PYTHONDONTWRITEBYTECODE": "",  # For speed.
                              "WINEDLLOVERRIDES": LIBRARIES}
    # Wine's services outlive the command that starts them, so they must not get its pipes.
    quietly = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL) | {"env": variables}
    subprocess.run(["wineserver", "--persistent"], check=True, **quietly)
    try:
        subprocess.run(["wine", "winecfg", "-v", "win10"], check=True, timeout=PATIENCE, **quietly)
        (prefix / "random.def").write_text(RANDOM_BYTES)
        subprocess.run(["x86_64-w64-mingw32-ld", "--shared", "--entry=0", "random.def", "-o",
                        "drive_c/windows/system32/bcryptprimitives.dll"], cwd=prefix, check=True)
        yield variables
    finally:
        subprocess.run(["wineserver", "--kill"], **quietly)  # Only the one for this prefix.


@pytest.fixture(scope="module")
def new_kit(tmp_path_factory, variables):
    folder = tmp_path_factory.mktemp("student") / "my kit é Ł"
    assert slm("kit", folder.parent / "kit.zip").returncode == 0
    shutil.unpack_archive(folder.parent / "kit.zip", folder)
    return Computer(folder, variables)


@pytest.fixture
def kit(new_kit):
    copy_solution(new_kit.folder / "starter")
    return new_kit


@pytest.fixture(scope="module")
def course(tmp_path_factory, variables, new_kit):
    folder = copy_project(tmp_path_factory.mktemp("staff") / "course")
    if WINDOWS_PYTHON:  # Set-up is slow under Wine, so it starts from what the kit has installed.
        shutil.copytree(new_kit.folder / ".venv/Lib", folder / ".venv/Lib",
                        ignore=shutil.ignore_patterns("*slm_course*"))
        (folder / ".venv/Scripts").mkdir()
        shutil.copy(new_kit.program("ruff"), folder / ".venv/Scripts")
    return Computer(folder, variables)


def verdicts(report):
    return report["score"], [(part["id"], check["name"], check["passed"])
                             for part in report["parts"] for criterion in part["criteria"]
                             for check in criterion["checks"]]


def graded_alike(computer, *args):
    """Return a report, which must agree with that of the Python that runs the tests."""
    report = computer.grade(*args)
    assert verdicts(report) == verdicts(Graded(*args, cwd=computer.folder).report)
    return report


def test_the_untouched_kit_scores_nothing(kit):
    for name in FILES:
        shutil.copy(ROOT / "starter" / name, kit.folder / "starter")
    run = kit.start(WINDOWS_PYTHON or sys.executable, "bootstrap.py", "grade")
    assert run.stdout.startswith("Score: 0/") and "is not written yet" in run.stdout


def test_right_code_passes_every_public_check(kit):
    score, checks = verdicts(graded_alike(kit))
    assert score > points() / 2
    assert sum(passed for _, _, passed in checks) > 30


@pytest.mark.parametrize("line", ["while True:\n            pass", "__import__('time').sleep(999)"],
                         ids=["hang", "sleep"])
def test_code_that_never_ends_is_stopped_and_costs_only_its_checks(kit, line):
    edit(kit.folder / "starter/word_node.py", '"""Return the token."""', line)
    (kit.folder / "starter/test_word_node.py").write_text(
        "from word_node import WordNode\n\n\ndef test_token():\n"
        "    assert WordNode('a').get_token() == 'a'\n")
    report = graded_alike(kit, "--part", "a")
    assert report["score"] > 0 and "Your code was stopped" in json.dumps(report)


def test_watch_follows_a_save(kit):
    with kit.running("grade", "--watch", "--part", "b") as wait_for:
        wait_for(r"Score: [1-9]")
        append(kit.folder / "starter/small_language_model.py", "def oops(:")
        wait_for(r"Score: 0/")


def test_format_mends_the_layout(kit):
    edit(kit.folder / "starter/word_node.py", "self._token = token", "self._token=token")
    kit.slm("format")
    assert "self._token = token" in (kit.folder / "starter/word_node.py").read_text("utf-8")


def test_the_zip_that_is_packed_holds_the_work(kit):
    kit.slm("pack")
    with zipfile.ZipFile(next(kit.folder.glob("*.zip"))) as archive:
        for name in FILES:
            assert archive.read(name) == (SOLUTION / name).read_bytes()


def test_the_explorer_answers_and_follows_a_save(kit):
    with kit.running("explore") as wait_for:
        explorer = Running(None, int(wait_for(r"http://127\.0\.0\.1:(\d+)/")[1]))
        script = explorer.request("GET", "/static/main.js")
        assert script.headers.get_content_type() == "text/javascript"
        explorer.add("more.txt", "Жук flew".encode())
        assert explorer.followers("жук") == {"flew": 1}
        append(kit.folder / "starter/tokenizer.py", "1 / 0")
        assert "ZeroDivisionError" in explorer.ask("view")["problem"]


def test_a_class_gets_the_same_totals_and_keeps_its_marks(course, tmp_path):
    download = course.folder.parent / "download"
    copy_solution(download / "student-a")
    edit(copy_solution(download / "student-é") / "tokenizer.py", ', encoding="utf-8-sig"', "")
    # Windows cannot hold a file with either of these names.
    (download / "student-c.zip").write_bytes(zipped(
        {name: (SOLUTION / name).read_bytes() for name in FILES} | {"why?.txt": "", "aux.txt": ""}))
    (course.folder / "marks.csv").write_text("student,part,points,reason\nstudent-a,a,-1,late é\n",
                                             "utf-8")
    if IS_WINDOWS:
        refusal = course.slm("class", "../download", "--out", "results", status=2).stderr
        assert "wsl --install" in refusal and "TRUST=1" in refusal
    for more in ([], ["--adjust", "marks.csv"]):
        course.slm("class", "../download", "--out", "results", "--trust", *more)
    assert slm("class", download, "--out", tmp_path, "--trust", "--adjust",
               course.folder / "marks.csv").returncode == 0

    def totals(folder):
        with open(folder / "gradebook.csv", encoding="utf-8-sig", newline="") as file:
            return {row["student"]: float(row["total"]) for row in csv.DictReader(file)}

    found = totals(course.folder / "results")
    assert found == totals(tmp_path)
    assert found["student-a"] + 1 == found["student-c"] == points()
    assert 0 < found["student-é"] < points()


@pytest.mark.skipif(bool(WINDOWS_PYTHON), reason="too slow under Wine")
def test_the_later_parts_give_full_marks_to_the_reference(course):
    report = course.grade(*(f"--part={part_id}" for part_id in "cdef"))
    assert report["score"] == points("cdef") - points("e", "analysis")


def test_ordinary_tests_become_a_course(course):
    (course.folder / "notes.py").write_text(NOTES.lstrip(), "utf-8")
    (course.folder / "test_notes.py").write_text(ORDINARY_TESTS.lstrip(), "utf-8")
    course.slm("new", "mine", "--solution", "notes.py", "--tests", "test_notes.py")
    report = course.grade("--course", "mine", "mine/solution")
    assert report["score"] == report["max_score"] > 0

    # The student's answer makes the check itself run on and on.
    settings = course.folder / "mine/assignment/course.toml"
    settings.write_text(re.sub("part_seconds = .*", "part_seconds = 12", settings.read_text()))
    append(next((course.folder / "mine").rglob("test_notes.py")),
           "def test_count():\n    count = len(first_line(os.devnull))\n    while count:\n"
           "        count += 1")
    work = shutil.copytree(course.folder / "mine/solution", course.folder / "mine/work")
    edit(work / "notes.py", ".strip()", ".strip() or 'x'")
    assert 0 < course.grade("--course", "mine", "mine/work")["score"] < report["score"]


@pytest.mark.skipif(sys.platform != "darwin", reason="needs macOS")
def test_seatbelt_passes_the_probe(course):
    assert course.grade("--part", "b")["confined"]
