"""Kills, Ctrl-C and full disks: no traceback, nothing left behind, and no wrong score."""
import os
import random
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
from class_harness import ALL_RIGHT, MANY, RIGHT, TWO, column, write
from harness import slm, wait_until, wait_until_gone

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs signals and mounts")


def start(desk, *args):
    """Start a command, with a temporary folder of its own."""
    return subprocess.Popen(
        [sys.executable, "-m", "grader", *map(str, args)], cwd=desk.course, text=True,
        env=os.environ | {"TMPDIR": str(write(desk.folder / "tmp", {}))}, start_new_session=True,
        stdout=subprocess.PIPE, stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))


def family(process):
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(process.pid).children(recursive=True)
    return []


def running(process, program):
    """Return the descendants of a process that run a program, without their own forks."""
    found = []
    for child in family(process):
        with suppress(psutil.Error):
            if program in " ".join(child.cmdline()) and child.parent() not in found:
                found.append(child)
    return found


@pytest.mark.slow
@pytest.mark.parametrize("program", ["local_workers", "grader.sandbox."])
def test_workers_and_fork_servers_killed_at_random_cost_nobody_a_point(desk, program):
    write(desk.course, {"solution/sums.py": RIGHT})
    process = start(desk, "class", desk.download(MANY), "--out", desk.out, "--jobs", 2)
    chance = random.Random(0)
    for _ in range(4):
        wait_until(lambda: running(process, program) or process.poll() is not None)
        for victim in running(process, program)[:1]:
            with suppress(psutil.NoSuchProcess):
                victim.kill()
        time.sleep(chance.uniform(0.2, 1))
    _, errors = process.communicate()
    assert process.returncode == 0 and "Traceback" not in errors, errors
    assert column(desk.gradebook()) == ALL_RIGHT
    assert not os.listdir(desk.folder / "tmp")


def handles_ctrl_c(process):
    """Say whether Python has got through its own start, before which no program can act."""
    with open(f"/proc/{process.pid}/maps") as libraries:
        return "msgspec" in libraries.read()


@pytest.mark.parametrize("command", ["class", "grade"])
@pytest.mark.parametrize("delay", [0.15, *(pytest.param(delay, marks=pytest.mark.slow)
                                           for delay in (0, 0.05, 0.3, 0.6))])
def test_ctrl_c_pressed_again_and_again_leaves_nothing(desk, command, delay):
    # The run must not end by itself, however late the first press comes.
    desk.set_policy("call_seconds = 2 ", "call_seconds = 300 ")
    desk.set_policy("part_seconds = 50 ", "part_seconds = 3000 ")
    asleep = "import time\n\n\ndef double(n):\n    time.sleep(300)\n"
    path = desk.download({"student-a/sums.py": asleep} | MANY, "folder")
    args = [path, "--out", desk.out] if command == "class" else [path / "student-a"]
    process = start(desk, command, *args)
    wait_until(lambda: handles_ctrl_c(process))
    time.sleep(delay)
    seen = set()
    while process.poll() is None:
        seen.update(family(process))
        os.killpg(process.pid, signal.SIGINT)
        time.sleep(0.01)
    wait_until_gone(seen)
    assert not os.listdir(desk.folder / "tmp")
    _, errors = process.communicate()
    assert process.returncode == 130 and "Traceback" not in errors, errors


@pytest.fixture
def disk(desk):
    """A disk of 2 MB, and a command prefix under which it is mounted."""
    folder = write(desk.folder / "disk", {})
    script = f"mount -t tmpfs -o size=2m tmpfs {folder} && echo mounted && exec cat"
    if not shutil.which("nsenter"):
        pytest.skip("needs nsenter")
    with subprocess.Popen(["unshare", "--mount", "sh", "-c", script], stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE) as holder:
        if not holder.stdout.readline():
            pytest.skip("needs to mount a small disk")
        yield (Path(f"/proc/{holder.pid}/root{folder}"),
               ["nsenter", f"--mount=/proc/{holder.pid}/ns/mnt", f"--wd={desk.course}"])


def fill(disk, leaving):
    (disk / "filler").write_bytes(bytes(shutil.disk_usage(disk).free - leaving))


@pytest.mark.parametrize("free_kb", [0, 60, 120])
def test_a_full_disk_under_out_is_named_and_a_rerun_works(desk, disk, free_kb):
    folder, prefix = disk
    args = "class", desk.download(TWO), "--out", desk.folder / "disk/out"
    fill(folder, free_kb * 1024)
    run = slm(*args, prefix=prefix)
    assert run.returncode == 3 and "is full" in run.stderr and "Traceback" not in run.stderr
    assert not list(folder.rglob("*.draft"))
    (folder / "filler").unlink()
    assert slm(*args, prefix=prefix).returncode == 0
    desk.out = folder / "out"
    assert column(desk.gradebook()) == {"student-a": "10", "student-b": "6"}


def test_a_full_temporary_disk_is_named_and_gives_no_score(desk, disk):
    folder, prefix = disk
    path = desk.download({"student-a/sums.py": RIGHT, "student-a/data.txt": "word\n" * 40_000})
    fill(folder, 100 * 1024)
    run = slm("class", path, "--out", desk.out, prefix=prefix,
              env=os.environ | {"TMPDIR": str(desk.folder / "disk")})
    assert run.returncode == 3 and "is full" in run.stdout + run.stderr
    assert "Traceback" not in run.stderr and os.listdir(folder) == ["filler"]
    assert column(desk.grade(path)) == {"student-a": "10"}
