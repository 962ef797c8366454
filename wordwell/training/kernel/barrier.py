"""Where threads wait for each other without leaving compiled code, since Python would take them in turn."""

import os
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numpy.typing import NDArray

from wordwell.compiled.jit import inline, lean_kernel
from wordwell.compiled.llvm import INT, at, call, operation

ARRIVALS, PASSED, BROKEN = 0, 16, 17  # the count that all write has a cache line of its own
_COUNTER = types.CPointer(types.int64)


def new_barrier() -> NDArray:
    return np.zeros(BROKEN + 1, np.int64)


@operation(types.int64, _COUNTER)
def count_up(builder: Any, counter: Any) -> Any:
    """Returns the count before."""
    return builder.atomic_rmw("add", counter, ir.IntType(64)(1), "acq_rel")


@operation(types.int64, _COUNTER)
def _read(builder: Any, counter: Any) -> Any:
    return builder.load_atomic(counter, "acquire", 8)


@operation(types.void)
def _give_way(builder: Any) -> None:
    call(builder, "SwitchToThread" if os.name == "nt" else "sched_yield", INT)


@inline
def wait(barrier: NDArray, threads: int) -> bool:
    """Until all have come. False if the barrier was broken, because one of them never will."""
    turn, earlier = divmod(count_up(at(barrier, ARRIVALS)), threads)
    if earlier == threads - 1:
        count_up(at(barrier, PASSED))
    while _read(at(barrier, PASSED)) == turn and not _read(at(barrier, BROKEN)):
        _give_way()
    return not _read(at(barrier, BROKEN))


@lean_kernel
def wait_from_python(barrier: NDArray, threads: int) -> bool:
    return wait(barrier, threads)
