"""Measures how far words moved between two models, and tells real change from the noise of training.

Two trainings on the very same text already disagree, most of all about rare words and along the weak
directions of the space. So a word's change is taken mainly along the directions that the models agree on,
and is measured against that of words which are about as frequent.
"""

from collections.abc import Sequence
from statistics import NormalDist

import numpy as np

from wordwell.errors import WordwellError
from wordwell.progress import Monitor
from wordwell.schema.analysis import Drift, DriftOptions, MovedWord, Verdict
from wordwell.vectors.analysis.alignment import blocks, shared_rows, unit_rows
from wordwell.vectors.model import Model
from wordwell.vectors.queries.lookup import Lookup

FEWEST_WORDS = 10
PEERS = 200  # words of like frequency in one band: more gives steadier medians, and less alike peers
OUTLIERS = 10  # in a band, that may have moved without widening its spread
STILL = 1e-4  # a cosine distance that is only rounding
LEAST_SPREAD = 0.01  # so that among words that all but stand still a tremor is no outlier
SETTLED_COUNT = 100  # in each model, past which a vector gets little steadier
MOVED, MAYBE = 10, 4  # scores; `python -m benchmarks.drift` shows how often chance reaches them


def drift(before: Model, after: Model, options: DriftOptions, monitor: Monitor | None = None) -> Drift:
    """The named words, or the `k` that moved most, among the first `words` of `after` that `before` has."""
    monitor = monitor or Monitor()
    named, unknown = _named_rows(before, after, options.word or ())
    pairs = np.hstack([named, shared_rows(after.vocabulary, before, options.words, monitor)])
    pairs = pairs[:, np.unique(pairs[0], return_index=True)[1]]
    after_rows, before_rows = pairs[:, after.index.rankable[pairs[0]] & before.index.rankable[pairs[1]]]
    if len(after_rows) < FEWEST_WORDS:
        raise WordwellError(
            "invalid_request",
            f"The two models share {len(after_rows)} words, and drift needs at least {FEWEST_WORDS}. "
            "Compare models of the same language and tokenizer.",
            param="from",
        )
    rarity = _rarity(before, before_rows, after, after_rows)
    sides = [(before.vectors, before_rows), (after.vectors, after_rows)]
    distances, turns, lengths = _compare(sides, 1 / (rarity + 2 / SETTLED_COUNT), monitor)
    peers = _Peers(rarity)
    # A short vector says little about its word, and turns easily.
    weights = lengths / np.maximum(peers.quantile(lengths, 0.5), np.finfo(np.float32).tiny)
    usual, spread = peers.usual_and_spread(turns * weights)
    scores, if_replaced = (turns * weights - usual) / spread, (weights - usual) / spread
    usual_distances = peers.quantile(distances, 0.5)

    listed = np.argsort(-scores, kind="stable")
    listed = (
        listed[np.isin(after_rows[listed], named[0])]
        if options.word
        else listed[distances[listed] > STILL][: options.k]
    )
    near_before = _neighbours(before, before_rows[listed], options.neighbours, monitor)
    near_after = _neighbours(after, after_rows[listed], options.neighbours, monitor)
    results = [
        MovedWord(
            word=after.vocabulary[after_rows[at]],
            score=scores[at],
            verdict=_verdict(scores[at], if_replaced[at]),
            distance=distances[at],
            usual_distance=usual_distances[at],
            count_before=None if before.counts is None else before.counts[before_rows[at]],
            count_after=None if after.counts is None else after.counts[after_rows[at]],
            before=near_before[place],
            after=near_after[place],
        )
        for place, at in enumerate(listed)
    ]
    return Drift(
        compared=len(distances), median_distance=float(np.median(distances)), results=results, unknown=unknown
    )


def _verdict(score: float, if_replaced: float) -> Verdict:
    if score >= MAYBE:
        return "moved" if score >= MOVED else "maybe"
    return "steady" if if_replaced >= MOVED else "too_noisy"


