"""Two vectors for each word, fused into one by their principal components."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from wordwell.training.team import ALONE, Team
from wordwell.vectors.analysis.alignment import blocks, unit_rows

FITTED_WORDS = 30_000  # the first; rarer ones would add mostly noise to the mean and the components
COUNT_POWER = 0.7  # by which words weigh in those. More favours the neighbours of common words over the rare


def word_weights(counts: NDArray, trained: NDArray) -> NDArray:
    weights = (trained * np.maximum(counts, 1) ** COUNT_POWER)[:FITTED_WORDS]
    return (weights / weights.sum()).astype(np.float32)


def standardized(rows: NDArray, weights: NDArray, center: bool = True, team: Team = ALONE) -> NDArray:
    """At unit length, about their weighted mean."""
    units = np.empty_like(rows)
    team.each(lambda part: np.copyto(units[part], unit_rows(rows[part])), blocks(len(rows)))
    if center:
        mean = np.einsum("i,ij->j", weights, units[: len(weights)])
        team.each(lambda part: np.copyto(units[part], unit_rows(units[part] - mean)), blocks(len(rows)))
    return units


def fuse(sides: Sequence[NDArray], scales: Sequence[float], weights: NDArray, dim: int) -> NDArray:
    """The sides at their scales, side by side, cut back to the `dim` components that hold most of them."""
    by_column = np.repeat(scales, [side.shape[1] for side in sides]).astype(np.float32) / np.linalg.norm(
        scales
    )

    def fitted(part: slice) -> NDArray:
        return (
            np.hstack([side[: len(weights)][part] for side in sides])
            * np.sqrt(weights[part])[:, None]
            * by_column
        )

    if len(weights) < len(by_column):  # so few words have fewer components, which are found far sooner
        strongest_first = np.linalg.svd(fitted(slice(None)), full_matrices=False)[2].T
    else:
        products = sum((rows.T @ rows).astype(np.float64) for rows in map(fitted, blocks(len(weights))))
        strongest_first = np.linalg.eigh(products)[1][:, ::-1]
    components = np.zeros((len(by_column), dim), np.float32)
    components[:, : strongest_first.shape[1]] = by_column[:, None] * strongest_first[:, :dim]
    vectors = np.empty((len(sides[0]), dim), np.float32)
    for part in blocks(len(vectors)):
        vectors[part] = np.hstack([side[part] for side in sides]) @ components
    return vectors
