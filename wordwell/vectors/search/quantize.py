"""Unit rows and queries rounded to bytes, with what the rounding can cost.

With a unit row r = s R + e and a unit query q = t Q + f, for integer vectors R and Q,

    q·r = s t Q·R + q·e + f·(s R)  ≤  s (t Q·R + |e|/s) + |f| (1 + |e|).

An index keeps each row's s, and the largest |e|/s and |e| of all rows.

The nibbles N of a row have R = 16 N − 120.5 + d, where no number of d passes 7.5. So

    t Q·R  ≤  16 t Q·N − 120.5 t ΣQ + (1 + |f|) |d|,

and an index with nibbles keeps the largest |d|.
"""

import numpy as np

from wordwell.compiled.jit import inline, kernel
from wordwell.vectors.search.int8_dot import (
    BLOCK_ROWS,
    GROUP_DIMS,
    NIBBLE_SCALE,
    NIBBLE_SLACK,
    QUERY_SLACK,
    ROW_BIAS,
    ROW_SLACK,
    RUN_GROUPS,
    SCALE,
    query_words,
)

RUN_DIMS = RUN_GROUPS * GROUP_DIMS
# A 16-bit lane sums 16 products. By Cauchy-Schwarz it ends in range if the lengths of the two sides
# multiply to under 2^15. Rounding adds at most 2 to each length, and 208 * 157 = 32,656.
ROW_LANE_LENGTH, QUERY_LANE_LENGTH = 206, 155
# The most that a row's number, or the sizes of a query's pair, may come to. A rounded pair is then at
# most 128, and 255 * 128 does not saturate x86's multiply-add.
BYTE = 127
MIDDLE = 7.5  # of the low four bits of a byte
FLOAT_SLACK = 1e-5  # far above float32's error in computing a bound or a cosine


@inline
def _longest_lane(unit: np.ndarray) -> float:
    """The greatest length of the dimensions that share a 16-bit lane."""
    longest = 0.0
    for start in range(0, len(unit), RUN_DIMS):
        low = high = 0.0
        for at in range(start, min(start + RUN_DIMS, len(unit)), GROUP_DIMS):
            low += unit[at] ** 2 + unit[at + 1] ** 2
            high += unit[at + 2] ** 2 + unit[at + 3] ** 2
        longest = max(longest, low, high)
    return np.sqrt(longest)


@inline
def _make_unit(vector: np.ndarray, unit: np.ndarray) -> bool:
    """False for a zero vector. In float64, no float32 is too large or too small to square."""
    square = 0.0
    for at in range(len(vector)):
        square += np.float64(vector[at]) ** 2
    if not 0 < square < np.inf:
        return False
    for at in range(len(vector)):
        unit[at] = vector[at] / np.sqrt(square)
    return True


@kernel
def round_rows(vectors: np.ndarray, codes: np.ndarray, scales: np.ndarray, errors: np.ndarray) -> None:
    """Fill the blocks of `codes` and `scales`, passing over zero rows, and raise the two `errors`."""
    unit = np.zeros(codes.shape[1] * GROUP_DIMS)
    for row in range(len(vectors)):
        if not _make_unit(vectors[row], unit):
            continue
        largest = 0.0
        for value in unit:
            largest = max(largest, abs(value))
        scale = np.float32(max(largest / BYTE, _longest_lane(unit) / ROW_LANE_LENGTH))
        block, lane = divmod(row, BLOCK_ROWS)
        square = 0.0
        for group in range(codes.shape[1]):
            for at in range(GROUP_DIMS):
                exact = unit[group * GROUP_DIMS + at] / scale
                square += (exact - np.rint(exact)) ** 2
                codes[block, group, lane, at] = np.rint(exact) + ROW_BIAS
        scales[block, lane] = scale
        errors[0] = max(errors[0], np.sqrt(square))
        errors[1] = max(errors[1], np.sqrt(square) * scale)


def pack_nibbles(codes: np.ndarray, scales: np.ndarray) -> tuple[np.ndarray, float]:
    """The nibbles of some blocks, and the largest |d| of their rows that can be ranked."""
    high = np.pad(codes >> 4, ((0, 0), (0, codes.shape[1] % 2), (0, 0), (0, 0)))
    left_out = (codes & 0xF) - np.float32(MIDDLE)
    squares = np.einsum("bgrd,bgrd->br", left_out, left_out)
    return high[:, ::2] | high[:, 1::2] << 4, float(squares.max(initial=0, where=~np.isnan(scales))) ** 0.5


@kernel
def round_queries(
    queries: np.ndarray, errors: np.ndarray, nibble_error: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each query at unit length, as words for the scan, and its terms. A zero query's terms are NaN."""
    groups = (queries.shape[1] + GROUP_DIMS - 1) // GROUP_DIMS
    units = np.zeros((len(queries), groups * GROUP_DIMS))
    words = np.zeros((len(queries), query_words(groups)), np.int32)
    terms = np.full((len(queries), 6), np.nan, np.float32)
    as_bytes, as_shorts = words.view(np.int8), words.view(np.int16)
    for query in range(len(queries)):
        unit = units[query]
        if not _make_unit(queries[query], unit):
            continue
        largest = 0.0
        for at in range(0, len(unit), 2):
            largest = max(largest, abs(unit[at]) + abs(unit[at + 1]))
        scale = np.float32(max(largest / BYTE, _longest_lane(unit) / QUERY_LANE_LENGTH))
        square = total = 0.0
        for at in range(len(unit)):
            code, run = int(np.rint(unit[at] / scale)), at // RUN_DIMS
            square += (unit[at] - code * np.float64(scale)) ** 2
            total += code * np.float64(scale)
            as_bytes[query, at + (run + 1) * GROUP_DIMS] = code
            as_shorts[query, 2 * run * (RUN_GROUPS + 1) + at // 2 % 2] -= ROW_BIAS * code
        terms[query, SCALE] = scale
        terms[query, ROW_SLACK] = errors[0]
        terms[query, QUERY_SLACK] = np.sqrt(square) * (1 + errors[1]) + FLOAT_SLACK
        terms[query, NIBBLE_SCALE] = 16 * scale
        terms[query, NIBBLE_SLACK] = (
            errors[0] + (MIDDLE - ROW_BIAS) * total + (1 + np.sqrt(square)) * nibble_error
        )
    return units, words, terms