def _named_rows(before: Model, after: Model, words: Sequence[str]) -> tuple[np.ndarray, list[str]]:
    """The rows in `after` and in `before` of the words that both have, and the other words."""

    def row(model: Model, word: str) -> int:
        found = model.find(word)
        return found if found is not None and model.index.rankable[found] else -1

    rows = np.array([[row(model, word) for word in words] for model in (after, before)], np.int64)
    in_both = (rows[0] >= 0) & (rows[1] >= 0)
    if words and not in_both.any():
        model, which = (after, "later") if rows[0, 0] < 0 else (before, "earlier")
        error = Lookup(model).not_found(words[0])
        raise WordwellError(error.code, f"In the {which} model, {error.message}", **error.fields)
    return rows[:, in_both], [word for word, known in zip(words, in_both, strict=True) if not known]


def _compare(sides: list[tuple[np.ndarray, np.ndarray]], trust: np.ndarray, monitor: Monitor) -> np.ndarray:
    """For each word: 1 − cosine once aligned; the same, with each direction weighted by how well the models
    agree on it; and the geometric mean of its two lengths.

    Each side is centred first, since one model may have had its mean taken off and the other not.
    """
    parts = blocks(len(trust))
    sides = sorted(sides, key=lambda side: side[0].shape[1])  # the narrower space fits into the wider whole
    means = [
        sum(vectors[rows[part]].sum(0, np.float64) for part in parts) / len(rows) for vectors, rows in sides
    ]

    def centred(part: slice) -> list[np.ndarray]:
        monitor.advance()
        return [vectors[rows[part]] - mean for (vectors, rows), mean in zip(sides, means, strict=True)]

    def covariance(part: slice) -> np.ndarray:
        narrow, wide = map(unit_rows, centred(part))
        return (trust[part, None] * narrow).T @ wide

    left, agreement, right = np.linalg.svd(sum(map(covariance, parts)), full_matrices=False)

    def measures(part: slice) -> list[np.ndarray]:
        narrow, wide = centred(part)
        lengths = np.sqrt(np.linalg.norm(narrow, axis=1) * np.linalg.norm(wide, axis=1))
        narrow, scale = narrow @ left, np.sqrt(agreement)
        return [_distances(narrow @ right, wide), _distances(narrow * scale, wide @ right.T * scale), lengths]

    return np.hstack([measures(part) for part in parts])


def _distances(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    gaps = unit_rows(first) - unit_rows(second)
    return np.vecdot(gaps, gaps) / 2  # |x − y|² / 2 = 1 − cosine


def _rarity(before: Model, before_rows: np.ndarray, after: Model, after_rows: np.ndarray) -> np.ndarray:
    """A vector's variance goes as 1 / count, and the two add.

    With no counts, Zipf's law has 1 / count ∝ row, and the last word is taken to occur 5 times.
    """
    if before.counts is None or after.counts is None:
        return (before_rows / len(before) + after_rows / len(after)) / 5
    return 1 / before.counts[before_rows].clip(min=1) + 1 / after.counts[after_rows].clip(min=1)


class _Peers:
    """For each word, statistics of the words that are about as rare."""

    def __init__(self, rarity: np.ndarray) -> None:
        order = np.argsort(rarity, kind="stable")
        self._places = np.argsort(order)
        self._bands = np.array_split(order, max(1, len(order) // PEERS))

    def quantile(self, values: np.ndarray, share: float) -> np.ndarray:
        middles = [self._places[band].mean() for band in self._bands]
        return np.interp(self._places, middles, [np.quantile(values[band], share) for band in self._bands])

    def usual_and_spread(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The median, and the standard deviation that the upper tail implies, since it is the longer one."""
        share = max(0.75, 1 - OUTLIERS / len(self._bands[0]))
        usual = self.quantile(values, 0.5)
        spread = (self.quantile(values, share) - usual) / NormalDist().inv_cdf(share)
        return usual, np.maximum(spread, LEAST_SPREAD)


def _neighbours(model: Model, rows: np.ndarray, k: int, monitor: Monitor) -> list[list[str]]:
    monitor.advance()
    ranking = model.index.nearest(model.vectors[rows], k, rows[:, None])
    return [model.vocabulary.keys_of(found[found >= 0]) for found in ranking.rows]
