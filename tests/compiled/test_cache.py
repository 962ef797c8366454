"""The disk cache of kernels, through real processes."""

import os
import subprocess
import sys

import pytest

KERNEL = """
from constants import STEP
from wordwell.compiled.jit import kernel

@kernel
def advance(number):
    return number + STEP
"""
ASK = "from sample import advance; print(advance(1), sum(advance.stats.cache_hits.values()))"


@pytest.fixture
def run(tmp_path):
    """Gives the kernel's answer, and whether it came from the cache."""
    (tmp_path / "sample.py").write_text(KERNEL)
    (tmp_path / "constants.py").write_text("STEP = 1")

    def run(before="", **variables):
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "kernels")} | variables
        command = [sys.executable, "-B", "-c", f"{before}\n{ASK}"]
        answer, hits = subprocess.check_output(command, cwd=tmp_path, env=environment).split()
        return int(answer), bool(int(hits))

    return run


def test_a_kernel_is_kept_until_any_file_beside_it_changes(run, tmp_path):
    assert [run(), run()] == [(2, False), (2, True)]
    (tmp_path / "constants.py").write_text("STEP = 5")
    assert run() == (6, False)


@pytest.mark.parametrize(
    "statement",
    [
        "from pack.simd.steps import STEP",
        "from ..simd.steps import (\n    STEP,\n)",
        "from pack.simd import STEP",
    ],
)
def test_a_kernel_follows_what_it_imports_from_other_folders_and_nothing_else(run, tmp_path, statement):
    files = {
        "sample.py": "from pack.kernel.loop import advance",
        "pack/kernel/loop.py": KERNEL.replace("from constants import STEP", statement),
        "pack/simd/__init__.py": "from .steps import STEP",
        "pack/simd/steps.py": "from pack import sizes\nSTEP = sizes.LANES",
        "pack/sizes.py": "LANES = 1",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert run() == (2, False)
    (tmp_path / "pack/kernel/unrelated.py").write_text("LANES = 3")
    assert run() == (2, True)
    (tmp_path / "pack/sizes.py").write_text("LANES = 5")
    assert run() == (6, False)


@pytest.mark.parametrize("ending", ["nbi", "nbc"])
def test_an_emptied_file_is_compiled_and_kept_anew(run, tmp_path, ending):
    run()
    [file] = tmp_path.rglob(f"*.{ending}")
    file.write_bytes(b"")
    assert [run(), run()] == [(2, False), (2, True)]


def test_a_kernel_runs_though_there_is_no_room_to_keep_it(run):
    assert run("import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))") == (2, False)


def test_a_kernel_runs_though_no_folder_can_be_made(run, tmp_path):
    (blocked := tmp_path / "__pycache__").touch()
    assert run(NUMBA_CACHE_DIR=str(blocked), XDG_CACHE_HOME=str(blocked)) == (2, False)
