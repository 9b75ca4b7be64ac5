"""Times the grader beside a peer, in one run. Behind `make bench`. For Linux.

Usage: python tests/benchmarks/speed.py [--runs N] [--only WORD]... [--seed N]

peer/ is a gradescope-utils autograder for parts a and b. On other people's tests the peer is plain
pytest. SLM_SHARED names a folder with exercism/, suites/ and students/, in which each task has
solution/ and tests/. A suite is left out unless this Python has its libraries.
Every figure is the median of whole processes, ours and the peer's taking turns.
"""
import argparse
import json
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path

import psutil
from class_scale import use_of_family
from generated_class import COURSE, STYLES, generate

from grader.files import write_tree

sys.path.append(str(Path(__file__).parent.parent))
from explorer_harness import exploring  # noqa: E402
from plain_pytest import copy_writable  # noqa: E402

SLM = str(Path(sys.executable).with_name("slm"))
PEER = Path(__file__).with_name("peer")
SHARED = Path(os.environ.get("SLM_SHARED", COURSE.root.parent / "shared"))
PEER_PYTHON = COURSE.root / ".venv/peer/bin/python"
PEER_LIBRARIES = ["gradescope-utils", "flake8", "pytest", "pytest-cov"]
CORES = 2
PATIENCE = 10  # The seconds after which plain pytest is stopped.
BOOKS = ["alice", "bartleby", "casebook", "sawyer", "sherlock", "wild"]
# The peer has no time limit and opens no archive, so it gets neither hangs nor broken zips.
# It has no hypothesis either, and would be timed on tests that it cannot run.
# The quadratic style is timed apart: it takes seconds on a book, which the peer never tries.
PEER_STYLES = [style for style in STYLES if style.name not in ("hypothesis_and_generator",
                                                               "quadratic")]
CLASSES = {"all right": {}, "half with a bug": {"buggy": 0.5}}


def seconds(action):
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def run(*command, cwd=COURSE.root):
    subprocess.run(list(map(str, command)), cwd=cwd, check=True, stdout=subprocess.DEVNULL,
                   stderr=subprocess.DEVNULL)


def on_each_core(action, folders):
    with ThreadPoolExecutor(CORES) as pool:
        return seconds(lambda: list(pool.map(action, folders)))


