"""The way that macOS is confined, run on Linux, where nono applies Landlock through the same calls.

Only a Mac reads the rules that are in Seatbelt's own language. Seccomp stands in for those here.
"""
import sys

import pytest

from harness import Graded, append, copy_course, edit, points, slm

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")
pytest.importorskip("nono_py")
STAND_IN = """
def _apply(allowed, apply=nono_py.apply):
    rules = seccomp.SyscallFilter(seccomp.ALLOW)
    rules.add_rule(seccomp.ERRNO(1), "utimensat")
    filters = [syscalls.Filter(rules), syscalls.signals_only_to(os.getpid(), ()),
               *([syscalls.plain_files_only()] if __import__("sys")._getframe(1).f_locals[
                   "is_shared"] else []), syscalls.allow_list()]
    apply(allowed)
    for each in filters:
        each.load()


import pyseccomp as seccomp
from grader.sandbox.guest import syscalls
nono_py.apply = _apply
"""


@pytest.fixture
def mac(tmp_path):
    course = copy_course(tmp_path / "course")
    edit(course / "grader/sandbox/host/sandboxes.py", 'sys.platform == "darwin"', "True")
    edit(course / "grader/sandbox/host/fork_server.py", 'if sys.platform == "linux"', "if False")
    return course


@pytest.fixture
def profile(mac):
    path = mac / "grader/sandbox/guest/seatbelt.py"
    append(path, STAND_IN)
    return path


def assert_only_trusted_code_runs_and_loses_nothing(mac, work, reason):
    refused = slm("grade", work, cwd=mac)
    assert (refused.returncode, refused.stdout) == (2, "")
    assert reason in refused.stderr and "TRUST=1" in refused.stderr
    trusted = Graded(work, "--trust", cwd=mac)
    assert (trusted.score, trusted.report["confined"]) == (points(), False)


def test_a_profile_that_holds_grades_other_peoples_code(mac, profile, work, tmp_path):
    (tmp_path / "secret").touch()
    (work / "place.txt").write_text(f"{tmp_path}/")
    append(work / "word_node.py", """
for path, mode in [("secret", "r"), ("planted", "w"), ("course/solution/tokenizer.py", "r")]:
    with __import__("contextlib").suppress(PermissionError):
        raise RuntimeError(open(open("place.txt").read() + path, mode))
""")
    graded = Graded(work, cwd=mac)
    assert (graded.score, graded.report["confined"]) == (points(), True)


def test_a_missing_encoding_is_caught_in_utf8_mode(mac, profile, work):
    edit(work / "tokenizer.py", ', encoding="utf-8-sig"', "")
    failed = [check["name"] for check in Graded(work, "--part", "a", cwd=mac).failures()]
    assert any("UTF-8 on any computer" in name for name in failed)


def test_a_profile_that_lets_code_out_is_not_used(mac, work):
    assert_only_trusted_code_runs_and_loses_nothing(
        mac, work, "make a link for a check to follow, make a fifo for a check to wait on")


@pytest.mark.parametrize("old, new, reason", [
    ("(folder, AccessMode.READ_WRITE)", "(folder, AccessMode.READ)", "a trial of Seatbelt failed"),
    ("    allowed = nono_py", "    __import__('sys').modules['numpy'] = None\n"
     "    allowed = nono_py", "importing a listed library[numpy]"),
    ("        nono_py.apply(allowed)", "        os._exit(1)", "a trial of Seatbelt failed"),
    ('"(deny process-fork)"', '"deny"', "the system refused a step")],
    ids=["no writing", "no library", "crash", "bad rule"])
def test_a_wrong_profile_costs_nobody_a_point(mac, profile, work, old, new, reason):
    edit(profile, old, new)
    assert_only_trusted_code_runs_and_loses_nothing(mac, work, reason)
