"""Limits that are set deep in the cgroup tree, as systemd and Slurm set them."""

import pytest

from wordwell.machine import usable_cores, usable_memory

SYSTEMD = {
    "self": "0::/system.slice/wordwell.service\n",
    "system.slice/memory.max": "3000000\n",
    "system.slice/wordwell.service/memory.max": "max\n",
    "system.slice/wordwell.service/cpu.max": "50000 100000\n",
    "system.slice/other.service/memory.max": "1000\n",
}
SLURM_V1 = {
    "self": "5:memory:/slurm/job_7/step_0\n3:cpu,cpuacct:/slurm/job_7\n1:name=systemd:/user\n",
    "memory/memory.limit_in_bytes": "9223372036854771712\n",
    "memory/slurm/job_7/memory.limit_in_bytes": "3000000\n",
    "memory/user/memory.limit_in_bytes": "1000\n",
    "cpu/slurm/job_7/cpu.cfs_quota_us": "100000\n",
    "cpu/slurm/job_7/cpu.cfs_period_us": "100000\n",
}


@pytest.mark.parametrize("files", [SYSTEMD, SLURM_V1], ids=["systemd", "slurm"])
def test_the_tightest_limit_on_the_way_to_the_root_applies(tmp_path, files):
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    own = tmp_path / "self"
    assert (usable_cores(tmp_path, own), usable_memory(tmp_path, own)) == (1, 3_000_000)
