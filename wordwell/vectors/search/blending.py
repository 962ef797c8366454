"""What a recommendation's score is made of. It is a weighted sum of these signals, for each candidate."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from wordwell.compiled.jit import kernel
from wordwell.vectors.search.index import Index, Ranking, highest, read_only

SIGNALS = (
    "rows_of_last",  # the dot product with the last item's row, where order matters
    "rows",  # and with the sum of the given items' rows
    "bias",
    "popularity",  # the log of its count
    "trend",  # the same, for recent events
    "near_last",  # the cosine of its counts with the last item's
    "near",  # the root of the sum of squares of those with the given items'
    "wide",  # the same, counted by customer or by whole sequence
    "follows",  # where order matters, the root of the share of the last item's successors that it was
)
PRIORS, COUNTED = slice(2, 5), slice(5, 9)  # weights of the last four are never negative
SIZES = 1, 12  # queries of up to so many items have weights of their own, and so have longer ones
MOST_GIVEN = 200  # the last items of a query that are scored by
FADING = 0.8  # where order matters, an item counts for this much of the one after it
UNSEEN = 5  # successors added to each item's, so that one chance meeting is not a rule
POPULAR = np.eye(len(SIGNALS), dtype=np.float32)[SIGNALS.index("popularity")]

Rows = Sequence[int] | np.ndarray


@dataclass(frozen=True)
class Blend:
    rows: np.ndarray
    priors: np.ndarray  # by item
    near: tuple[np.ndarray, np.ndarray]  # each item's neighbours, or −1, and their cosines
    wide: tuple[np.ndarray, np.ndarray]
    raw: tuple[np.ndarray, np.ndarray]  # with counts; where order matters, of what came next
    weights: np.ndarray  # by size of query
    ordered: bool

    @classmethod
    def of(
        cls,
        arrays: Mapping[str, np.ndarray],
        vectors: np.ndarray,
        counts: np.ndarray | None,
        options: Mapping[str, Any],
    ) -> "Blend":
        """A model that was not made for items recommends by its vectors alone."""
        ordered = options.get("ordered") is not False
        if "blend_weights" in arrays:
            near, wide = ((arrays[f"{name}_rows"], arrays[f"{name}_cosines"]) for name in ("near", "wide"))
            raw, weights = (arrays["raw_rows"], arrays["raw_counts"]), arrays["blend_weights"]
            return cls(arrays["input_rows"], arrays["blend_priors"], near, wide, raw, weights, ordered)
        priors = np.zeros((len(vectors), 3), np.float32)
        priors[:, 1] = -np.log1p(np.arange(len(vectors))) if counts is None else np.log(counts + 0.5)
        none = np.zeros((len(vectors), 0), np.int32), np.zeros((len(vectors), 0), np.float32)
        weights = np.tile(np.eye(len(SIGNALS), dtype=np.float32)[1], (len(SIZES) + 1, 1))
        units = vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(min=1e-30)
        return cls(units, priors, none, none, none, weights, ordered)

    @cached_property
    def index(self) -> Index:
        """A last column brings every row to one length, so that cosines rank as dot products do."""
        joined = np.hstack([self.rows, self._prior_scale * (self.priors - self.priors.mean(axis=0))])
        squares = np.vecdot(joined, joined)
        return Index.build(np.c_[joined, np.sqrt(1.001 * squares.max() + 1e-6 - squares)])

    @cached_property
    def _prior_scale(self) -> float:
        """No column may be much larger than the others, or rounding to bytes would lose those."""
        return float(np.abs(self.rows).max() + 1e-6) / float(np.ptp(self.priors, axis=0).max() + 1e-6)

    def with_weights(self, weights: np.ndarray) -> "Blend":
        other = replace(self, weights=weights)
        vars(other)["index"] = self.index  # which does not depend on them
        return other

    def query(self, rows: Sequence[int]) -> np.ndarray:
        """Each item once: at its last place, or where order means nothing, in an order of our own."""
        distinct = list(dict.fromkeys(reversed(rows)))[:MOST_GIVEN]
        return np.array(distinct[::-1] if self.ordered else sorted(distinct), np.int64)

    def weights_for(self, given: np.ndarray) -> np.ndarray:
        return np.array(self.weights[size_class(len(given))] if len(given) else POPULAR)

    def signals(self, given: np.ndarray, others: np.ndarray, excluded: Rows) -> tuple[np.ndarray, np.ndarray]:
        """The candidates, which are `others` and the neighbours of the given items, and their signals."""
        return _signals(given, others, np.array(excluded, np.int64), self.ordered, *self._arrays)

    def best_by_rows(
        self, queries: Sequence[np.ndarray], k: int, excluded: Sequence[Rows], index: Index
    ) -> np.ndarray:
        """The best by all signals but the counted ones. Those only add, so no other item needs a look."""
        targets = [
            _target(given, self.ordered, self._arrays[0], self.weights_for(given), self._prior_scale)
            for given in queries
        ]
        return index.nearest(np.array(targets), k, list(map(list, excluded))).rows

    def rank(
        self,
        queries: Sequence[np.ndarray],
        k: int,
        excluded: Sequence[Rows],
        allowed: np.ndarray | None = None,
        min_score: float | None = None,
    ) -> Ranking:
        """The exact top k for each query, as `query` makes it."""
        index = self.index if allowed is None else self.index.among(allowed)
        rows = self.best_by_rows(queries, k, excluded, index)
        scores = np.zeros(rows.shape, np.float32)
        for place, given in enumerate(queries):
            candidates, signals = self.signals(given, rows[place], excluded[place])
            blended = signals @ self.weights_for(given)
            if allowed is not None:
                blended[~allowed[candidates]] = np.nan
            best = highest(np.append(blended, np.nan)[None], k, None, min_score)
            found, rows[place] = best.rows[0][best.rows[0] >= 0], -1
            rows[place, : len(found)], scores[place, : len(found)] = candidates[found], blended[found]
        return Ranking(rows, scores)

    @cached_property
    def _arrays(self) -> tuple[np.ndarray, ...]:
        """Read-only, as maps are, so that one compiled kernel serves every model."""
        return tuple(
            read_only(np.ascontiguousarray(each))
            for each in (self.rows, self.priors, *self.near, *self.wide, *self.raw)
        )


def size_class(size: int) -> int:
    return sum(size > most for most in SIZES)


def warm_up() -> None:
    Blend.of({}, np.eye(3, dtype=np.float32), None, {}).rank([np.array([0])], 1, [[0]])


@kernel
def _shares(size: int, ordered: bool) -> np.ndarray:
    return FADING ** np.arange(size - 1, -1, -1) if ordered else np.ones(size)


@kernel
def _hidden(given: np.ndarray, ordered: bool, rows: np.ndarray) -> np.ndarray:
    """The rows of the first two signals."""
    hidden, shares = np.zeros((2, rows.shape[1]), np.float32), _shares(len(given), ordered)
    shares /= np.sqrt(shares.sum())
    for place, item in enumerate(given):
        for column in range(rows.shape[1]):
            hidden[1, column] += shares[place] * rows[item, column]
    if ordered and len(given):
        hidden[0] = rows[given[-1]]
    return hidden


@kernel
def _target(
    given: np.ndarray, ordered: bool, rows: np.ndarray, weights: np.ndarray, prior_scale: float
) -> np.ndarray:
    hidden, dim = _hidden(given, ordered, rows), rows.shape[1]
    target = np.zeros(dim + 4)
    target[:dim] = weights[0] * hidden[0] + weights[1] * hidden[1]
    target[dim : dim + 3] = weights[2:5] / prior_scale
    return target


@kernel
def _signals(
    given: np.ndarray,
    others: np.ndarray,
    excluded: np.ndarray,
    ordered: bool,
    rows: np.ndarray,
    priors: np.ndarray,
    near_rows: np.ndarray,
    near_cosines: np.ndarray,
    wide_rows: np.ndarray,
    wide_cosines: np.ndarray,
    raw_rows: np.ndarray,
    raw_counts: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    last = given[-1:] if ordered else given[:0]
    listed = np.concatenate(
        (others, near_rows[given].ravel(), wide_rows[given].ravel(), raw_rows[last].ravel())
    )
    places, candidates, count = np.zeros(len(rows), np.int32), np.empty(len(listed), np.int32), 0
    places[excluded] = -1
    for item in listed:
        if 0 <= item < len(rows) and not places[item]:
            candidates[count] = item
            count += 1
            places[item] = count
    signals, shares = np.zeros((count, 9), np.float32), _shares(len(given), ordered)
    for signal, neighbours, cosines in (6, near_rows, near_cosines), (7, wide_rows, wide_cosines):
        for place, item in enumerate(given):
            for at, other in enumerate(neighbours[item]):
                if 0 <= other < len(rows) and places[other] > 0:
                    signals[places[other] - 1, signal] += shares[place] * cosines[item, at] ** 2
                    if ordered and signal == 6 and place == len(given) - 1:
                        signals[places[other] - 1, 5] = np.sqrt(cosines[item, at])
    for item in last:
        total = raw_counts[item].sum() + UNSEEN
        for at, other in enumerate(raw_rows[item]):
            if 0 <= other < len(rows) and places[other] > 0:
                signals[places[other] - 1, 8] = np.sqrt(raw_counts[item, at] / total)
    hidden = _hidden(given, ordered, rows)
    for place, item in enumerate(candidates[:count]):
        of_last = of_all = np.float32(0)
        for column in range(rows.shape[1]):
            of_last += hidden[0, column] * rows[item, column]
            of_all += hidden[1, column] * rows[item, column]
        signals[place, 0], signals[place, 1] = of_last, of_all
        for prior in range(3):
            signals[place, 2 + prior] = priors[item, prior]
        signals[place, 6], signals[place, 7] = np.sqrt(signals[place, 6]), np.sqrt(signals[place, 7])
    return candidates[:count], signals
