"""Word vectors that fuse what the teacher knows with what the corpus shows."""

import numpy as np
from numpy.typing import NDArray

from wordwell.training.recipe import fusion
from wordwell.vectors.analysis.alignment import blocks, unit_rows

RIDGE = 0.3  # over the mean variance of a column
# The teacher's weight beside 1 for the corpus's own vectors, by the logarithm of the number of tokens.
TEACHERS_WEIGHT = (6.3, 7), (1, 0.85)
PEERS = 300  # words of like frequency, which show how well the two usually agree
# Before the corpus is asked: that the teacher means the same by a word of one piece, and by one of more.
PRIOR_OF_WHOLE, PRIOR_OF_PIECED = 0.9, 0.8
FULL_AGREEMENT = 0.6  # above chance, among words whose own vectors count as much as the teacher's
OTHER_SENSE = 0.3  # of the usual agreement, which another sense still gets from its spelling and its grammar


def taught_vectors(
    own: NDArray, taught: NDArray, whole: NDArray, weights: NDArray, tokens: int
) -> tuple[NDArray, NDArray]:
    """The fused vectors, and for each taught word the chance that the teacher means the same by it.

    The teacher has vectors for the first words; `whole` marks those that are one piece to it. Where it does
    not know a word, or knows another sense, what the corpus's vector predicts of it stands in its place.
    """
    own, taught = (fusion.standardized(rows, weights) for rows in (own, taught))
    mapping, unaided = _predict(own[: len(taught)], taught, weights)
    agreement = np.vecdot(unaided, taught)
    usual, trust = _trust(
        agreement, np.vecdot(unaided, np.roll(taught, len(taught) // 20 + 1, axis=0)), whole
    )
    side = unit_rows(own @ mapping)
    side[: len(taught)] = unit_rows(trust[:, None] * taught + (1 - trust[:, None]) * unaided)
    # A word's own vector counts for less where words as rare as it agree little with the teacher.
    usual = np.pad(usual, (0, len(own) - len(usual)), "edge")
    own *= np.clip(usual / FULL_AGREEMENT, 0.2, 1)[:, None]
    return fusion.fuse(
        [own, side], (1, float(np.interp(np.log10(tokens), *TEACHERS_WEIGHT))), weights, own.shape[1]
    ), trust


def _predict(own: NDArray, taught: NDArray, weights: NDArray) -> tuple[NDArray, NDArray]:
    """A ridge regression from the one to the other, and each word's prediction without that word."""
    fitted = own[: len(weights)] * weights[:, None]
    moments = fitted.T @ own[: len(weights)]
    inverse = np.linalg.inv(
        moments + RIDGE * np.trace(moments) / len(moments) * np.eye(len(moments), dtype=np.float32)
    )
    mapping = inverse @ (fitted.T @ taught[: len(weights)])
    predicted = own @ mapping
    for part in blocks(len(weights)):
        rows = np.arange(len(weights))[part]
        predicted[rows] -= np.vecdot(fitted[rows] @ inverse, own[rows])[:, None] * taught[rows]
    return mapping, unit_rows(predicted)


def _trust(agreement: NDArray, by_chance: NDArray, whole: NDArray) -> tuple[NDArray, NDArray]:
    """By Bayes' rule: is a word's agreement that of its peers, or that of two different words?"""
    usual, log_odds = np.empty_like(agreement), np.empty_like(agreement)
    for band in np.array_split(np.arange(len(agreement)), max(1, len(agreement) // PEERS)):
        middle, chance = np.median(agreement[band]), np.mean(by_chance[band])
        variance = max(1e-3, float(np.var(by_chance[band])))
        usual[band] = middle - chance
        other = chance + OTHER_SENSE * (middle - chance)
        log_odds[band] = max(0, middle - other) * (agreement[band] - (middle + other) / 2) / variance
    prior = np.where(whole, PRIOR_OF_WHOLE, PRIOR_OF_PIECED)
    return usual, (1 / (1 + np.exp(-log_odds.clip(-30, 30)) * (1 - prior) / prior)).astype(np.float32)
