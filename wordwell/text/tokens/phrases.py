"""Phrases (Mikolov et al. 2013): neighbours that occur together far beyond chance become one token."""

from typing import Any

import numpy as np

from wordwell.compiled.jit import inline, kernel
from wordwell.limits import Limits
from wordwell.text.blocks import KEY_END
from wordwell.text.tokens.hashing import LOOK_AHEAD, home_slot, next_slot, prefetch_slot
from wordwell.text.tokens.interning import END, IN_LISTS, Interner
from wordwell.text.tokens.pipeline import PHRASE_JOINER
from wordwell.text.tokens.token_file import CHUNK_TOKENS, TokenFile

DISCOUNT = 5
"""δ, taken off each pair's count, so that a few chance meetings of rare words make no phrase."""

# A pair is a phrase if its lift, (count(ab) − δ)·N / (count(a)·count(b)), is over LIFT. The lift of a
# frequent pair cannot be large, so it also is one if its normalised PMI, ln(lift) / −ln p(ab), is over NPMI.
LIFT, NPMI = 50.0, 0.5

# The table of pairs follows the vocabulary, and not the corpus. When it fills, the rarest are dropped.
_SLOTS_A_WORD, _MOST_SLOTS, _FULL = 64, 1 << 25, 0.75
_NO_TAIL = np.uint64(0)


def join_phrases(tokens: TokenFile, vocabulary: Interner, limits: Limits) -> None:
    """One pass of finding phrases, adding them to the vocabulary and joining them in the file."""
    counts, _ = tokens.tally(vocabulary.count)
    pairs, together = _count_pairs(tokens, counts)
    first, second = np.divmod(pairs, 1 << 32)
    total = counts.sum()
    lift = (together - DISCOUNT) / counts[first] * total / counts[second]
    npmi = np.log(lift) / -np.log(together / total)
    sizes = vocabulary.sizes()
    chosen = (lift > LIFT) | (npmi > NPMI)
    chosen &= (first != second) & (sizes[first] + sizes[second] < limits.token_bytes)
    # Strongest first: a pair's place in this order settles which of two that overlap is joined.
    chosen = np.flatnonzero(chosen)
    chosen = chosen[np.lexsort((pairs[chosen], -npmi[chosen]))]

    joiner = PHRASE_JOINER.encode()
    words = zip(first[chosen].tolist(), second[chosen].tolist(), strict=True)
    keys = b"".join(vocabulary[a] + joiner + vocabulary[b] + KEY_END for a, b in words)
    phrase_ids = vocabulary.scan(keys, IN_LISTS)
    strengths = _new_table(4 * len(chosen))
    _add_pairs(strengths, pairs[chosen], np.arange(len(chosen), 0, -1))
    weakest_first = phrase_ids[::-1].copy()
    tokens.rewrite(lambda chunk: chunk[: _join(chunk, strengths, weakest_first)])


def _count_pairs(tokens: TokenFile, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The pairs, as first · 2³² + second, that occur more than DISCOUNT times, and their counts."""
    frequent = np.append(counts > DISCOUNT, False)  # END, as an index, wraps to the last
    room = min(_MOST_SLOTS, max(_SLOTS_A_WORD * int(frequent.sum()), 4 * CHUNK_TOKENS), 2 * len(tokens))
    table, used, floor = _new_table(room), 0, 0
    ones = np.ones(CHUNK_TOKENS, np.int64)
    for chunk in tokens.chunks():
        while used + len(chunk) > _FULL * len(table):
            floor += 1
            kept = _pairs_above(table, floor)
            table.fill(0)
            used = _add_pairs(table, *kept)
        pairs = np.empty(len(chunk), np.int64)
        used += _add_pairs(table, pairs[: _neighbours(chunk, frequent, pairs)], ones)
    return _pairs_above(table, DISCOUNT)


def _new_table(room: int) -> np.ndarray:
    """Rows of a pair and its value, which is 0 in an empty row."""
    return np.zeros((1 << max(room - 1, 1).bit_length(), 2), np.int64)


def _pairs_above(table: np.ndarray, floor: int) -> tuple[np.ndarray, np.ndarray]:
    rows = np.flatnonzero(table[:, 1] > floor)
    return table[rows, 0], table[rows, 1]


@inline
def _pair(first: Any, second: Any) -> Any:
    return (np.int64(first) << 32) + np.int64(second)


@inline
def _slot_of(table: Any, pair: Any) -> Any:
    slot = home_slot(np.uint64(pair), _NO_TAIL, table)
    while table[slot, 1] and table[slot, 0] != pair:
        slot = next_slot(slot, table)
    return slot


@kernel
def _neighbours(tokens: Any, frequent: Any, pairs: Any) -> Any:
    found = 0
    for index in range(len(tokens) - 1):
        pairs[found] = _pair(tokens[index], tokens[index + 1])
        found += frequent[tokens[index]] & frequent[tokens[index + 1]]
    return found


@kernel
def _add_pairs(table: Any, pairs: Any, values: Any) -> Any:
    new = 0
    for index in range(len(pairs)):
        coming = pairs[min(index + LOOK_AHEAD, len(pairs) - 1)]
        prefetch_slot(table, home_slot(np.uint64(coming), _NO_TAIL, table))
        slot = _slot_of(table, pairs[index])
        new += table[slot, 1] == 0
        table[slot, 0] = pairs[index]
        table[slot, 1] += values[index]
    return new


@kernel
def _join(tokens: Any, strengths: Any, phrase_ids: Any) -> Any:
    """Joins in place, and gives the new length. A pair yields to a stronger one that would be joined."""
    strength = np.zeros(len(tokens) + 2, np.int32)
    for index in range(len(tokens) - 2, -1, -1):
        if tokens[index] != END and tokens[index + 1] != END:
            found = strengths[_slot_of(strengths, _pair(tokens[index], tokens[index + 1])), 1]
            strength[index] = found if found > strength[index + 1] else 0
    index = written = 0
    while index < len(tokens):
        joined = strength[index] > 0
        tokens[written] = phrase_ids[strength[index] - 1] if joined else tokens[index]
        index += 1 + joined
        written += 1
    return written
