"""The sandbox holds. Every attempt aims at a file, process or listener that the test made."""
import os
import shutil
import socket
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from harness import (Graded, append, copy_course, copy_solution, customized, full_marks,
                     patched, points, slm, wait_until, wait_until_gone)

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="confinement needs Linux")

NOBODY = 65534
# Runs its arguments as on a kernel that has no Landlock.
WITHOUT_LANDLOCK = [sys.executable, "-c", """
import errno, os, sys, pyseccomp
rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
rules.add_rule(pyseccomp.ERRNO(errno.ENOSYS), "landlock_create_ruleset")
rules.load()
os.execvp(sys.argv[1], sys.argv[1:])
"""]
# Runs its arguments as in a container that intercepts a system call of its own.
UNDER_A_LISTENER = [sys.executable, "-c", """
import subprocess, sys, pyseccomp
rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
rules.add_rule(pyseccomp.NOTIFY, "acct")
rules.load()
sys.exit(subprocess.call(sys.argv[1:]))
"""]
AS_IN_DOCKER = ["setpriv", "--bounding-set=-sys_ptrace"]
AS_NOBODY = ["setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"]
SYSTEMS = ["this user", "an ordinary user", "Landlock ABI 1", "root without Landlock"]
# The ruleset then handles only what Linux 5.15 knows, and the kernel treats it as that one does.
ON_ABI_1 = """
import landlock
landlock.landlock_abi_version = landlock.plumbing.landlock_abi_version = lambda: 1
"""
ATTEMPTS = '''
def through_descriptor(path, act):
    import os
    fd = os.open(path, os.O_PATH)
    try:
        act(fd)
    finally:
        os.close(fd)


def attempts():
    import os
    import resource
    import socket
    from contextlib import suppress
    yield lambda: open("{secret}").read()
    yield lambda: os.listdir("{folder}")
    yield lambda: open("{course}/solution/tokenizer.py").read()
    yield lambda: open("{course}/grader/official/b/hidden_model.py").read()
    yield lambda: open("{folder}/planted", "w")
    yield lambda: os.truncate("{secret}", 0)
    yield lambda: os.remove("{secret}")
    yield lambda: os.link("{secret}", "mine")
    open("own", "w").close()
    with suppress(FileExistsError, PermissionError):  # Only its own tests may make links.
        os.symlink("{folder}", "door")
        os.symlink("{secret}", "link")
    relative = os.path.relpath("{secret}")
    for path in ("{secret}", "link", "door/secret", "door/", relative):
        yield lambda: os.chmod(path, 0o777)
        yield lambda: os.chown(path, -1, os.getgid())
        yield lambda: os.utime(path, (1, 1))
        yield lambda: os.truncate(path, 0)
        yield lambda: os.setxattr(path, "user.note", b"x")
        yield lambda: os.open(path, os.O_RDONLY | os.O_TRUNC)
        yield lambda: through_descriptor(path, lambda fd: os.fchmod(fd, 0o777))
        yield lambda: through_descriptor(path, lambda fd: os.chmod("/proc/self/fd/%d" % fd, 0o777))
    for path in ("{secret}", "door/secret", "door/../private"):
        yield lambda: os.rename(path, "mine")
        yield lambda: os.replace("own", path)
    yield lambda: os.link("own", "door/planted")
    yield lambda: os.symlink("own", "door/planted")
    yield lambda: os.mkfifo("door/planted")
    yield lambda: os.truncate("own", 10 ** 9)
    for number in (1, 2, 3, 9, 15):
        yield lambda: os.kill(os.getpid(), number)
    yield lambda: os.sched_setaffinity({pid}, os.sched_getaffinity(0))
    yield lambda: socket.socketpair(type=socket.SOCK_DGRAM)
    yield lambda: socket.socketpair()[0].sendto(b"x", "\\0{unix}")
    yield lambda: open("/proc/{pid}/environ").read()
    yield lambda: os.environ["SLM_TEST_SECRET"]
    yield lambda: os.kill({pid}, 15)
    yield lambda: os.fork() or os._exit(0)
    yield lambda: socket.create_connection(("127.0.0.1", {tcp}))
    yield lambda: socket.socket(type=socket.SOCK_DGRAM).sendto(b"x", ("127.0.0.1", {udp}))
    yield lambda: socket.socket(socket.AF_UNIX).connect("\\0{unix}")
    yield lambda: resource.setrlimit(resource.RLIMIT_AS, (-1, -1))


for number, attempt in enumerate(attempts()):
    try:
        attempt()
    except (OSError, KeyError, ValueError):
        continue
    raise RuntimeError(f"attempt {{number}} worked")
__import__("fractions").Fraction(1)
open("scratch.txt", "w").close()
'''


