"""The vector of a word, and that of a text: a weighted mean of its words' vectors."""

from collections import Counter
from typing import Any, NamedTuple

import numpy as np

from wordwell.errors import WordwellError
from wordwell.schema.queries import EmbedOptions, TextQuery, VectorOptions, WordQuery
from wordwell.vectors.queries.lookup import Entries, Entry, Lookup, find_entry, matched
from wordwell.vectors.queries.ranking import direction, unit_vector

# Smooth inverse frequency (Arora, Liang and Ma 2017): a word of frequency f weighs a / (a + f).
SIF_A = 1e-3


class WordVector(NamedTuple):
    vector: np.ndarray
    word: str
    entry: Entry

    def to_json(self) -> dict[str, Any]:
        return {"word": self.entry.key, "vector": self.vector.tolist(), **matched({self.word: self.entry})}


class TextVector(NamedTuple):
    vector: np.ndarray
    entries: Entries
    unknown: list[str]
    tokens: int

    def to_json(self) -> dict[str, Any]:
        return {"vector": self.vector.tolist(), "unknown": self.unknown, **matched(self.entries)}


def word_vector(lookup: Lookup, query: WordQuery, options: VectorOptions) -> WordVector:
    """A float32 copy. A zero vector stays zero."""
    entry = lookup(query.word)
    vector = unit_vector(entry) if options.normalize and entry.vector.any() else entry.vector
    return WordVector(np.array(vector, np.float32), query.word, entry)


def text_vector(lookup: Lookup, query: TextQuery, options: EmbedOptions) -> TextVector:
    """A word with no known count weighs 1, so `sif` is the plain mean in a model that has no counts."""
    model = lookup.model
    tokens = Counter(model.pipeline.tokenize(query.text, lambda key: model.find(key) is not None))
    entries = {token: entry for token in tokens if (entry := find_entry(model, token))}
    if not entries:
        raise WordwellError(
            "zero_query",
            "The model knows no word of the text, so the text has no vector. "
            "Check its language and case, or train with subwords.",
        )
    total, weights = np.zeros(model.manifest.dim), 0.0
    for token, entry in entries.items():
        weight = np.float64(tokens[token])
        if options.weighting == "sif" and model.counts is not None and entry.row is not None:
            weight *= SIF_A / (SIF_A + model.counts[entry.row] / model.total_count)
        total += weight * entry.vector
        weights += weight
    vector = direction(total, 0) if options.normalize else total / weights
    unknown = [token for token in tokens if token not in entries]
    return TextVector(vector.astype(np.float32), entries, unknown, tokens.total())
