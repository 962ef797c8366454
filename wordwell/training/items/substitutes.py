"""The served vectors of items, in which the nearest is what can stand in an item's place."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from wordwell.training.recipe import fusion
from wordwell.vectors.analysis.alignment import unit_rows

NEIGHBOURS = {"near": 0.5, "wide": 1.0}  # their weights, beside 1 for an item's own row
SURE_COUNT = 1  # at which half of a vector's squared length is direction, and half is doubt


def smoothed(arrays: dict[str, NDArray], counts: NDArray, trained: NDArray) -> NDArray:
    """Each row with those of its neighbours by counts.

    An item that was sold once has learnt little but that one basket. Its buyer's other purchases, and the
    company that those keep, say more.
    """
    weights = fusion.word_weights(counts, trained)
    rows = fusion.standardized(arrays["input_rows"], weights)
    total = rows.copy()
    for name, weight in NEIGHBOURS.items():
        others, cosines = arrays[f"{name}_rows"], arrays[f"{name}_cosines"]
        starts = np.arange(len(rows) + 1) * others.shape[1]
        total += weight * unit_rows(
            csr_array((cosines.ravel() ** 2, others.ravel().clip(min=0), starts), (len(rows),) * 2) @ rows
        )
    return fusion.fuse([unit_rows(total)], [1], weights, max(1, rows.shape[1] - 1))


def with_doubt(directions: NDArray, counts: NDArray, dim: int) -> NDArray:
    """With a last column for how little is known, so that chance makes no rare item a bestseller's twin."""
    sure = ((counts + 0.5) / (counts + 0.5 + SURE_COUNT))[:, None]
    return np.hstack([np.sqrt(sure) * unit_rows(directions), np.sqrt(1 - sure)], dtype=np.float32)[:, :dim]