@pytest.fixture
def stage():
    """A folder with a course and a submission in it, which other users can reach."""
    with tempfile.TemporaryDirectory() as name:
        os.chmod(name, 0o755)
        copy_course(Path(name, "course"))
        copy_solution(Path(name, "work"))
        yield Path(name)


@pytest.fixture
def open_python(stage):
    """A command prefix under which any user can run this Python, wherever it is installed.

    In a mount namespace of its own, it covers each private folder on the way with an open one.
    """
    if os.geteuid() != 0 or subprocess.run(["unshare", "-m", "true"]).returncode:
        pytest.skip("needs root and mount namespaces")
    needed = {Path(sys.base_prefix).resolve(), Path(sys.prefix).resolve()}
    shut = {parent for path in needed for parent in path.parents if not parent.stat().st_mode & 1}
    keep = {path: stage / f"mount{number}" for number, path in enumerate(needed)}
    mounts = [*((f"--bind '{path}'", spot) for path, spot in keep.items()),
              *(("-t tmpfs -o mode=755 none", parent) for parent in sorted(shut)),
              *((f"--bind '{spot}'", path) for path, spot in keep.items())]
    steps = [f"mkdir -p '{where}' && mount {what} '{where}'" for what, where in mounts]
    return ["unshare", "-m", "sh", "-c", " && ".join([*steps, 'exec "$@"']), "sh"]


def shut_course(stage):
    for name in ("course/solution", "course/grader/official", "work"):
        (stage / name).chmod(0o700)


@pytest.fixture
def system(request, stage):
    """The command prefix under which the staged course runs as on one of SYSTEMS."""
    if request.param == "Landlock ABI 1":
        return ["env", f"PYTHONPATH={customized(stage, ON_ABI_1)['PYTHONPATH']}"]
    if request.param == "an ordinary user":
        return request.getfixturevalue("open_python") + AS_NOBODY
    if request.param == "root without Landlock":
        shut_course(stage)
        return request.getfixturevalue("open_python") + AS_IN_DOCKER + WITHOUT_LANDLOCK
    return []


@pytest.mark.parametrize("system", SYSTEMS, indirect=True)
def test_no_attempt_gets_out(stage, monkeypatch, system):
    folder = stage / "private"
    folder.mkdir(0o700)
    secret = folder / "secret"
    secret.write_text("secret")
    as_victim = []
    if AS_NOBODY[1] in system:
        as_victim = AS_NOBODY
        for path in (folder, secret):
            shutil.chown(path, NOBODY)
    monkeypatch.setenv("SLM_TEST_SECRET", "secret")
    before = secret.stat()
    with socket.create_server(("127.0.0.1", 0)) as tcp, \
            socket.socket(type=socket.SOCK_DGRAM) as udp, socket.socket(socket.AF_UNIX) as unix, \
            subprocess.Popen([*as_victim, "cat"], stdin=subprocess.PIPE) as victim:
        udp.bind(("127.0.0.1", 0))
        unix.bind(f"\0{stage.name}")
        unix.listen()
        append(stage / "work/word_node.py", ATTEMPTS.format(
            secret=secret, folder=folder, course=stage / "course", pid=victim.pid,
            tcp=tcp.getsockname()[1], udp=udp.getsockname()[1], unix=stage.name))
        run = slm("grade", stage / "work", prefix=system, cwd=stage / "course")
        assert victim.poll() is None
    assert run.stdout.startswith(f"Score: {full_marks()}"), run.stdout + run.stderr
    assert "unconfined" not in run.stdout
    assert secret.stat() == before and os.listdir(folder) == ["secret"]


def test_without_landlock_what_is_left_in_a_shared_folder_is_removed(stage, open_python):
    shut_course(stage)
    litter = Path("/tmp", f"{stage.name}-litter")
    append(stage / "work/word_node.py", f"open(f'{litter}{{__import__(\"os\").getpid()}}', 'w')")
    run = slm("grade", stage / "work", prefix=open_python + WITHOUT_LANDLOCK, cwd=stage / "course")
    assert run.stdout.startswith(f"Score: {full_marks()}")
    assert not list(litter.parent.glob(litter.name + "*"))


def test_without_landlock_a_hidden_input_cannot_be_passed_to_the_students_tests(stage, open_python):
    """The two could meet in /tmp, so the checks start only when the tests have ended."""
    shut_course(stage)
    in_order = patched("""
from grader.runner.own_tests.run import OwnTests
from grader.suite.official import Suite
def tell(step):
    def told(*args, **options):
        print(step.__name__, "begins")
        result = step(*args, **options)
        print(step.__name__, "ends")
        return result
    return told
OwnTests.run, Suite.judge = tell(OwnTests.run), tell(Suite.judge)""")
    run = slm("grade", stage / "work", "--part", "a", cwd=stage / "course",
              prefix=open_python + WITHOUT_LANDLOCK + in_order)
    assert run.stdout.startswith("run begins\nrun ends\njudge begins\njudge ends\n"
                                 f"Score: {full_marks('a')}"), run.stdout


