"""The rows being trained, and how threads share them.

All rows lie in one array, the busiest first. Threads that wrote the busy rows in common would fight over
their cache lines, so each has private copies of them, merged between rounds. The other rows are seldom
wanted by two threads at once, and are shared without locks. With every row private there is no race at
all, and the result repeats bit for bit.
"""

import contextlib
import mmap
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wordwell.compiled.jit import kernel
from wordwell.training.kernel.buffers import View
from wordwell.training.kernel.sampling import below, random_bits
from wordwell.training.simd.rows import padded_width
from wordwell.training.team import ALONE, Team
from wordwell.vectors.analysis.alignment import blocks

HUGE_PAGE = 2 << 20
BUSY = 1e-3  # visits for each kept token at which a row is worth a private copy
MERGE_VISITS = 16  # a thread visits a private row about this often between merges: fewer costs time
LONGEST_WAIT = 6  # but no row waits more than 2^this rounds
# Scales a merge: at 1 threads learn more slowly than one alone, and from 2 on a row never settles. A Huffman
# tree on more than two threads gets none, since its top would swing.
MERGE_GAIN = 1.7


def busy_rows(visits: NDArray) -> int:
    return int((visits >= BUSY).sum())


class Weights:
    def __init__(
        self, visits: NDArray, dim: int, threads: int, private_rows: int, has_tree: bool = False
    ) -> None:
        """`visits` is how often each row is expected to be used for each kept token."""
        order = np.argsort(-visits, kind="stable")
        self.places = np.empty(len(order), np.int32)
        self.places[order] = np.arange(len(order))
        self.dim, self.threads, self.private_rows = dim, threads, private_rows if threads > 1 else 0
        self.gain = 1.0 if has_tree and threads > 2 else MERGE_GAIN
        self._visits = visits[order[: self.private_rows][::-1]]
        self.memory = _zero_rows(len(order) + threads * self.private_rows, padded_width(dim))
        self.shared = self.memory[: len(order)]
        self.private = self.memory[len(order) :].reshape(threads, self.private_rows, self.memory.shape[1])

    def view(self, thread: int) -> View:
        private = self.private[thread].ctypes.data
        return View(self.shared.ctypes.data, private, self.private_rows, self.memory.strides[0])

    def add_noise(
        self, rows: int, columns: int, scale: float, seed: int, part: int = 0, parts: int = 1
    ) -> None:
        """To the first `columns` of the first `rows`: the seed's noise, within ±0.5 · scale / columns."""
        first, stop = rows * part // parts, rows * (part + 1) // parts
        _add_noise(self.shared, self.places[first:stop], first, columns, float(scale), np.uint64(seed))

    def write(self, rows: NDArray | slice, values: NDArray | np.float32) -> None:
        self.shared[self.places[rows], : values.shape[-1] if values.ndim else self.dim] = values

    def read(self, rows: slice) -> NDArray:
        return self.shared[self.places[rows], : self.dim]

    def means(self, starts: NDArray, rows: NDArray, team: Team = ALONE) -> NDArray:
        """For each i, the mean of `rows[starts[i] : starts[i + 1]]`."""
        means, places = np.zeros((len(starts) - 1, self.dim), np.float32), self.places[rows]
        team.each(
            lambda part: _means(self.shared, starts[part.start :], places, means[part]), blocks(len(means))
        )
        return means

    def hand_out(self, thread: int) -> None:
        """Give a thread the shared values of its private rows."""
        self.private[thread] = self.shared[: self.private_rows]

    def rows_due(self, rounds_done: NDArray, kept_per_round: float) -> NDArray:
        """How many rows to merge at each of these times. Rows half as busy are merged half as often."""
        wait = rounds_done & -rounds_done
        least = np.minimum(BUSY, MERGE_VISITS / (wait * kept_per_round))
        busy = len(self._visits) - np.searchsorted(self._visits, least)
        return np.where(wait >= 1 << LONGEST_WAIT, self.private_rows, busy)


@kernel
def _add_noise(shared: NDArray, places: NDArray, first: int, dim: int, scale: float, seed: np.uint64) -> None:
    seed = random_bits(seed, 0)
    for row, place in enumerate(places):
        values, counter = shared[place], (first + row) * dim
        for column in range(dim):
            values[column] += (
                (below(random_bits(seed, counter + column), 1 << 24) / 2**24 - 0.5) * scale / dim
            )


@kernel
def _means(shared: NDArray, starts: NDArray, places: NDArray, means: NDArray) -> None:
    for index in range(len(means)):
        share = np.float32(1 / (starts[index + 1] - starts[index]))
        for place in places[starts[index] : starts[index + 1]]:
            for column in range(means.shape[1]):
                means[index, column] += share * shared[place, column]


def _zero_rows(rows: int, width: int) -> NDArray:
    """Zeros on huge pages where the system has them: rows are visited at random, which strains the TLB."""
    # Private, since a shared mapping gets no huge pages. Windows has no such flags.
    flags: dict[str, Any] = (
        {"flags": mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS} if hasattr(mmap, "MAP_PRIVATE") else {}
    )
    memory = mmap.mmap(-1, 4 * rows * width + HUGE_PAGE, **flags)
    with contextlib.suppress(AttributeError, OSError):
        memory.madvise(mmap.MADV_HUGEPAGE)
    floats = np.frombuffer(memory, np.float32)
    skip = -floats.ctypes.data % HUGE_PAGE // 4
    return floats[skip : skip + rows * width].reshape(rows, width)
