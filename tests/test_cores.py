"""The number of workers follows the container's CPU quota."""
import os
import tempfile
from pathlib import Path

import pytest
from class_harness import RIGHT, write
from harness import patched, remove_cgroup, slm

from grader.system import cores

TELL_OF_WORKERS = patched("""
def tell(event, args):
    if event == "subprocess.Popen" and "-I" in args[1]:
        print("A worker starts.")
sys.addaudithook(tell)
""")
V1 = {"cpu.cfs_period_us": "100000\n"}


@pytest.mark.parametrize("ours, root, kind, files, expected", [
    ("0::/", "/", "cgroup2", {"cpu.max": "250000 100000\n"}, 3),
    ("0::/", "/", "cgroup2", {"cpu.max": "max 100000\n"}, 64),
    ("0::/", "/", "cgroup2", {"cpu.max": "9900000 100000\n"}, 64),
    ("0::/pod/job", "/", "cgroup2",
     {"pod/cpu.max": "200000 100000\n", "pod/job/cpu.max": "800000 100000\n"}, 2),
    ("3:cpu,cpuacct:/box/1", "/box/1", "cgroup", V1 | {"cpu.cfs_quota_us": "50000\n"}, 1),
    ("3:cpu:/box/1/job\n2:cpuset:/", "/box/1", "cgroup", V1 | {"cpu.cfs_quota_us": "400000\n"}, 4),
    ("3:cpu:/", "/", "cgroup", V1 | {"cpu.cfs_quota_us": "-1\n"}, 64),
])
def test_each_layout_of_cgroups(tmp_path, monkeypatch, ours, root, kind, files, expected):
    mount = write(tmp_path / "mount", files)
    write(tmp_path, {"cgroup": f"{ours}\n",
                     "mountinfo": f"37 36 0:33 {root} {mount} rw shared:9 - {kind} cgroup rw\n"})
    monkeypatch.setattr(cores, "PROCESS", tmp_path)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64), raising=False)
    assert cores.count_cores() == expected


@pytest.fixture
def one_core():
    """A command prefix that enters a cgroup inside one that allows a single core."""
    ours = Path("/proc/self/cgroup").read_text().split() if os.path.exists("/proc/self") else []
    groups = dict(line.split(":", 2)[1:] for line in ours)
    parent = f"/sys/fs/cgroup/cpu{groups.get('cpu', '/absent')}"
    if not os.access(parent, os.W_OK):
        pytest.skip("needs to make version 1 cgroups")
    outer = Path(tempfile.mkdtemp(prefix="slm-", dir=parent))
    (outer / "cpu.cfs_quota_us").write_text((outer / "cpu.cfs_period_us").read_text())
    (outer / "inner").mkdir()
    yield ["sh", "-c", f'echo $$ > {outer}/inner/cgroup.procs && exec "$@"', "sh"]
    remove_cgroup(outer / "inner")
    outer.rmdir()


def test_a_quota_of_one_core_gives_one_worker(desk, one_core):
    path = desk.download({f"student-{n}/sums.py": f"{RIGHT}# {n}\n" for n in range(4)})
    run = slm("class", path, "--out", desk.out, prefix=[*one_core, *TELL_OF_WORKERS],
              cwd=desk.course)
    assert run.returncode == 0 and run.stdout.count("A worker starts.") == 1
