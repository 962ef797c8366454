"""The decorators for compiled code."""

from collections.abc import Callable
from typing import Any

import numba

from wordwell.compiled.cache import keep_on_disk

# NaN and infinity keep their meaning, so that divergence can be seen; the rest of fast-math is on.
_OPTIONS: Any = {"error_model": "numpy", "fastmath": {"nsz", "arcp", "contract", "reassoc", "afn"}}
_njit: Any = numba.njit  # its stubs lack some of the options


def kernel(function: Callable[..., Any], **options: bool) -> Any:
    """Compile on first use, release the GIL, and cache on disk.

    A function made in a factory may close over plain constants, never over other functions.
    """
    # Numba numbers the variants of one name in one index file, which two processes can corrupt.
    for cell in function.__closure__ or ():
        function.__qualname__ += f"_{cell.cell_contents}"
    compiled = _njit(nogil=True, **_OPTIONS, **options)(function)
    keep_on_disk(compiled)
    return compiled


def lean_kernel(function: Callable[..., Any]) -> Any:
    """A kernel that allocates nothing, and so need not count references to arrays that threads share."""
    return kernel(function, _nrt=False)


def inline(function: Callable[..., Any]) -> Any:
    """A helper that LLVM inlines into the kernels that call it."""
    return _njit(forceinline=True, no_cfunc_wrapper=True, **_OPTIONS)(function)
