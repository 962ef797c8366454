"""Queries that compare the given words with each other, and search nothing."""

from collections.abc import Sequence

import numpy as np

from wordwell.errors import WordwellError
from wordwell.vectors.lookup import Entries, Entry, Lookup
from wordwell.vectors.queries import Neighbours, direction, listed, unit_vector


def similarity(lookup: Lookup, a: str | Sequence[str], b: str | Sequence[str]) -> tuple[float, Entries]:
    """The cosine of the two sets' mean vectors. As in gensim, each word's vector keeps its own length."""
    a, b = listed(a), listed(b)
    entries = {word: lookup(word) for word in (*a, *b)}
    first, second = (_mean_direction([entries[word] for word in words], lookup) for words in (a, b))
    return float(np.float32(first @ second)), entries


def odd_one_out(lookup: Lookup, words: Sequence[str]) -> Neighbours:
    """The words by cosine to the mean of their unit vectors, the odd one first."""
    entries = {word: lookup(word) for word in words}
    distinct = {entry.key: entry for entry in entries.values()}
    if len(distinct) < 3:
        message = "It takes three different words for one to be the odd one out. Add a word."
        raise WordwellError("invalid_request", message, param="words")
    units = np.array([unit_vector(entry) for entry in distinct.values()])
    scores = (units @ direction(units.sum(axis=0))).astype(np.float32)
    keys, order = list(distinct), np.argsort(scores, kind="stable")
    return Neighbours([keys[place] for place in order], scores[order], entries)


def _mean_direction(entries: Sequence[Entry], lookup: Lookup) -> np.ndarray:
    if len(entries) == 1:
        return unit_vector(entries[0])
    total, largest = np.zeros(lookup.model.manifest.dim), 0.0
    for entry in entries:
        total += entry.vector
        largest = max(largest, float(np.abs(entry.vector).max()))
    return direction(total, largest)
