"""Ranks the words whose meaning moved most between two models.

Two trainings on the very same text already disagree about rare words, so plain distance would list those.
Each word's distance is therefore measured against the distances of words that are about as frequent.
"""

import numpy as np

from wordwell.errors import WordwellError
from wordwell.progress import Monitor
from wordwell.schema.analysis import Drift, MovedWord
from wordwell.vectors.analysis.alignment import best_rotation, blocks, shared_rows, unit_rows
from wordwell.vectors.model import Model

DEFAULT_WORDS = 50_000
FEWEST_WORDS = 10
KEYS_A_STEP = 256  # looked up between two chances to be stopped
PEERS = 200  # words of like frequency in one band: more gives steadier medians, and less alike peers
STILL = 1e-4  # a cosine distance that is only rounding
LEAST_SPREAD = 0.1  # of log distances, so that among words that all but stand still a tremor is no outlier
MAD_TO_DEVIATION = 1.4826  # for a normal distribution


def drift(
    before: Model,
    after: Model,
    k: int = 20,
    neighbours: int = 10,
    words: int = DEFAULT_WORDS,
    monitor: Monitor | None = None,
) -> Drift:
    """The `k` that moved most, of the first `words` words of `after` that `before` knows too."""
    monitor = monitor or Monitor()
    after_rows, before_rows = _shared_rows(after, before, words, monitor)
    usable = after.index.rankable[after_rows] & before.index.rankable[before_rows]
    after_rows, before_rows = after_rows[usable], before_rows[usable]
    if len(after_rows) < FEWEST_WORDS:
        raise WordwellError(
            "invalid_request",
            f"The two models share {len(after_rows)} words, and drift needs at least {FEWEST_WORDS}. "
            "Compare models of the same language and tokenizer.",
            param="from",
        )
    distances = _aligned_distances(before.vectors, before_rows, after.vectors, after_rows, monitor)
    scores, usual = _against_peers(distances, _rarity(before, before_rows, after, after_rows))
    moved = np.argsort(-scores, kind="stable")
    moved = moved[distances[moved] > STILL][:k]
    near_before = _neighbours(before, before_rows[moved], neighbours, monitor)
    near_after = _neighbours(after, after_rows[moved], neighbours, monitor)
    results = [
        MovedWord(
            word=after.vocabulary[after_rows[at]],
            score=scores[at],
            distance=distances[at],
            usual_distance=usual[at],
            count_before=None if before.counts is None else before.counts[before_rows[at]],
            count_after=None if after.counts is None else after.counts[after_rows[at]],
            before=near_before[place],
            after=near_after[place],
        )
        for place, at in enumerate(moved)
    ]
    return Drift(compared=len(distances), median_distance=float(np.median(distances)), results=results)


def _shared_rows(after: Model, before: Model, most: int, monitor: Monitor) -> np.ndarray:
    found, left = [], most
    for start in range(0, len(after), KEYS_A_STEP):
        monitor.advance()
        rows, there = shared_rows(after.vocabulary[start : start + KEYS_A_STEP], before, left)
        found.append(np.stack([start + rows, there]))
        if not (left := left - len(rows)):
            break
    return np.hstack(found)


def _aligned_distances(
    first: np.ndarray, first_rows: np.ndarray, second: np.ndarray, second_rows: np.ndarray, monitor: Monitor
) -> np.ndarray:
    """Each side is centred first, since one model may have had its mean taken off and the other not."""
    parts = blocks(len(first_rows))
    sides = [(first, first_rows), (second, second_rows)]
    sides.sort(key=lambda side: side[0].shape[1])  # the narrower space fits into the wider without loss
    means = [
        sum(vectors[rows[part]].sum(0, np.float64) for part in parts) / len(rows) for vectors, rows in sides
    ]

    def centred(part: slice) -> list[np.ndarray]:
        monitor.advance()
        return [
            unit_rows(vectors[rows[part]] - mean).astype(np.float32)
            for (vectors, rows), mean in zip(sides, means, strict=True)
        ]

    rotation = best_rotation(np.asarray(sum(narrow.T @ wide for narrow, wide in map(centred, parts)), float))
    gaps = (narrow @ rotation - wide for narrow, wide in map(centred, parts))
    return np.concatenate([np.vecdot(gap, gap) / 2 for gap in gaps])  # |x − y|² / 2 = 1 − cosine


def _rarity(before: Model, before_rows: np.ndarray, after: Model, after_rows: np.ndarray) -> np.ndarray:
    """A vector's variance goes as 1 / count, and the two add. With no counts, Zipf has 1 / count ∝ row."""
    if before.counts is None or after.counts is None:
        return before_rows + after_rows
    return 1 / before.counts[before_rows].clip(min=1) + 1 / after.counts[after_rows].clip(min=1)


def _against_peers(distances: np.ndarray, rarity: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Robust z-scores of log distance within bands of like rarity, and the usual distance for each word."""
    logs = np.log(distances.astype(np.float64) + STILL)
    order = np.argsort(rarity, kind="stable")
    places = np.argsort(order)
    bands = np.array_split(order, max(1, len(order) // PEERS))
    middles = [places[band].mean() for band in bands]
    usual = np.interp(places, middles, [np.median(logs[band]) for band in bands])
    spread = np.interp(places, middles, [np.median(np.abs(logs[band] - usual[band])) for band in bands])
    scores = (logs - usual) / np.maximum(MAD_TO_DEVIATION * spread, LEAST_SPREAD)
    return scores, np.maximum(np.exp(usual) - STILL, 0)


def _neighbours(model: Model, rows: np.ndarray, k: int, monitor: Monitor) -> list[list[str]]:
    monitor.advance()
    ranking = model.index.nearest(model.vectors[rows], k, rows[:, None])
    return [model.vocabulary.keys_of(found[found >= 0]) for found in ranking.rows]
