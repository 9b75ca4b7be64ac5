"""How many cores this process can keep busy, and which it runs on.

Dask and loky each have a count, but neither sees a quota on a cgroup above the process's own.
"""
import ctypes
import math
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

PROCESS = Path("/proc/self")
# By the type of file system: the files that hold a quota and then its period.
QUOTA_FILES = {"cgroup": ["cpu.cfs_quota_us", "cpu.cfs_period_us"], "cgroup2": ["cpu.max"]}


def count_cores() -> int:
    """Return the cores that we may run on, or the container's CPU quota if that is less."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min([cores or 1, *_quotas()])


@contextmanager
def on_one_core() -> Iterator[None]:
    """Keep this thread on the core that it has. A sandbox that it opens joins it there.

    The two only ever take turns, and to wake another core for each turn costs more than the turn.
    """
    if sys.platform != "linux":
        yield
        return
    allowed = os.sched_getaffinity(0)
    with suppress(OSError):
        os.sched_setaffinity(0, [ctypes.CDLL(None).sched_getcpu()])
    try:
        yield
    finally:
        with suppress(OSError):
            os.sched_setaffinity(0, allowed)


def join_this_thread(pid: int) -> None:
    """Have a process run on the same cores as the calling thread."""
    if sys.platform == "linux":
        with suppress(OSError):
            os.sched_setaffinity(pid, os.sched_getaffinity(0))


def _quotas() -> Iterator[int]:
    """Yield the quota, in whole cores, of each cgroup around us that has one."""
    with suppress(OSError, ValueError):  # Only Linux has cgroups.
        for folder, names in _cgroups():
            with suppress(OSError, ValueError):  # No quota is a missing file, "max" or -1.
                quota, period = (int(word) for name in names
                                 for word in (folder / name).read_text().split())
                if quota > 0:
                    yield math.ceil(quota / period)


def _cgroups() -> Iterator[tuple[Path, list[str]]]:
    """Yield the folder and the quota files of our cgroups, and of those above them."""
    ours = {}
    for line in (PROCESS / "cgroup").read_text().splitlines():
        _, controllers, path = line.split(":", 2)
        if not controllers or "cpu" in controllers.split(","):
            ours["cgroup" if controllers else "cgroup2"] = Path(path)
    for line in (PROCESS / "mountinfo").read_text(errors="replace").splitlines():
        mount, _, file_system = line.partition(" - ")
        root, mount_point = mount.split()[3:5]  # A container's mount shows only a subtree.
        kind = file_system.partition(" ")[0]
        if kind in ours and ours[kind].is_relative_to(root):
            group = ours[kind].relative_to(root)
            for each in (group, *group.parents):
                yield mount_point / each, QUOTA_FILES[kind]
