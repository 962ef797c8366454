"""Queries that compare the given words with each other, and search nothing."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from wordwell.errors import WordwellError
from wordwell.schema.queries import GroupQuery, NoOptions, PairQuery, listed
from wordwell.vectors.queries.lookup import Entries, Entry, Lookup, matched
from wordwell.vectors.queries.ranking import Neighbours, direction, unit_vector


class Cosine(NamedTuple):
    score: float
    entries: Entries

    def to_json(self) -> dict[str, Any]:
        return {"score": self.score, **matched(self.entries)}


class ByFit(Neighbours):
    """The odd one is first."""

    def to_json(self) -> dict[str, Any]:
        return {"word": self.words[0], **super().to_json()}


def similarity(lookup: Lookup, query: PairQuery, _: NoOptions) -> Cosine:
    """The cosine of the two sets' mean vectors. As in gensim, each word's vector keeps its own length."""
    a, b = listed(query.a), listed(query.b)
    entries = {word: lookup(word) for word in (*a, *b)}
    first, second = (_mean_direction([entries[word] for word in words], lookup) for words in (a, b))
    return Cosine(float(np.float32(first @ second)), entries)


def odd_one_out(lookup: Lookup, query: GroupQuery, _: NoOptions) -> ByFit:
    """The words by cosine to the mean of their unit vectors, the odd one first."""
    entries = {word: lookup(word) for word in query.words}
    distinct = {entry.key: entry for entry in entries.values()}
    if len(distinct) < 3:
        message = "It takes three different words for one to be the odd one out. Add a word."
        raise WordwellError("invalid_request", message, param="words")
    units = np.array([unit_vector(entry) for entry in distinct.values()])
    scores = (units @ direction(units.sum(axis=0))).astype(np.float32)
    keys, order = list(distinct), np.argsort(scores, kind="stable")
    return ByFit([keys[place] for place in order], scores[order], entries)


def _mean_direction(entries: Sequence[Entry], lookup: Lookup) -> np.ndarray:
    if len(entries) == 1:
        return unit_vector(entries[0])
    total, largest = np.zeros(lookup.model.manifest.dim), 0.0
    for entry in entries:
        total += entry.vector
        largest = max(largest, float(np.abs(entry.vector).max()))
    return direction(total, largest)
