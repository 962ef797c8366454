"""The code for the other width of vector, 8 lanes or 16, computes the same: LLVM splits what is too wide."""

import os
import subprocess
import sys
from pathlib import Path

AT_THE_OTHER_WIDTH = """
import sys, pytest
from llvmlite import ir
from wordwell.training.simd import loops
loops.LANES = 8 if loops.LANES == 16 else 16
loops.VECTOR = ir.VectorType(ir.FloatType(), loops.LANES)
sys.exit(pytest.main(sys.argv[1:]))
"""


def test_every_mode_follows_its_formula_at_the_other_width(tmp_path):
    formulas = Path(__file__).with_name("test_kernel.py"), "-k", "formula"
    command = [sys.executable, "-c", AT_THE_OTHER_WIDTH, "-q", "-p", "no:cacheprovider", *formulas]
    own_cache = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    result = subprocess.run(command, env=own_cache, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout
