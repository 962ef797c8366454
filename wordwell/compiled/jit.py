"""The decorators for compiled code, with a disk cache that is never stale."""

import functools
import hashlib
import inspect
import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
import platformdirs

# NaN and infinity keep their meaning, so that divergence can be seen; the rest of fast-math is on.
_OPTIONS: Any = {"error_model": "numpy", "fastmath": {"nsz", "arcp", "contract", "reassoc", "afn"}}
_njit: Any = numba.njit  # its stubs lack some of the options
_COMPILES = re.compile(rb"^(from|import) (numba|wordwell\.compiled)", re.MULTILINE)


def kernel(function: Callable[..., Any], **options: bool) -> Any:
    """Compile on first use, release the GIL, and cache on disk.

    A function made in a factory may close over plain constants, never over other functions.
    """
    # Numba numbers the variants of one name in one index file, which two processes can corrupt.
    for cell in function.__closure__ or ():
        function.__qualname__ += f"_{cell.cell_contents}"
    compiled = _njit(nogil=True, **_OPTIONS, **options)(function)
    before = numba.config.CACHE_DIR  # type: ignore[attr-defined]
    numba.config.CACHE_DIR = str(_cache_folder(Path(inspect.getfile(function)).parent))  # type: ignore[attr-defined]
    try:
        compiled.enable_caching()
    finally:
        numba.config.CACHE_DIR = before  # type: ignore[attr-defined]
    return compiled


def lean_kernel(function: Callable[..., Any]) -> Any:
    """A kernel that allocates nothing, and so need not count references to arrays that threads share."""
    return kernel(function, _nrt=False)


def inline(function: Callable[..., Any]) -> Any:
    """A helper that LLVM inlines into the kernels that call it."""
    return _njit(forceinline=True, no_cfunc_wrapper=True, **_OPTIONS)(function)


@functools.cache
def _cache_folder(package: Path) -> Path:
    """Numba misses edits to a callee in another file, so the folder is named for all kernel sources."""
    files = sorted({*Path(__file__).parent.glob("*.py"), *package.glob("*.py")})
    sources = [text for file in files if _COMPILES.search(text := file.read_bytes())]
    root = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_path("wordwell") / "kernels"
    return Path(root) / hashlib.sha256(b"".join(sources)).hexdigest()[:16]
