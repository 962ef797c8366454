"""Random draws: which tokens are kept, and which words are noise.

A draw is a hash of a seed and a counter, so any thread can repeat it for any place in the corpus.
"""

import numpy as np
from numpy.typing import NDArray

from wordwell.compiled.jit import inline, kernel

GOLDEN = np.uint64(0x9E3779B97F4A7C15)  # 2^64 over the golden ratio
HALF, LOW_HALF = np.uint64(32), np.uint64(0xFFFFFFFF)


@inline
def random_bits(seed: np.uint64, counter: int) -> np.uint64:
    """Output number `counter` of SplitMix64."""
    bits = np.uint64(seed) + np.uint64(counter) * GOLDEN
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@inline
def below(bits: np.uint64, bound: int) -> np.int64:
    """A number from 0 to `bound` − 1, from the high half of `bits`."""
    return np.int64(((bits >> HALF) * np.uint64(bound)) >> HALF)


def keep_probability(counts: NDArray, subsample: float) -> NDArray:
    """min(1, (√(f/t) + 1)·t/f) for a word of frequency f."""
    if not subsample:
        return np.ones(len(counts))
    ratio = subsample * counts.sum() / np.maximum(counts, 1)
    return np.minimum(1, np.sqrt(ratio) + ratio)


def noise_probability(counts: NDArray, exponent: float) -> NDArray:
    """In proportion to count^exponent. A word that this corpus lacks is never noise."""
    weights = np.where(counts > 0, np.maximum(counts, 0.5).astype(np.float64) ** exponent, 0)
    return weights / weights.sum()


@kernel
def alias_table(probability: NDArray) -> NDArray:
    """Vose's table: in each slot, the chance of its own word (high half) and its other word (low half)."""
    size = len(probability)
    share = probability * size
    table = np.empty(size, np.uint64)
    # Slots that are short stack up from the front, and slots with some to give from the back.
    stack, short, full = np.empty(size, np.int64), 0, size
    for word in range(size):
        table[word] = (LOW_HALF << HALF) | np.uint64(word)
        if share[word] < 1:
            stack[short] = word
            short += 1
        else:
            full -= 1
            stack[full] = word
    while short > 0 and full < size:
        taker, giver = stack[short - 1], stack[full]
        table[taker] = (np.uint64(share[taker] * LOW_HALF) << HALF) | np.uint64(giver)
        share[giver] -= 1 - share[taker]
        if share[giver] < 1:
            stack[short - 1] = giver
            full += 1
        else:
            short -= 1
    return table


@inline
def draw_noise(table: NDArray, bits: np.uint64) -> np.int64:
    slot = below(bits, len(table))
    entry = table[np.uint64(slot)]
    other = np.int64(entry & LOW_HALF)
    # Arithmetic, not a branch: the choice is a coin toss, which no processor predicts.
    return other + (slot - other) * np.int64((bits & LOW_HALF) < (entry >> HALF))
