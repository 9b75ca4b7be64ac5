"""The way that macOS is confined, run on Linux.

Only a Mac reads Seatbelt's language. Here Landlock stands in for the profile's paths, and seccomp
for the rest of what it denies.
"""
import sys

import pytest

from harness import Graded, append, customized, edit, patched, points, slm

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")]
AS_A_MAC = patched("""
from grader.sandbox.host import fork_server, sandboxes
sandboxes.IS_MAC = True
fork_server.ENVIRONMENT["PYTHONUTF8"] = "1"
""")
STAND_IN = r"""
import ctypes, os, re, sys, types

def sandbox_init(profile, flags, error):
    import pyseccomp as seccomp
    from landlock import FSAccess, Ruleset
    from grader.sandbox.guest import syscalls
    profile = profile.decode()
    assert "(deny default)" in profile and not re.search("network|ipc-|mach-", profile)
    rules, others = Ruleset(), seccomp.SyscallFilter(seccomp.ALLOW)
    others.add_rule(seccomp.ERRNO(1), "utimensat")
    for rights, path in re.findall(r'allow (file-read.*) \(\w+ "(.*)"', profile):
        access = FSAccess.READ_DIR if rights == "file-read-data" else FSAccess.READ_FILE
        if "write" in rights:
            access = FSAccess.all() if os.path.isdir(path) else FSAccess.all_file()
        rules.allow(path, rules=access)
    filters = [syscalls.Filter(others), syscalls.signals_only_to(os.getpid(), ()),
               *[syscalls.plain_files_only()] * ("SYMLINK" in profile), syscalls.allow_list()]
    # FAULT
    rules.apply()
    for each in filters:
        each.load()
    return 0

system = types.SimpleNamespace(sandbox_init=sandbox_init, sandbox_check=lambda *args: 1)
ctypes.CDLL = lambda name, *args, load=ctypes.CDLL, **options: (
    system if "libSystem" in str(name) else load(name, *args, **options))
"""


def on_a_mac(tmp_path, fault=""):
    return {"prefix": AS_A_MAC, "env": customized(tmp_path, STAND_IN.replace("# FAULT", fault))}


def test_a_profile_that_holds_grades_other_peoples_code(work, tmp_path):
    (tmp_path / "secret").touch()
    (work / "place.txt").write_text(f"{tmp_path}/")
    append(work / "word_node.py", """
for path, mode in [("secret", "r"), ("planted", "w")]:
    with __import__("contextlib").suppress(PermissionError):
        raise RuntimeError(open(open("place.txt").read() + path, mode))
""")
    graded = Graded(work, **on_a_mac(tmp_path))
    assert (graded.score, graded.report["confined"]) == (points(), True)


def test_a_missing_encoding_is_caught_in_utf8_mode(work, tmp_path):
    edit(work / "tokenizer.py", ', encoding="utf-8-sig"', "")
    failures = Graded(work, "--part", "a", **on_a_mac(tmp_path)).failures()
    assert any("UTF-8 on any computer" in check["name"] for check in failures)


@pytest.mark.parametrize("fault, reason", [
    ("filters = []", "make a link for a check to follow, make a fifo for a check to wait on"),
    ("filters = []", "connect to a local socket"),
    ("system.sandbox_check = lambda *args: 0", "reach the name service"),
    ("import _posixshmem as m; m.shm_open = lambda *a: os.dup(0); m.shm_unlink = len",
     "share memory"),
    ("sys.modules['numpy'] = None", "importing a listed library[numpy]"),
    ("os._exit(1)", "a trial of Seatbelt failed"),
    ("return -1", "the system refused a step")],
    ids=["links", "socket", "name service", "shared memory", "no library", "crash", "bad rule"])
def test_a_wrong_profile_is_not_used_and_costs_nobody_a_point(work, tmp_path, fault, reason):
    options = on_a_mac(tmp_path, fault)
    refused = slm("grade", work, **options)
    assert (refused.returncode, refused.stdout) == (2, "")
    assert reason in refused.stderr and "TRUST=1" in refused.stderr
    trusted = Graded(work, "--trust", **options)
    assert (trusted.score, trusted.report["confined"]) == (points(), False)
