"""The short run of the fault test: each kind of fault once. benchmarks/faults.py is the long one."""

import pytest

from tests.system.faults import run_faults
from tests.system.processes import queue_program


@pytest.mark.skipif(not queue_program(), reason="neither valkey-server nor redis-server is on PATH")
def test_nothing_acknowledged_is_lost_whatever_is_killed(tmp_path):
    figures = run_faults(tmp_path, count=9, seed=1)
    assert figures["jobs succeeded"] > 0
    assert figures["queries"] > 0
