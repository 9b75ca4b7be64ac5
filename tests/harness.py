"""What the tests share: running `slm` as a user does, and making submissions and courses."""
import io
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
import zipfile
from contextlib import suppress
from pathlib import Path

import msgspec
import psutil
import warm_slm

ROOT = Path(__file__).resolve().parent.parent
SOLUTION = ROOT / "solution"
FILES = ["tokenizer.py", "word_node.py", "small_language_model.py", "test_tokenizer.py",
         "test_word_node.py"]
PATIENCE = 120  # Seconds before a test gives up waiting.


def criteria(part_id):
    """Return the points of each criterion in a part of our course. No test spells them out."""
    rubric = msgspec.toml.decode((ROOT / "assignment" / part_id / "rubric.toml").read_bytes())
    return {name: rule["points"] for name, rule in rubric["criteria"].items()}


def points(part_ids="ab", criterion=None):
    """Return what these parts are worth, or one criterion of theirs."""
    return sum(worth for part_id in part_ids for name, worth in criteria(part_id).items()
               if criterion in (None, name))


def full_marks(part_ids="ab"):
    return f"{points(part_ids):g}/{points(part_ids):g}"


def slm(*args, prefix=(), cold=False, cwd=None, env=None, **options):
    """Run the command. With cwd= at a copy of the course, that copy's grader runs.

    It runs in a warm process, unless it is `cold`, or has a prefix or a further option.
    """
    args, env = [*map(str, args)], os.environ if env is None else env
    if not (cold or prefix or options) and warm_slm.can_run(env):
        return warm_slm.run(args, Path(cwd or ".").resolve(), env)
    return subprocess.run([*prefix, sys.executable, "-m", "grader", *args], cwd=cwd, env=env,
                          capture_output=True, encoding="utf-8", errors="replace", **options)


def patched(code):
    """Return a prefix for `slm` that runs this code first, in the command's main process."""
    return [sys.executable, "-c", "import os, runpy, sys\nsys.path[0] = os.getcwd()\n"
            f"{code}\ndel sys.argv[1:4]\nrunpy.run_module('grader', run_name='__main__')"]


def customized(folder, code):
    """Return an environment in which the command and its fork servers run this code first."""
    (folder / "site-packages").mkdir(exist_ok=True)
    (folder / "site-packages/sitecustomize.py").write_text(code)
    return os.environ | {"PYTHONPATH": str(folder / "site-packages")}


def in_workers(code):
    """Return code for `patched`, under which each of a class's workers runs this code first."""
    first = f"; exec({code!r}); from"
    return ("from grader.batch import local_workers as workers\n"
            f"workers.PROGRAM = workers.PROGRAM.replace('; from', {first!r})")


class Graded:
    """One run of `slm grade`: what it printed, and its JSON report."""

    def __init__(self, *args, **options):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "report.json")
            run = slm("grade", *args, "--json", path, **options)
            assert run.returncode == 0, run.stderr
            assert "Traceback" not in run.stdout + run.stderr
            self.screen, self.json = run.stdout, path.read_text("utf-8")
        self.report = json.loads(self.json)
        self.score = self.report["score"]

    def part(self, part_id="a"):
        return next(part for part in self.report["parts"] if part["id"] == part_id)

    def criterion(self, criterion_id, part_id="a"):
        return next(each for each in self.part(part_id)["criteria"] if each["id"] == criterion_id)

    def failures(self, criterion_id="official", part_id="a"):
        checks = self.criterion(criterion_id, part_id)["checks"]
        return [check for check in checks if not check["passed"]]


def copy_solution(folder, files=FILES):
    folder.mkdir(parents=True, exist_ok=True)
    for name in files:
        shutil.copy(SOLUTION / name, folder)
    return folder


def copy_course(folder):
    """Copy the checkout, as an instructor who edits the course does."""
    for name in ("assignment", "grader", "solution", "starter", "test_files"):
        shutil.copytree(ROOT / name, folder / name)
    return folder


def zipped(files):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return stream.getvalue()


def copy_project(folder):
    """Copy the course, with the files that set it up."""
    return copy_set_up(copy_course(folder))


def copy_set_up(folder):
    for name in ("README.md", ".gitignore", "bootstrap.py", "constraints.txt", "pyproject.toml"):
        shutil.copy(ROOT / name, folder)
    return folder


def edit(path, old, new):
    text = path.read_text("utf-8")
    assert text.count(old) == 1, f"{old!r} occurs {text.count(old)} times in {path.name}"
    path.write_text(text.replace(old, new), "utf-8")


def append(path, text):
    """Add top-level code, with the blank lines that flake8 asks for."""
    path.write_text(f"{path.read_text('utf-8')}\n\n{text.strip()}\n", "utf-8")


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def wait_until_gone(processes):
    """A process that has been killed takes a moment to end."""
    def is_gone(process):
        with suppress(psutil.NoSuchProcess):
            return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
        return True

    wait_until(lambda: all(map(is_gone, processes)))


def remove_cgroup(folder):
    wait_until(lambda: not (folder / "cgroup.procs").read_text())
    folder.rmdir()
