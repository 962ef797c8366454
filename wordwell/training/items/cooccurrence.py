"""Each item's neighbours by plain counts: how often two are in one group, or belong to one customer."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, vstack

from wordwell.compiled.jit import kernel
from wordwell.text.tokens.token_ids import EncodedCorpus
from wordwell.training.recipe.lexicon import Words
from wordwell.vectors.model import Model

NEAR, WIDE, RAW = 80, 40, 30  # neighbours kept for each item
MOST_EVENTS, MOST_PAIRS = 10_000_000, 3e9  # the most recent are counted
REACH = 3  # where order matters
SHRINKAGE = 3  # added to each count, so that two rare items are not tied by one chance meeting
HALF_LIFE, TREND_HALF_LIFE = 0.4, 0.04  # as shares of all groups, where they have times


class Groups(NamedTuple):
    items: csr_array  # a row of ones for each group
    weights: NDArray


def counted_arrays(
    corpus: EncodedCorpus, words: Words, ordered: bool, parent: Model | None
) -> dict[str, NDArray]:
    """The arrays of the neighbours, and the `trend`."""
    tokens, size = np.asarray(corpus.tokens[-MOST_EVENTS:]), len(words.keys)
    items, owners = np.append(words.word_of, -1)[tokens], np.cumsum(tokens < 0)
    groups, owners, items = int(owners[-1]), owners[items >= 0], items[items >= 0]
    whole = _sets(owners, items, (groups, size))
    timed = bool(corpus.events and corpus.events.timed)
    ages = timed * (1 - np.arange(groups) / groups)
    near, wide = Groups(whole, 0.5 ** (ages / HALF_LIFE)), Groups(whole[:0], ages[:0])
    if ordered:
        near, wide = _close_pairs(owners, items, near.weights, size), near
    if corpus.events and (users := corpus.events.users[-groups:][owners]).max(initial=-1) >= 0:
        by_user = _sets(users[users >= 0], items[users >= 0], (users.max() + 1, size))
        wide = Groups(by_user, np.ones(by_user.shape[0]))
    arrays = {"trend": 0.5 ** (ages / TREND_HALF_LIFE) @ whole}
    for name, some, most in ("near", near, NEAR), ("wide", wide, WIDE):
        # Two items say less about each other in a long group.
        weights = some.weights / np.sqrt(np.diff(some.items.indptr).clip(min=1))
        weights *= words.counts.sum() / max(1e-9, weights @ np.diff(some.items.indptr))
        found = _neighbours(
            Groups(some.items, weights), most, 0.5, *_inherited(name, "cosines", 0.5, words, parent)
        )
        arrays[f"{name}_rows"], arrays[f"{name}_cosines"] = found
    plain, (met, counts) = Groups(whole, np.ones(groups)), _inherited("raw", "counts", 0, words, parent)
    if ordered:  # what came next, and not what came before
        firsts = np.flatnonzero((owners[:-1] == owners[1:]) & (items[:-1] != items[1:]))
        met += csr_array((np.ones(len(firsts)), (items[firsts], items[firsts + 1])), (size, size))
        plain = Groups(whole[:0], ages[:0])
    arrays["raw_rows"], arrays["raw_counts"] = _neighbours(plain, RAW, 0, met, counts)
    return arrays


def _sets(owners: NDArray, items: NDArray, shape: tuple[int, int]) -> csr_array:
    return csr_array((np.ones(len(items), bool), (owners, items)), shape).astype(np.float32)


def _close_pairs(owners: NDArray, items: NDArray, weights: NDArray, size: int) -> Groups:
    """Every two events of a sequence that lie close together, as a group."""
    parts = []
    for gap in range(1, REACH + 1):
        firsts = np.flatnonzero(owners[:-gap] == owners[gap:])
        pairs = np.tile(np.arange(len(firsts)), 2), np.r_[items[firsts], items[firsts + gap]]
        parts.append(Groups(_sets(*pairs, (len(firsts), size)), weights[owners[firsts]] / gap))
    return Groups(
        vstack([part.items for part in parts], "csr"), np.concatenate([part.weights for part in parts])
    )


def _inherited(
    name: str, values: str, power: float, words: Words, parent: Model | None
) -> tuple[csr_array, NDArray]:
    """How often the parent's neighbours met, and each item's count there."""
    size = len(words.keys)
    if not parent or parent.counts is None or f"{name}_rows" not in parent.arrays:
        return csr_array((size, size)), np.zeros(size)
    own = np.flatnonzero(words.parent_rows >= 0)[np.argsort(words.parent_rows[words.parent_rows >= 0])]
    rows, scales = parent.arrays[f"{name}_rows"], (parent.counts + SHRINKAGE) ** power
    first, at = np.nonzero((rows >= 0) & (rows < len(rows)))
    second = rows[first, at]
    met = parent.arrays[f"{name}_{values}"][first, at] * scales[first] * scales[second]
    return csr_array((met, (own[first], own[second])), (size, size)), np.bincount(own, parent.counts, size)


def _neighbours(
    groups: Groups, most: int, power: float, met: csr_array, counts: NDArray
) -> tuple[NDArray, NDArray]:
    """By how often two met, over the product of their counts to `power`."""
    pairs = np.cumsum(np.diff(groups.items.indptr)[::-1].astype(float) ** 2)
    recent = len(pairs) - np.searchsorted(pairs, MOST_PAIRS)
    by_group, weights = groups.items[recent:], groups.weights[recent:].astype(float)
    by_item, scales = by_group.T.tocsr(), (weights @ by_group + counts + SHRINKAGE) ** -power
    lists = [
        each.astype(np.int64) for part in (by_item, by_group, met) for each in (part.indptr, part.indices)
    ]
    return _count(*lists, met.data.astype(float), weights, scales, most)


@kernel
def _count(
    group_starts: NDArray,
    groups: NDArray,
    item_starts: NDArray,
    items: NDArray,
    met_starts: NDArray,
    met_items: NDArray,
    met: NDArray,
    weights: NDArray,
    scales: NDArray,
    most: int,
) -> tuple[NDArray, NDArray]:
    size = len(scales)
    rows, values = np.full((size, most), -1, np.int32), np.zeros((size, most), np.float32)
    sums, touched = np.zeros(size), np.empty(size + 1, np.int64)
    for item in range(size):
        count, sums[item] = 0, 1
        for at in range(met_starts[item], met_starts[item + 1]):
            touched[count] = met_items[at]
            count += sums[met_items[at]] == 0
            sums[met_items[at]] += max(met[at], 1e-30)
        for group in groups[group_starts[item] : group_starts[item + 1]]:
            for other in items[item_starts[group] : item_starts[group + 1]]:
                touched[count] = other
                count += sums[other] == 0
                sums[other] += weights[group]
        sums[item] = 0
        for other in touched[:count]:  # an insertion sort, which few get far into
            value, place, sums[other] = np.float32(sums[other] * scales[other] * scales[item]), most, 0
            while place and value > values[item, place - 1]:
                place -= 1
                if place + 1 < most:
                    rows[item, place + 1], values[item, place + 1] = rows[item, place], values[item, place]
            if place < most:
                rows[item, place], values[item, place] = other, value
    return rows, values
