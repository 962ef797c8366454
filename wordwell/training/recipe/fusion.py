"""Two vectors for each word, fused into one by their principal components."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from wordwell.training.recipe.collocates import Collocates
from wordwell.vectors.analysis.alignment import blocks, unit_rows

FITTED_WORDS = 30_000  # the first; rarer ones would add mostly noise to the mean and the components
COUNT_POWER = 0.7  # by which words weigh in those. More favours the neighbours of common words over the rare
OUTPUT_WEIGHTS = 0.9, 0.75, 0.6, 0.45, 0.3, 0.15
MOST_COLLOCATES = 0.12  # of nearest neighbours
PROBED_WORDS, ANSWERING_WORDS = slice(50, 1050), 10_000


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
    return _project(sides, _components(_moments(sides, weights), sides, scales, dim))


def output_weight(sides: Sequence[NDArray], weights: NDArray, collocates: Collocates) -> float:
    """The highest at which few words get a collocate as their nearest neighbour.

    Output rows add what a word is about, but also pull together the words that predict each other, and
    the more so the less text there is.
    """
    moments, sides = _moments(sides, weights), [side[:ANSWERING_WORDS] for side in sides]
    words = np.arange(len(sides[0]))[PROBED_WORDS]
    for weight in OUTPUT_WEIGHTS:
        vectors = unit_rows(_project(sides, _components(moments, sides, (1, weight), sides[0].shape[1])))
        cosines = vectors[words] @ vectors.T
        cosines[np.arange(len(words)), words] = -1
        if not len(words) or collocates.share(words, cosines.argmax(axis=1)) <= MOST_COLLOCATES:
            return weight
    return 0


def _moments(sides: Sequence[NDArray], weights: NDArray) -> NDArray:
    joined = np.hstack([side[: len(weights)] for side in sides]) * np.sqrt(weights)[:, None]
    return (joined.T @ joined).astype(np.float64)


def _components(moments: NDArray, sides: Sequence[NDArray], scales: Sequence[float], dim: int) -> NDArray:
    by_column = np.repeat(scales, [side.shape[1] for side in sides]) / np.linalg.norm(scales)
    strongest_first = np.linalg.eigh(moments * np.outer(by_column, by_column))[1][:, ::-1]
    return (by_column[:, None] * strongest_first[:, :dim]).astype(np.float32)


def _project(sides: Sequence[NDArray], components: NDArray) -> NDArray:
    vectors = np.empty((len(sides[0]), components.shape[1]), np.float32)
    for part in blocks(len(vectors)):
        vectors[part] = np.hstack([side[part] for side in sides]) @ components
    return vectors
