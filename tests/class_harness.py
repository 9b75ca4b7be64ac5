"""A tiny course that grades in milliseconds, and `slm class` run on it as an instructor would."""
import copy
import csv
import json
import re
import shutil
import subprocess
import sys

from harness import ROOT, edit, patched, slm, zipped

from grader.course import SETTINGS
from grader.files import write_tree

RIGHT = "def double(n):\n    return 2 * n\n"  # 10 points
HALF_RIGHT = "def double(n):\n    return 2 * abs(n)\n"  # 6 points
WRONG = "def double(n):\n    return n\n"  # 0 points
SLOW = "import time\n\n\ndef double(n):\n    time.sleep(0.2)\n    return 2 * n\n"
TWO = {"student-a/sums.py": RIGHT, "student-b/sums.py": HALF_RIGHT}
MANY = {f"student-{number}/sums.py": f"{SLOW}# {number}\n" for number in range(8)}
ALL_RIGHT = {f"student-{number}": "10" for number in range(8)}
HEADER = "student,part,points,reason\n"  # Of an adjustments file.
# Runs `slm`, which stands still after its first report until its input is closed.
HOLDING = """
import sys
from grader.cli import main
from grader.review.pages import Pages

def write_and_hold(*args, write=Pages.write_student):
    Pages.write_student = write
    write(*args)
    print("held", flush=True)
    sys.stdin.read()

Pages.write_student = write_and_hold
main()
"""
RUBRIC = """title = "{title}"
{files}
style = "off"
checks = ["public.py", "hidden.py"]
[interface]
[criteria.official]
kind = "checks"
title = "Official checks"
points = 10
"""
CHECK = '''from grader.judge.checks import check
from sums import double


@check("Mind the sign.", weight={weight})
def test_double():
    """{title}"""
    assert double({n}) == 2 * {n}
'''
CHECKS = {"observers.py": "",
          "public.py": CHECK.format(weight=6, title="It doubles 21", n=21),
          "hidden.py": CHECK.format(weight=4, title="It doubles below zero", n=-7919)}
PARTS = {
    "assignment/x/rubric.toml": RUBRIC.format(title="Sums", files='files = ["sums.py"]'),
    "assignment/y/rubric.toml": RUBRIC.format(
        title="Essay", files='files = ["essay.md"]\nuses = ["sums.py"]'
    ) + '[criteria.essay]\nkind = "manual"\ntitle = "Essay"\npoints = 5\nfile = "essay.md"\n',
    "starter/sums.py": "def double(n):\n    raise NotImplementedError\n",
    **{f"checks/{part}/{name}": text for part in "xy" for name, text in CHECKS.items()},
}


class Desk:
    """A course with our own settings, and a folder for an instructor's files."""

    def __init__(self, folder):
        self.folder, self.out = folder, folder / "out"
        self.patch = ""  # Code that each run starts with.
        self.course = write(folder / "course", PARTS | {SETTINGS: (ROOT / SETTINGS).read_bytes()})
        shutil.copytree(ROOT / "test_files", self.course / "test_files")
        self.set_policy('parts = ["a", "b"]', 'parts = ["x"]')
        self.set_policy('checks = "grader/official"', 'checks = "checks"')

    def copy(self, out):
        """Return a desk with the same course, and a copy of these results."""
        other = copy.copy(self)
        other.out = shutil.copytree(self.out, out)
        return other

    def set_policy(self, old, new):
        edit(self.course / "assignment/course.toml", old, new)

    def set_style(self, style):
        for rubric in self.course.glob("assignment/*/rubric.toml"):
            rubric.write_text(re.sub('style = ".*"', f'style = "{style}"', rubric.read_text()))

    def file(self, name, content):
        return write(self.folder, {name: content}) / name

    def download(self, files, form="zip"):
        if form == "folder":
            return write(self.folder / "download", files)
        return self.file("download.zip", zipped(files))

    def run(self, path, *args):
        return slm("class", path, "--out", self.out, "--jobs", 1, "--course", self.course, *args,
                   prefix=patched(self.patch) if self.patch else ())

    def start(self, path, *args):
        """Start a run, and hold it part of the way through until `communicate` is called."""
        process = subprocess.Popen(
            [sys.executable, "-c", HOLDING.replace("\nmain()", f"\n{self.patch}\nmain()"),
             "class", path, "--out", self.out, "--course", self.course, *args],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True,
            start_new_session=True)
        assert process.stdout.readline() == "held\n", process.communicate()
        return process

    def grade(self, path, *args, code=0):
        """Return the gradebook's rows by id."""
        run = self.run(path, *args)
        assert run.returncode == code, run.stderr
        assert not run.stderr
        self.screen = run.stdout
        return self.gradebook()

    def refusal(self, path, *args):
        run = self.run(path, *args)
        assert run.returncode == 2, run.stdout + run.stderr
        assert "Traceback" not in run.stderr
        return run.stderr

    def gradebook(self):
        header, *rows = self.table("gradebook.csv")
        return {row[1]: dict(zip(header, row)) for row in rows}

    def table(self, name):
        with open(self.out / name, encoding="utf-8-sig", newline="") as stream:
            return list(csv.reader(stream))

    def report(self, name):
        return json.loads((self.out / "reports" / f"{name}.json").read_bytes())

    def page(self, name):
        return (self.out / name).read_text("utf-8")


def column(rows, name="total"):
    return {key: row[name] for key, row in rows.items()}


def points_in(report):
    """Return every score in a report, down to each check's."""
    return [report["score"], *(
        (part["score"], criterion["score"], check["name"], check["status"], check["score"])
        for part in report["parts"] for criterion in part["criteria"]
        for check in criterion["checks"])]


def write(folder, files):
    write_tree(folder, {name: content if isinstance(content, bytes) else content.encode()
                        for name, content in files.items()})
    return folder