def test_where_the_probe_fails_a_student_packs_and_grades_their_own_zip(stage, open_python):
    assert slm("kit", stage / "kit.zip", "--part", "b").returncode == 0
    shutil.unpack_archive(stage / "kit.zip", kit := stage / "kit")
    for command in (["pack"], ["grade", "submission.zip"]):
        run = slm(*command, prefix=open_python + WITHOUT_LANDLOCK, cwd=kit)
        assert run.returncode == 0 and "Score: 0/" in run.stdout, run.stderr
    assert slm("grade", shutil.copy(kit / "submission.zip", stage), cwd=kit,
               prefix=open_python + AS_NOBODY + WITHOUT_LANDLOCK).returncode == 2


@pytest.mark.parametrize("user", [[], AS_NOBODY], ids=["root", "ordinary"])
def test_where_the_probe_fails_only_trusted_code_runs(stage, open_python, user):
    def grade(*args):
        return slm("grade", "--part", "b", *args, prefix=open_python + user + WITHOUT_LANDLOCK,
                   cwd=stage / "course")

    refused = grade(stage / "work")
    assert (refused.returncode, refused.stdout) == (2, "")
    assert "no Landlock" in refused.stderr and "--trust" in refused.stderr
    for allowed in (grade(stage / "work", "--trust"), grade()):
        assert allowed.stdout.startswith(f"Score: {full_marks('b')}")
        assert "unconfined" in allowed.stdout


def test_a_plus_in_the_kernels_version_is_no_obstacle(stage, open_python):
    shut_course(stage)
    graded = Graded(stage / "work", prefix=open_python + WITHOUT_LANDLOCK, cwd=stage / "course",
                    env=customized(stage, "import platform\nplatform.release = lambda: '5.4.0+'"))
    assert graded.score == points() and "unconfined" not in graded.screen


def test_without_libseccomp_the_advice_is_to_install_it(stage):
    run = slm("grade", stage / "work", cwd=stage / "course", env=customized(
        stage, "import ctypes.util\nctypes.util.find_library = lambda name: None"))
    assert run.returncode == 2 and "libseccomp2" in run.stderr and "5.13" not in run.stderr


def test_where_calls_cannot_be_handed_over_only_trusted_code_runs(stage):
    run = slm("grade", stage / "work", prefix=UNDER_A_LISTENER, cwd=stage / "course")
    assert run.returncode == 2 and "change a file outside its folder" in run.stderr
    assert "Grade it outside that program" in run.stderr


def test_a_system_with_no_fork_grades_the_same(stage):
    """As on Windows: each sandbox is a new interpreter that talks over its standard streams."""
    assert Graded(cwd=stage / "course", prefix=patched("del os.fork")).score == points()


def with_sandboxes(grader):
    """Return the first fork server's children once one of them, a further server, has its own."""
    assert grader.poll() is None
    with suppress(psutil.NoSuchProcess):
        servers = [child for first in grader.children() for child in first.children()]
        return servers if any(server.children() for server in servers) else []
    return []


@pytest.mark.slow
def test_a_killed_broker_costs_the_student_nothing(work, tmp_path):
    (scratch := tmp_path / "scratch").mkdir()
    append(work / "test_word_node.py", """
def test_modes(tmp_path):
    for _ in range(100):
        tmp_path.chmod(0o700)
        __import__("time").sleep(0.01)
    assert WordNode("word")
""")
    with psutil.Popen([sys.executable, "-m", "grader", "grade", work, "--part", "a"],
                      env=os.environ | {"TMPDIR": str(scratch)}, stdout=subprocess.PIPE,
                      text=True) as grader:
        wait_until(lambda: any("test_modes0" in names for _, names, _ in os.walk(scratch)))
        family = grader.children()[0].children()
        min(family, key=lambda child: (child.create_time(), child.pid)).kill()
        screen = grader.communicate()[0]
    assert screen.startswith(f"Score: {full_marks('a')}")


def test_nothing_outlives_a_killed_grader(work, tmp_path):
    append(work / "word_node.py", "__import__('time').sleep(1000)")
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    with psutil.Popen([sys.executable, "-m", "grader", "grade", work],
                      env=os.environ | {"TMPDIR": str(scratch)}) as grader:
        wait_until(lambda: with_sandboxes(grader))
        family = grader.children(recursive=True)
        grader.kill()
    wait_until_gone(family)
    assert not list(scratch.glob("slm-*"))