def run_pytest(folder, with_plugins):
    environment = {"HOME": str(folder), "TMPDIR": str(folder.parent),
                   "PATH": f"{PEER_PYTHON.parent}:{os.defpath}"}
    if not with_plugins:
        environment["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    with suppress(subprocess.TimeoutExpired):
        ended = subprocess.run([PEER_PYTHON, "-B", "-m", "pytest", "-q", "-p", "no:cacheprovider"],
                               cwd=folder, input=b"", capture_output=True, timeout=PATIENCE,
                               env=environment)
        assert ended.returncode not in (3, 4, 5), ended.stderr  # It ran no test.


def tasks_in(name):
    return sorted(path.parent for path in SHARED.glob(f"{name}/*/solution"))


class Bench:
    def __init__(self, scratch, runs, seed):
        self.scratch, self.runs, self.seed = scratch, runs, seed

    def students(self, size, shares):
        """Generate a class. Give its folder, and a folder per student that the peer can run in."""
        folder = Path(tempfile.mkdtemp(dir=self.scratch))
        for_peer = []
        for path in generate(folder / "class", size, self.seed, shares, PEER_STYLES):
            copy = folder / "peer" / path.stem
            (shutil.copytree if path.is_dir() else shutil.unpack_archive)(path, copy)
            shutil.copytree(PEER, copy, dirs_exist_ok=True, copy_function=shutil.copyfile)
            copy.chmod(0o700)
            shutil.copytree(COURSE.root / "test_files", copy / "test_files")
            shutil.copy(COURSE.root / ".flake8", copy)
            for_peer.append((path, copy))
        return folder / "class", for_peer

    def run_peer(self, folder):
        run(PEER_PYTHON, "-B", "run_tests.py", "results.json", cwd=folder)

    def compare(self, title, turns):
        """`turns` yields a pair of times, ours and the peer's. The first pair is a warm-up."""
        ours, theirs = zip(*list(turns)[1:])
        ratios = [peer / us for us, peer in zip(ours, theirs)]
        print(f"| {title} | {statistics.median(ours):.2f} s | {statistics.median(theirs):.2f} s | "
              f"{statistics.median(ratios):.2f}x ({min(ratios):.2f} to {max(ratios):.2f}) |",
              flush=True)

    def alone(self, title, *command):
        times = [seconds(lambda: run(*command)) for _ in range(self.runs + 1)][1:]
        print(f"| {title} | {statistics.median(times):.2f} s | | |", flush=True)

    def whole_class(self):
        for title, shares in CLASSES.items():
            folder, students = self.students(40, shares)
            self.compare(f"A class of 40, {title}", (
                (self.time_class(folder),
                 on_each_core(self.run_peer, [copy for _, copy in students]))
                for _ in range(self.runs + 1)))

    def time_class(self, folder, *args):
        return seconds(lambda: run(SLM, "class", folder, "--jobs", CORES, "--out",
                                   tempfile.mkdtemp(dir=self.scratch), *args))

    def hangs(self):
        """Here the second time is our own without the loop, so the ratio is turned over."""
        right = self.students(1, {})[1][0][0]
        healthy = self.students(40, {})[0]
        for kind, title in (("hanging", "an endless loop"), ("wandering", "a wandering index")):
            path = self.students(1, {kind: 1})[1][0][0]
            self.compare(f"One submission: right, and with {title}", (
                tuple(seconds(lambda: run(SLM, "grade", each)) for each in (right, path))
                for _ in range(self.runs + 1)))
            folder = self.students(40, {kind: 3 / 40})[0]
            self.compare(f"A class of 40: all right, and three with {title}", (
                (self.time_class(healthy), self.time_class(folder)) for _ in range(self.runs + 1)))

    def exercises(self):
        """Each class does one exercise. A quarter of it hands in the starter."""
        if tasks := tasks_in("exercism"):
            self.compare("A class of 40 on an exercise, beside plain pytest", (
                self._beside_pytest(task, [task / "solution"] * 30 + [task / "starter"] * 10)
                for task in random.Random(self.seed).sample(tasks, 2 * self.runs + 1)))

    def suites(self):
        """Half of each class hands in the solution with a slip."""
        turns = []
        for task in tasks_in("suites"):
            slips = [copy_writable(task / "solution", Path(tempfile.mkdtemp(dir=self.scratch)))
                     for _ in task.glob("wrong-*.diff")]
            for slip, diff in zip(slips, sorted(task.glob("wrong-*.diff"))):
                run("patch", "-p1", "-i", diff, cwd=slip)
            with suppress(subprocess.CalledProcessError):
                turns.append(self._beside_pytest(task, [task / "solution"] * 20 + slips * 10))
                self.compare(f"A class of 40 on `{task.name}`", [turns[-1]] * 2)
        if turns:
            self.compare(f"The median of these {len(turns)} suites", turns[:1] + turns)

    def real_programs(self):
        turns = []
        for task in tasks_in("students"):
            folder = Path(tempfile.mkdtemp(dir=self.scratch))
            zipfile.ZipFile(task / "class.zip").extractall(folder)
            works = random.Random(self.seed).sample(sorted(folder.glob("class/*")), 200)
            turns.append(self._beside_pytest(task, works))
        if turns:
            self.compare("200 real programs, hangs included", turns[:1] + turns)

    def _beside_pytest(self, task, works):
        folder = Path(tempfile.mkdtemp(dir=self.scratch))
        run(SLM, "new", folder / "course", "--solution", task / "solution", "--tests",
            task / "tests")
        for number, work in enumerate(works):
            own = copy_writable(work, folder / f"class/student-{number}")
            for file in own.rglob("*.py"):
                file.write_bytes(file.read_bytes() + b"\n# %d\n" % number)
            copy_writable(task / "tests", copy_writable(own, folder / f"peer/{number}"))
        listed = b"".join(map(Path.read_bytes, task.glob("requirements.txt")))
        if listed:
            run(PEER_PYTHON, "-m", "pip", "install", "--requirement", task / "requirements.txt")
        return (self.time_class(folder / "class", "--course", folder / "course"),
                on_each_core(partial(run_pytest, with_plugins=b"pytest-" in listed),
                             list(folder.glob("peer/[0-9]*"))))

    def later_parts(self):
        for part in "cdef":
            folder = Path(tempfile.mkdtemp(dir=self.scratch))
            files = {name: (COURSE.root / "solution" / name).read_bytes()
                     for name in (*COURSE.rubrics[part].needed, "corpus.txt")}
            for number in range(20):
                write_tree(folder / f"student-{number}", files | {"note.txt": b"%d" % number})
            print(f"| A class of 20, part {part} | {self.time_class(folder, '--part', part):.2f} s "
                  "| | |", flush=True)

    def long_commands(self):
        clone = self.scratch / "clone"
        run("git", "clone", COURSE.root, clone)
        for title, command in {"`slm grade --test-strength`": [SLM, "grade", "--test-strength"],
                               "`slm verify`": [SLM, "verify"],
                               "The first `make grade`": ["make", "-C", clone, "grade"]}.items():
            print(f"| {title} | {seconds(lambda: run(*command)):.1f} s | | |", flush=True)

    def cold(self):
        for title, shares in {"right": {}, "with a bug": {"buggy": 1}}.items():
            _, students = self.students(4 * self.runs + 1, shares)
            self.compare(f"One submission from a cold start, {title}", (
                (seconds(lambda: run(SLM, "grade", path)), seconds(lambda: self.run_peer(copy)))
                for path, copy in students))

    def watch(self):
        _, students = self.students(4 * self.runs + 1, CLASSES["half with a bug"])
        work, report = self.scratch / "watched", self.scratch / "report.json"
        work.mkdir()

        def save(files):
            report.unlink(missing_ok=True)
            for path in files:
                shutil.copyfile(path, work / path.name)
            while not report.exists():
                time.sleep(0.002)
            assert json.loads(report.read_bytes())["max_score"] == 100

        def turns():
            for _, copy in students:
                theirs = seconds(lambda: self.run_peer(copy))
                files = [path for path in copy.glob("*.py") if path.name != "run_tests.py"]
                yield seconds(lambda: save(files)), theirs

        def turns_with_one_file(name):
            for _, copy in students:
                save([path for path in copy.glob("*.py") if path.name != "run_tests.py"])
                time.sleep(0.5)
                with open(copy / name, "a") as file:
                    file.write("# One more line.\n")
                theirs = seconds(lambda: self.run_peer(copy))
                yield seconds(lambda: save([copy / name])), theirs

        with subprocess.Popen([SLM, "grade", work, "--watch", "--json", report],
                              stdout=subprocess.DEVNULL) as watcher:
            try:
                save([])
                time.sleep(1)
                self.compare("From a save to the report: every file", turns())
                for name in ("word_node.py", "test_word_node.py", "small_language_model.py"):
                    self.compare(f"The same: `{name}`", turns_with_one_file(name))
            finally:
                watcher.terminate()

    def many_failures(self):
        _, [(path, copy)] = self.students(1, {})
        for name, old, new in [("tokenizer.py", "return tokens", "return tokens[1:]"),
                               ("word_node.py", "self._token = token", "self._token = token * 2")]:
            text = (COURSE.root / "solution" / name).read_text("utf-8")
            (copy / name).write_text(text.replace(old, new), "utf-8")
        self.compare("One submission with many failures", (
            (seconds(lambda: run(SLM, "grade", copy)), seconds(lambda: self.run_peer(copy)))
            for _ in range(self.runs + 1)))

    def commands(self):
        self.alone("`slm --help`", SLM, "--help")
        self.alone("`make grade`, with `.venv` built", "make", "grade")
        self.alone("Right but quadratic code", SLM, "grade",
                   next(style for style in STYLES if style.name == "quadratic"))
        for part in "cdef":
            self.alone(f"`slm grade --part {part}`", SLM, "grade", "--part", part)

    def explorer(self):
        books = [Path(os.environ.get("SLM_BOOKS", ""), f"{name}.txt") for name in BOOKS]
        if not all(book.is_file() for book in books):
            return print("| The explorer | needs `SLM_BOOKS` | | |")
        loads, clicks = [], []
        for _ in range(self.runs):
            start = time.perf_counter()
            with exploring(*(f"--text={book}" for book in books)) as page:
                page.followers("the")
                loads.append(time.perf_counter() - start)
                clicks += [seconds(lambda: page.followers(word)) for word in ("of", "a", "holmes")]
        print(f"| The explorer on six books: start | {statistics.median(loads):.2f} s | | |\n"
              f"| The same: a click on a word | {statistics.median(clicks):.3f} s | | |")

    def memory(self):
        _, [(_, hog)] = self.students(1, {})
        with open(hog / "word_node.py", "a") as file:
            file.write("\n\ndef hoard(*args):\n    kept = []\n    while True:\n"
                       "        kept.append('x' * 1000 + str(len(kept)))\n\n\n"
                       "WordNode.get_token = hoard\n")
        for title, args in {"parts a and b": [], "code that hoards memory": [hog],
                            "parts a to f": [f"--part={part}" for part in "abcdef"]}.items():
            peak = 0
            with psutil.Popen([SLM, "grade", *args], stdout=subprocess.DEVNULL) as grader:
                while grader.poll() is None:
                    peak = max(peak, use_of_family(grader)[1])
            print(f"| Peak memory with all sandboxes, {title} | {peak / 1e6:.0f} MB | | |")


def main():
    jobs = ["whole_class", "watch", "cold", "many_failures", "hangs", "exercises", "suites",
            "real_programs", "commands", "later_parts", "long_commands", "explorer", "memory"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--seed", type=int, default=0, help="another gives other submissions")
    parser.add_argument("--only", action="append", choices=jobs)
    options = parser.parse_args()
    if not PEER_PYTHON.exists():
        run(sys.executable, "-m", "venv", PEER_PYTHON.parents[1])
        run(PEER_PYTHON, "-m", "pip", "install", "--constraint", "constraints.txt", *PEER_LIBRARIES)
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:CORES])
    print("| Work | Ours | Peer | We are faster by |\n|---|---|---|---|")
    # In memory, since a busy disk can stall either side for seconds.
    with tempfile.TemporaryDirectory(dir="/dev/shm") as scratch:
        bench = Bench(Path(scratch), options.runs, options.seed)
        for job in options.only or jobs:
            getattr(bench, job)()


if __name__ == "__main__":
    main()
