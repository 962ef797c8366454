"""Two vectors for each word, fused into one by their principal components."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from wordwell.vectors.analysis.alignment import blocks, unit_rows

FITTED_WORDS = 30_000  # the first; rarer ones would add mostly noise to the mean and the components
COUNT_POWER = 0.7  # by which words weigh in those. More favours the neighbours of common words over the rare


def word_weights(counts: NDArray, trained: NDArray) -> NDArray:
    weights = (trained * np.maximum(counts, 1) ** COUNT_POWER)[:FITTED_WORDS]
    return (weights / weights.sum()).astype(np.float32)


def standardized(rows: NDArray, weights: NDArray, center: bool = True) -> NDArray:
    """At unit length, about their weighted mean."""
    rows = unit_rows(rows)
    if center:
        mean = weights @ rows[: len(weights)]
        for part in blocks(len(rows)):
            rows[part] = unit_rows(rows[part] - mean)
    return rows


def fuse(sides: Sequence[NDArray], scales: Sequence[float], weights: NDArray, dim: int) -> NDArray:
    """The sides at their scales, side by side, cut back to the `dim` components that hold most of them."""
    by_column = np.repeat(scales, [side.shape[1] for side in sides]).astype(np.float32) / np.linalg.norm(
        scales
    )
    fitted = np.hstack([side[: len(weights)] for side in sides]) * np.sqrt(weights)[:, None]
    fitted *= by_column
    if len(fitted) < fitted.shape[1]:  # so few words have fewer components, which are found far sooner
        strongest_first = np.linalg.svd(fitted, full_matrices=False)[2].T
    else:
        strongest_first = np.linalg.eigh((fitted.T @ fitted).astype(np.float64))[1][:, ::-1]
    components = np.zeros((len(by_column), dim), np.float32)
    components[:, : strongest_first.shape[1]] = by_column[:, None] * strongest_first[:, :dim]
    vectors = np.empty((len(sides[0]), dim), np.float32)
    for part in blocks(len(vectors)):
        vectors[part] = np.hstack([side[part] for side in sides]) @ components
    return vectors
