"""The one top-k: bound every row from its bytes, and score exactly only those that could still enter.

A query's best rows so far are a heap with the worst on top. Rows arrive in order, so a newcomer must beat
that one outright, and ties go to the earlier row.
"""

from typing import Any

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from wordwell.compiled.jit import inline, kernel
from wordwell.vectors.search.int8_dot import BLOCK_ROWS, FLOOR, bound_block

TILE = 4  # queries that share each load of a block: their 8 sums and the block fit AVX2's 16 registers
# A block that its nibbles cannot rule out is read twice, and costs this many that they do. Where that happens
# too often, as it does until the heap has good rows, they are left aside for a while.
MISS_COST, MOST_DEBT, REST_BLOCKS = 4, 64, 256
COSMUL_EPSILON = 1e-6  # as in gensim

Arrays = tuple[np.ndarray, ...]
_lowest_bit: Any = trailing_zeros


@inline
def _cosine(vectors: np.ndarray, row: int, units: np.ndarray, query: int) -> float:
    dot = square = 0.0
    for at in range(vectors.shape[1]):
        value = np.float64(vectors[row, at])
        dot += value * units[query, at]
        square += value * value
    return dot / np.sqrt(square)


@inline
def _replace_worst(
    rows: np.ndarray, scores: np.ndarray, query: int, size: int, row: int, score: float
) -> None:
    at = 0
    while 2 * at + 1 < size:
        child = 2 * at + 1
        if child + 1 < size:
            child += _worse(
                scores[query, child + 1], rows[query, child + 1], scores[query, child], rows[query, child]
            )
        if not _worse(scores[query, child], rows[query, child], score, row):
            break
        rows[query, at], scores[query, at] = rows[query, child], scores[query, child]
        at = child
    rows[query, at], scores[query, at] = row, score


@inline
def _worse(score: float, row: int, other_score: float, other_row: int) -> bool:
    return (score < other_score) | ((score == other_score) & (row > other_row))


@inline
def _admit(
    rows: np.ndarray, scores: np.ndarray, excluded: np.ndarray, query: int, row: int, score: float
) -> None:
    """For a score that beats the worst. Callers test that, since each call counts references to arrays."""
    for at in range(excluded[query], excluded[query + 1]):
        if excluded[at] == row:
            return
    _replace_worst(rows, scores, query, rows.shape[1], row, score)


@kernel
def sort_heaps(rows: np.ndarray, scores: np.ndarray) -> None:
    """Best first."""
    for query in range(len(rows)):
        for last in range(rows.shape[1] - 1, 0, -1):
            row, score = rows[query, last], scores[query, last]
            rows[query, last], scores[query, last] = rows[query, 0], scores[query, 0]
            _replace_worst(rows, scores, query, last, row, score)


@inline
def _nibbles_reach(
    nibbles: np.ndarray, scales: np.ndarray, block: int, words: np.ndarray, terms: np.ndarray
) -> bool:
    hits = 0
    for query in range(len(words)):
        hits |= bound_block(1, nibbles, scales, block, words, terms, query, None, 2)
    return hits != 0


@kernel
def scan_cosines(index: Arrays, queries: Arrays, heaps: Arrays) -> int:
    """Fill each query's heap by cosine, in one pass over `blocks`. Returns how many rows it rescored."""
    vectors, codes, nibbles, scales, blocks = index
    units, words, terms = queries
    rows, scores, excluded = heaps
    for query in range(len(units)):
        terms[query, FLOOR] = scores[query, 0]
    # More queries than a tile wait for arithmetic and not for memory, so nibbles would save them nothing.
    rescored, debt, rest = 0, 0, 0 if len(nibbles) and len(units) <= TILE else len(blocks)
    for block in blocks:
        if rest:
            rest -= 1
        elif _nibbles_reach(nibbles, scales, block, words, terms):
            debt += MISS_COST
            if debt > MOST_DEBT:
                debt, rest = 0, REST_BLOCKS
        else:
            debt = max(0, debt - 1)
            continue
        first = 0
        while first < len(units):
            if first + TILE <= len(units):
                count, hits = TILE, bound_block(TILE, codes, scales, block, words, terms, first, None, 1)
            else:
                count, hits = 1, bound_block(1, codes, scales, block, words, terms, first, None, 1)
            while hits:
                bit = _lowest_bit(hits)
                hits &= hits - 1
                query, row = first + bit // BLOCK_ROWS, block * BLOCK_ROWS + bit % BLOCK_ROWS
                score = np.float32(_cosine(vectors, row, units, query))
                if score > scores[query, 0]:
                    _admit(rows, scores, excluded, query, row, score)
                    terms[query, FLOOR] = scores[query, 0]
                rescored += 1
            first += count
    return rescored


@inline
def _cosmul(b: float, c: float, minus_a: float) -> float:
    """3CosMul (Levy and Goldberg 2014). It rises with each of its cosines, so their bounds bound it."""
    return (1 + b) * (1 + c) / (2 * max(0, 1 - minus_a) + 4 * COSMUL_EPSILON)


@kernel
def scan_cosmuls(index: Arrays, queries: Arrays, heaps: Arrays) -> None:
    """As `scan_cosines`, where each heap has three queries in a row: b, c and -a."""
    vectors, codes, _, scales, blocks = index
    units, words, terms = queries
    rows, scores, excluded = heaps
    bounds = np.empty((3, BLOCK_ROWS), np.float32)
    for block in blocks:
        for query in range(len(rows)):
            first, hits = 3 * query, 0
            bound_block(3, codes, scales, block, words, terms, first, bounds, 1)
            for lane in range(BLOCK_ROWS):
                bound = _cosmul(bounds[0, lane], bounds[1, lane], bounds[2, lane])
                hits |= (bound >= scores[query, 0]) << lane
            while hits:
                row = block * BLOCK_ROWS + _lowest_bit(hits)
                hits &= hits - 1
                score = _cosmul(
                    _cosine(vectors, row, units, first),
                    _cosine(vectors, row, units, first + 1),
                    _cosine(vectors, row, units, first + 2),
                )
                if np.float32(score) > scores[query, 0]:
                    _admit(rows, scores, excluded, query, row, np.float32(score))


@kernel
def scan_scores(given: np.ndarray, excluded: np.ndarray, rows: np.ndarray, scores: np.ndarray) -> None:
    """Fill each query's heap from scores that are already known. NaN is never ranked."""
    for query in range(len(given)):
        for row in range(given.shape[1]):
            if given[query, row] > scores[query, 0]:
                _admit(rows, scores, excluded, query, row, given[query, row])
