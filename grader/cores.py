"""How many cores this process can keep busy.

Dask and loky each have such a count, but neither sees a quota on a cgroup above the process's own.
"""
import math
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

PROCESS = Path("/proc/self")
# By the type of file system: the files that hold a quota and then its period.
QUOTA_FILES = {"cgroup": ["cpu.cfs_quota_us", "cpu.cfs_period_us"], "cgroup2": ["cpu.max"]}


def count_cores() -> int:
    """Return the cores that we may run on, or the container's CPU quota if that is less."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min([cores or 1, *_quotas()])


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
