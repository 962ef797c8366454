"""How many cores and how much memory this process may use, under a container, systemd or Slurm or not."""

import math
import os
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

import psutil

CGROUP = Path("/sys/fs/cgroup")
MEMBERSHIP = Path("/proc/self/cgroup")


def usable_cores(cgroup: Path = CGROUP, membership: Path = MEMBERSHIP) -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    for group in _groups(cgroup, membership, "cpu"):
        match _limits(group, "cpu.max", "cpu.cfs_quota_us", "cpu.cfs_period_us"):
            case [quota, period]:
                cores = min(cores, math.ceil(quota / period))
    return cores


def usable_memory(cgroup: Path = CGROUP, membership: Path = MEMBERSHIP) -> int:
    """Past `memory.high` a process is not killed, but slowed almost to a halt."""
    names = ("memory.max", "memory.high", "memory.limit_in_bytes")
    limits = [limit for group in _groups(cgroup, membership, "memory") for limit in _limits(group, *names)]
    return min([psutil.virtual_memory().total, *limits])


def _groups(cgroup: Path, membership: Path, controller: str) -> Iterator[Path]:
    """This process's cgroup and all above it, in v2 and in v1. The limits of each apply."""
    yield from (cgroup, cgroup / controller)
    for line in membership.read_text().splitlines() if membership.exists() else ():
        _, controllers, path = line.split(":", 2)
        if not controllers or controller in controllers.split(","):
            root, own = cgroup / controller if controllers else cgroup, PurePosixPath(path.lstrip("/"))
            yield from (root / group for group in (own, *own.parents))


def _limits(group: Path, *names: str) -> list[int]:
    """The numbers in those files that exist. "max" and -1 mean no limit."""
    files = [group / name for name in names if (group / name).exists()]
    return [int(word) for file in files for word in file.read_text().split() if word.isdigit()]
