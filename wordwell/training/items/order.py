"""Whether the order within sequences means anything, and how it is taken out where it does not."""

import dataclasses
import tempfile
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from wordwell.compiled.jit import kernel
from wordwell.text.tokens.token_ids import EncodedCorpus
from wordwell.training.kernel.sampling import below, random_bits

SAMPLE_TOKENS = 500_000
SORTED_SHARE = 0.9  # of neighbouring keys that rise, or that fall
# How much more often the same two items stand side by side than they do once each sequence is shuffled.
LEAST_REPETITION, LEAST_SIGNIFICANCE = 1.3, 5
CHUNK = 1 << 22


def is_ordered(corpus: EncodedCorpus) -> bool:
    if not corpus.is_sequences:
        return True
    if corpus.events:
        return corpus.events.ordered
    tokens = np.array(corpus.tokens[:SAMPLE_TOKENS])
    tokens[-1] = -1
    pairs = _neighbours(tokens)
    if not len(pairs) or _are_sorted([(corpus.keys[a], corpus.keys[b]) for a, b in pairs[:5000].tolist()]):
        return False
    shuffled = np.empty_like(tokens)
    shuffle_sequences(tokens, shuffled, np.uint64(1))
    found, by_chance = _repeats(pairs), _repeats(_neighbours(shuffled))
    return found > max(LEAST_REPETITION * by_chance, by_chance + LEAST_SIGNIFICANCE * (by_chance + 1) ** 0.5)


def _neighbours(tokens: NDArray) -> NDArray:
    pairs = np.stack([tokens[:-1], tokens[1:]], axis=1)
    return pairs[(pairs >= 0).all(axis=1) & (pairs[:, 0] != pairs[:, 1])]


def _repeats(pairs: NDArray) -> int:
    """How many ways there are to pick the same pair twice."""
    counts = np.unique(np.ascontiguousarray(pairs).view(np.int64), return_counts=True)[1]
    return int((counts * (counts - 1) // 2).sum())


def _are_sorted(pairs: list[tuple[str, str]]) -> bool:
    """As text, in any case, or as numbers."""
    orders = str, str.lower, lambda key: (len(key), key)
    shares = [np.mean([order(a) < order(b) for a, b in pairs]) for order in orders]  # type: ignore[operator]
    return any(not 1 - SORTED_SHARE < share < SORTED_SHARE for share in shares)


def as_sets(corpus: EncodedCorpus, scratch: Path) -> EncodedCorpus:
    """Each sequence with its distinct items in order of key, so that no trace of their order is left."""
    keys = sorted(range(len(corpus.keys)), key=list(corpus.keys).__getitem__)
    tokens, counts = scratch_copy(corpus.tokens, scratch), np.zeros(len(keys), np.int64)
    size = _sort_sequences(tokens, np.argsort(keys).astype(np.int32), counts)
    return recounted(dataclasses.replace(corpus, keys=[corpus.keys[key] for key in keys]), tokens[:size], counts)


def recounted(corpus: EncodedCorpus, tokens: NDArray, counts: NDArray) -> EncodedCorpus:
    """The corpus with these tokens, which are renumbered in place by their new counts."""
    order = np.argsort(-counts, kind="stable")
    renamed = np.append(np.argsort(order), -1).astype(np.int32)
    for start in range(0, len(tokens), CHUNK):
        tokens[start : start + CHUNK] = renamed[tokens[start : start + CHUNK]]
    order, keys = order[: np.count_nonzero(counts)], list(corpus.keys)
    return dataclasses.replace(corpus, keys=[keys[token] for token in order], counts=counts[order], tokens=tokens)


def scratch_copy(tokens: NDArray, scratch: Path) -> NDArray:
    """On disk, since a corpus need not fit in memory. The file goes when the array does."""
    with tempfile.TemporaryFile(dir=scratch) as file:
        copy = np.asarray(np.memmap(file, np.int32, "w+", shape=tokens.shape))
    copy[:] = tokens
    return copy


@kernel
def shuffle_sequences(tokens: NDArray, shuffled: NDArray, seed: np.uint64) -> None:
    start = 0
    for index in range(len(tokens)):
        if tokens[index] < 0:
            shuffled[index], start = tokens[index], index + 1
        else:  # Fisher and Yates's shuffle, inside out
            other = start + below(random_bits(~seed, index), index - start + 1)
            shuffled[index] = shuffled[other]
            shuffled[other] = tokens[index]


@kernel
def _sort_sequences(tokens: NDArray, ranks: NDArray, counts: NDArray) -> int:
    """Turn each sequence into its distinct ranks, in order, and count those. Returns the new length."""
    start = size = 0
    for end in range(len(tokens)):
        if tokens[end] < 0:
            for rank in np.unique(ranks[tokens[start:end]]):
                tokens[size] = rank
                counts[rank] += 1
                size += 1
            tokens[size], size, start = -1, size + 1, end + 1
    return size
