"""How many cores and how much memory this process may use, inside a container or not."""

import math
import os
from pathlib import Path

import psutil

CGROUP = Path("/sys/fs/cgroup")


def usable_cores(cgroup: Path = CGROUP) -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    match _limits(cgroup, "cpu.max", "cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"):
        case [quota, period]:
            return min(cores, math.ceil(quota / period))
    return cores


def usable_memory(cgroup: Path = CGROUP) -> int:
    return min(
        [psutil.virtual_memory().total, *_limits(cgroup, "memory.max", "memory/memory.limit_in_bytes")]
    )


def _limits(cgroup: Path, *names: str) -> list[int]:
    """The numbers in those files of cgroup v2 and v1 that exist. "max" and -1 mean no limit."""
    files = [cgroup / name for name in names if (cgroup / name).exists()]
    return [int(word) for file in files for word in file.read_text().split() if word.isdigit()]
