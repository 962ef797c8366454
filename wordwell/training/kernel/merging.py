"""The merge of the threads' private rows."""

import numpy as np

from wordwell.compiled.jit import inline
from wordwell.training.kernel.buffers import View
from wordwell.training.simd.floats import VECTOR_BYTES, get, one_vector, put, times, total

TURN_ROWS = 16  # that one thread merges in a row. Taking turns gives each its share of those that changed


@inline
def merge_rows(view: View, thread: int, threads: int, rows: int, gain: float, spare: int) -> None:
    """One thread's part of the first `rows`: add all threads' changes to each, and hand it back to them.

    `spare` is the address of a row to work in.

    Changes that point different ways are different lessons, and add up. Changes that point the same way
    are one lesson that each thread learnt for itself, and a sum would overshoot. The ratio
    Σ|change|² / |Σ change|² is 1 in the first case and 1 / threads in the second, so the sum is scaled by
    it, though never by more than 1.
    """
    gap, zero = view.private_rows * view.row_bytes, one_vector()
    private = view.private - thread * gap
    for turn in range(thread * TURN_ROWS, rows, threads * TURN_ROWS):
        for row in range(turn, min(turn + TURN_ROWS, rows)):
            aparts = togethers = zero
            for column in range(view.row_bytes // VECTOR_BYTES):
                offset = row * view.row_bytes + column * VECTOR_BYTES
                before, change = get(zero, view.shared + offset), zero
                for other in range(threads):
                    own = get(zero, private + other * gap + offset) - before
                    change, aparts = change + own, aparts + own * own
                togethers = togethers + change * change
                put(spare + column * VECTOR_BYTES, change)
            apart = np.float32(gain) * total(aparts)
            if apart == 0:
                continue
            scale = apart / max(apart, total(togethers))
            for column in range(view.row_bytes // VECTOR_BYTES):
                offset = row * view.row_bytes + column * VECTOR_BYTES
                merged = get(zero, view.shared + offset) + times(
                    get(zero, spare + column * VECTOR_BYTES), scale
                )
                put(view.shared + offset, merged)
                for other in range(threads):
                    put(private + other * gap + offset, merged)
