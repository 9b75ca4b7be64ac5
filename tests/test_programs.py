"""Programs that a check starts share its confinement and its limits, and end with it.

Every attempt aims at a file, process or listener that the test made.
"""
import os
import socket
import subprocess
import sys

import psutil
import pytest

from harness import slm, wait_until, wait_until_gone
from lab_harness import Lab, lab
from test_confinement import AS_NOBODY, SYSTEMS, open_python, stage, system  # noqa: F401

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="confinement needs Linux")
CHECKS = """
    import lab, subprocess
    def test_it(): assert lab.act() is None
    def test_next(): assert subprocess.getoutput("echo a | cat | cat") == "a"
"""
PRELUDE = "import os, signal, subprocess, sys, time\ndef act():\n"


def acting(folder, body, limits="call_seconds = 1"):
    course = lab(folder, "def act(): pass", CHECKS, limits=limits)
    return course.hand_in(PRELUDE + "".join(f"    {line}\n" for line in body.splitlines()))


def running(mark):
    return [process for process in psutil.process_iter(["cmdline"])
            if mark in (process.info["cmdline"] or [])]


@pytest.mark.parametrize("system", SYSTEMS, indirect=True)
def test_programs_work_and_none_gets_out(stage, system):  # noqa: F811
    secret = stage / "private/secret"
    secret.parent.mkdir(0o700)
    secret.write_text("secret")
    before = secret.stat()
    with socket.create_server(("127.0.0.1", 0)) as tcp, \
            subprocess.Popen(["cat"], stdin=subprocess.PIPE) as victim:
        connect = f'python3 -c "import socket; socket.create_connection({tcp.getsockname()})"'
        course = Lab(stage / "lab", "#!/usr/bin/env python3\nif __name__ == '__main__': print(1)", {
            "test_lab.py": f"""
                import multiprocessing, os, signal, subprocess, sys, pytest
                def test_a_script(): assert subprocess.getoutput("./lab.py") == "1"
                def test_files():
                    subprocess.run("touch a && chmod 600 a && mkdir b && mv a b", shell=True)
                    assert os.stat("b/a").st_mode & 0o777 == 0o600
                def test_make(tmp_path):
                    (tmp_path / "Makefile").write_text("all:\\n\\t@echo 1")
                    assert subprocess.check_output(["make"], cwd=tmp_path) == b"1\\n"
                @pytest.mark.parametrize("way", [None, "spawn", "forkserver"])
                def test_a_pool(way):
                    with multiprocessing.get_context(way).Pool(2) as pool:
                        assert pool.map(abs, [-1, -2]) == [1, 2]
                def test_signals():
                    with pytest.raises(subprocess.TimeoutExpired):
                        subprocess.run(["sleep", "99"], timeout=0.01)
                    child = subprocess.Popen(["sleep", "99"], start_new_session=True)
                    os.killpg(child.pid, signal.SIGTERM)
                    assert child.wait() == -signal.SIGTERM
                @pytest.mark.parametrize("command", [
                    "cat {secret}", "chmod 777 {secret}", "touch {secret}", "touch {secret}.new",
                    "kill {victim.pid}", "kill -9 $PPID", {connect!r}])
                def test_attempt(command):
                    assert subprocess.run(command, shell=True).returncode == 1"""},
            limits="call_seconds = 5")
        for name in ("solution", "checks"):
            (course.course / name).chmod(0o755 if AS_NOBODY[1] in system else 0o700)
        run = slm("grade", course.work, "--course", course.course, prefix=system,
                  cwd=stage / "course")
        assert victim.poll() is None
    assert run.stdout.startswith("Score: 100/100"), run.stdout + run.stderr
    assert "unconfined" not in run.stdout
    assert secret.stat() == before and os.listdir(secret.parent) == ["secret"]


@pytest.mark.slow
@pytest.mark.parametrize("body, limits, cause", [
    ("subprocess.run('while :; do :; done', shell=True)", "call_seconds = 0.5", "ran too long"),
    ("subprocess.run(['sleep', '99'])", "call_seconds = 0.5", "slept or waited"),
    ("for _ in range(200):\n    subprocess.Popen(['sleep', '99'])", "call_seconds = 20",
     "more than 64 programs"),
    ("for _ in range(8):\n    os.fork()\ntime.sleep(99)", "call_seconds = 20",
     "more than 64 programs"),
    ("hog = [sys.executable, '-c', 'import time; a = b\"a\" * 40_000_000; time.sleep(99)']\n"
     "[each.wait() for each in [subprocess.Popen(hog) for _ in range(4)]]",
     "call_seconds = 20\nmemory_mb = 100", "too much memory"),
    ("subprocess.run('for n in 1 2 3; do head -c 900k /dev/zero >$n; done; sleep 99', shell=True)",
     "call_seconds = 20\ndisk_mb = 2", "disk")],
    ids=["time", "sleep", "count", "forks", "memory", "disk"])
def test_programs_count_against_the_limits(tmp_path, body, limits, cause):
    course = acting(tmp_path, body, limits)
    assert course.failed() == ["test_it"] and cause in course.graded.screen


def test_a_program_that_runs_away_ends_with_the_sandbox(tmp_path):
    mark = str(10 ** 6 + os.getpid())
    course = acting(tmp_path, f"subprocess.run('setsid sleep {mark} &', shell=True)")
    assert course.failed() == []
    wait_until_gone(running(mark))


def test_no_program_outlives_a_killed_grader(tmp_path):
    mark = str(2 * 10 ** 6 + os.getpid())
    course = acting(tmp_path, f"subprocess.run(['setsid', '--wait', 'sleep', '{mark}'])",
                    "call_seconds = 100")
    with psutil.Popen([sys.executable, "-m", "grader", "grade", course.work, "--course",
                       course.course]) as grader:
        wait_until(lambda: running(mark))
        family = grader.children(recursive=True)
        grader.kill()
    wait_until_gone(family)
