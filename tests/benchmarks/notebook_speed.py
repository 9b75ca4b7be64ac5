"""Times a class of notebooks under `slm class`, and under the tool that they were written for.

    python tests/benchmarks/notebook_speed.py FOLDER... [--peers VENV]

A folder has source/, and some submissions in handed-in/. VENV has nbgrader and otter-grader.
"""
import argparse
import csv
import ctypes
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil

STUDENTS, CORES = 40, 2
PR_SET_CHILD_SUBREAPER = 36
SLM = [sys.executable, "-m", "grader"]


def hand_ins(folder, into):
    """Write the class. No two notebooks are the same, so no result can be reused."""
    samples = sorted(folder.glob("handed-in/*/*.ipynb"))
    for number in range(STUDENTS):
        sample = samples[number % len(samples)]
        notebook = json.loads(sample.read_bytes())
        last = next(cell for cell in reversed(notebook["cells"]) if cell["cell_type"] == "code")
        last["source"] = "".join(last["source"]) + f"\n# student-{number}"
        (into / f"student-{number}").mkdir(parents=True)
        (into / f"student-{number}" / sample.name).write_text(json.dumps(notebook))
    return sorted(into.iterdir())


def run(command, cwd=None):
    subprocess.run(command, cwd=cwd, check=True, capture_output=True)


def timed(jobs):
    """Return the seconds on the clock, and those of CPU time in all that was started."""
    reap_orphans()
    before, start = psutil.Process().cpu_times(), time.monotonic()
    with ThreadPoolExecutor(CORES) as pool:
        list(pool.map(lambda job: run(*job), jobs))
    clock = time.monotonic() - start
    reap_orphans()
    after = psutil.Process().cpu_times()
    return clock, (after.children_user + after.children_system
                   - before.children_user - before.children_system)


def reap_orphans():
    """A process whose parent was killed counts only once we have waited for it."""
    psutil.wait_procs(psutil.Process().children(), timeout=5)


def with_slm(folder, students, top):
    run([*SLM, "new", top / "course", "--solution", folder / "source"])
    times = timed([([*SLM, "class", students[0].parent, "--course", top / "course", "--out",
                     top / "results", "--jobs", str(CORES)],)])
    with open(top / "results/gradebook.csv", encoding="utf-8-sig") as file:
        assert len(list(csv.DictReader(file))) == STUDENTS
    return times


def with_nbgrader(folder, students, top):
    """It grades on one core, so each core gets a course of its own, with a share of the class."""
    courses = [top / f"nbgrader-{core}" for core in range(CORES)]
    for core, course in enumerate(courses):
        shutil.copytree(folder / "source", course / "source/lab")
        run(["nbgrader", "update", "source"], course)
        run(["nbgrader", "generate_assignment", "lab"], course)
        for student in students[core::CORES]:
            shutil.copytree(student, course / "submitted" / student.name / "lab")
    return timed([(["nbgrader", "autograde", "lab"], course) for course in courses])


def with_otter(folder, students, top):
    source = shutil.copytree(folder / "source", top / "otter")
    run(["otter", "assign", "--no-pdfs", "--no-run-tests", next(source.glob("*.ipynb")), "dist"],
        source)
    bundle = next(source.glob("dist/autograder/*.zip"))
    return timed([(["otter", "run", "-a", bundle, "-o", student, next(student.glob("*.ipynb"))],)
                  for student in students])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--peers", type=Path)
    options = parser.parse_args()
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    if options.peers:
        os.environ["PATH"] = f"{options.peers.resolve() / 'bin'}{os.pathsep}{os.environ['PATH']}"
    for folder in map(Path.resolve, options.folders):
        is_nbgrader = b'"grade_id"' in next(folder.glob("source/*.ipynb")).read_bytes()
        peer = with_nbgrader if is_nbgrader else with_otter
        with tempfile.TemporaryDirectory() as top:
            students = hand_ins(folder, Path(top, "class"))
            for tool in (with_slm, peer) if options.peers else (with_slm,):
                clock, cpu = tool(folder, students, Path(top))
                print(f"{folder.name:22} {tool.__name__[5:]:9} {clock:6.1f} s, "
                      f"{cpu:6.1f} s of CPU", flush=True)


if __name__ == "__main__":
    main()
