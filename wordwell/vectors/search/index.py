"""Exact top-k search over any array of vectors."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import accumulate, chain
from typing import NamedTuple, Self

import numpy as np

from wordwell.errors import WordwellError
from wordwell.vectors.search.int8_dot import BLOCK_ROWS, GROUP_DIMS, ROW_BIAS
from wordwell.vectors.search.quantize import round_queries, round_rows
from wordwell.vectors.search.scan import scan_cosines, scan_cosmuls, scan_scores, sort_heaps

PASS_QUERIES = 256  # enough to hide the rows' way from memory; few enough that the queries stay in cache

Excluded = Sequence[Collection[int]] | np.ndarray | None
"""For each query, the rows that may not answer it."""


class Ranking(NamedTuple):
    """One line for each query, best first. Where fewer than k rows qualify, the rest are row -1."""

    rows: np.ndarray
    scores: np.ndarray


@dataclass(frozen=True)
class Index:
    """Vectors, and their unit rows as bytes (see `quantize`). NaN scales are never ranked."""

    vectors: np.ndarray
    codes: np.ndarray
    scales: np.ndarray
    errors: np.ndarray
    nibbles: np.ndarray = field(default_factory=lambda: read_only(np.zeros(codes_shape(0, 0), np.uint8)))
    nibble_error: float = 0.0

    @classmethod
    def build(cls, vectors: np.ndarray) -> Self:
        vectors = read_only(np.ascontiguousarray(vectors, np.float32))
        shape = codes_shape(*vectors.shape)
        codes = np.full(shape, ROW_BIAS, np.uint8)
        scales = np.full((shape[0], BLOCK_ROWS), np.nan, np.float32)
        errors = np.zeros(2)
        round_rows(vectors, codes, scales, errors)
        return cls(vectors, read_only(codes), read_only(scales), read_only(errors))

    def among(self, allowed: np.ndarray) -> Self:
        """The same index, ranking only rows where `allowed` is true, and none past its end."""
        allowed = allowed[: len(self.vectors)]
        scales = np.full_like(self.scales, np.nan)
        np.copyto(scales.reshape(-1)[: len(allowed)], self.scales.reshape(-1)[: len(allowed)], where=allowed)
        return replace(self, scales=read_only(scales))

    @cached_property
    def rankable(self) -> np.ndarray:
        return ~np.isnan(self.scales.reshape(-1)[: len(self.vectors)])

    @cached_property
    def blocks(self) -> np.ndarray:
        """Those with a row to rank, so that a short allow list is a short scan."""
        return np.flatnonzero(~np.isnan(self.scales).all(axis=1))

    def nearest(
        self, queries: np.ndarray, k: int, excluded: Excluded = None, min_score: float | None = None
    ) -> Ranking:
        """The k rows with the highest cosine to each query. A zero query has none."""
        return self._rank(scan_cosines, np.asarray(queries)[:, None], k, excluded, min_score)

    def nearest_by_cosmul(
        self, triples: np.ndarray, k: int, excluded: Excluded = None, min_score: float | None = None
    ) -> Ranking:
        """The k best rows by 3CosMul for each triple of vectors a, b, c."""
        a, b, c = np.asarray(triples).swapaxes(0, 1)
        return self._rank(scan_cosmuls, np.stack([b, c, -a], axis=1), k, excluded, min_score)

    def _rank(
        self,
        scan: Callable[..., object],
        queries: np.ndarray,
        k: int,
        excluded: Excluded,
        min_score: float | None,
    ) -> Ranking:
        words, dim = self.vectors.shape
        if queries.shape[2] != dim:
            raise ValueError(f"the queries have {queries.shape[2]} dimensions, and the rows {dim}")
        ranking = _empty_ranking(len(queries), min(k, words), min_score)
        for part, lists in _passes(len(queries), excluded):
            rounded = round_queries(
                np.array(queries[part], np.float64, order="C").reshape(-1, dim),
                self.errors,
                self.nibble_error,
            )
            heaps = ranking.rows[part], ranking.scores[part], lists
            scan((self.vectors, self.codes, self.nibbles, self.scales, self.blocks), rounded, heaps)
        sort_heaps(*ranking)
        return ranking


def highest(scores: np.ndarray, k: int, excluded: Excluded = None, min_score: float | None = None) -> Ranking:
    """The k highest of each line of scores, under the same rules as `Index.nearest`. NaN is never ranked."""
    ranking = _empty_ranking(len(scores), min(k, scores.shape[1]), min_score)
    for part, lists in _passes(len(scores), excluded):
        scan_scores(
            np.array(scores[part], np.float32, order="C"), lists, ranking.rows[part], ranking.scores[part]
        )
    sort_heaps(*ranking)
    return ranking


def codes_shape(words: int, dim: int, packed: int = 1) -> tuple[int, int, int, int]:
    return -(-words // BLOCK_ROWS), -(-dim // (GROUP_DIMS * packed)), BLOCK_ROWS, GROUP_DIMS


def warm_up() -> None:
    """Load or compile every search kernel, so that no query waits for one."""
    vectors = np.eye(3)
    index = Index.build(vectors)
    index.nearest(vectors, 1)
    index.nearest_by_cosmul(vectors[None], 1)
    highest(vectors, 1)


def _empty_ranking(queries: int, k: int, min_score: float | None) -> Ranking:
    """Heaps full of places that any score of at least `min_score` beats."""
    if k < 1:
        raise WordwellError("invalid_request", "k must be at least 1.", param="k")
    floor = -np.inf if min_score is None else np.nextafter(np.float32(min_score), np.float32(-np.inf))
    return Ranking(np.full((queries, k), -1, np.int32), np.full((queries, k), floor, np.float32))


def _passes(queries: int, excluded: Excluded) -> Iterator[tuple[slice, np.ndarray]]:
    """The queries of each pass, and their excluded rows in one array: query i's are at[at[i] : at[i + 1]]."""
    if excluded is None:
        excluded = [()] * queries
    elif len(excluded) != queries:
        raise ValueError("there must be one list of excluded rows for each query")
    for start in range(0, queries, PASS_QUERIES):
        part = slice(start, start + PASS_QUERIES)
        starts = accumulate(map(len, excluded[part]), initial=len(excluded[part]) + 1)
        yield part, np.fromiter(chain(starts, *excluded[part]), np.int64)


def read_only(array: np.ndarray) -> np.ndarray:
    """Like a memory map, so that both kinds of index run the same compiled code."""
    view = array.view()
    view.flags.writeable = False
    return view
