"""Compiled kernels on disk. The cache is never stale, and trouble with it costs only a compilation."""

import functools
import hashlib
import inspect
import os
import pickle
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba
import platformdirs
from numba.core.caching import FunctionCache

from wordwell.compiled.llvm import CPU_FEATURES

_config: Any = numba.config  # its settings are made at import, so its stubs lack them


class _ForgivingCache(FunctionCache):
    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            return super().load_overload(sig, target_context)
        except (EOFError, pickle.UnpicklingError):  # Numba does not sync, so a power cut can empty a file
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(OSError):
            super().save_overload(sig, data)


def keep_on_disk(compiled: Any) -> None:
    before = _config.CACHE_DIR
    _config.CACHE_DIR = str(_folder(Path(inspect.getfile(compiled.py_func)).parent))
    with suppress(RuntimeError):  # no folder can be written
        compiled._cache = _ForgivingCache(compiled.py_func)
    _config.CACHE_DIR = before


@functools.cache
def _folder(package: Path) -> Path:
    """Named for all that decides the code, since Numba misses an edit to a callee in another file, and
    mixes up the files of two kinds of processor that write at once."""
    files = sorted({*Path(__file__).parent.glob("*.py"), *package.glob("*.py")})
    name = hashlib.sha256(f"{numba.__version__} {CPU_FEATURES}".encode())
    for file in files:
        name.update(file.read_bytes())
    root = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_path("wordwell") / "kernels"
    return Path(root) / name.hexdigest()[:16]
