"""The code for AVX-512's 16 lanes computes the same, on any processor: LLVM splits what is too wide."""

import os
import subprocess
import sys
from pathlib import Path

WITH_SIXTEEN_LANES = """
import sys, pytest
from llvmlite import ir
from wordwell.training.simd import loops
loops.LANES, loops.VECTOR = 16, ir.VectorType(ir.FloatType(), 16)
sys.exit(pytest.main(sys.argv[1:]))
"""


def test_every_mode_follows_its_formula_with_sixteen_lanes(tmp_path):
    formulas = f"{Path(__file__).with_name('test_kernel.py')}::test_each_mode_follows_its_formula"
    command = [sys.executable, "-c", WITH_SIXTEEN_LANES, "-q", "-p", "no:cacheprovider", formulas]
    own_cache = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    result = subprocess.run(command, env=own_cache, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout
