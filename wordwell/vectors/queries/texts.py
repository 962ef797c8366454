"""The vector of a word, and those of texts: weighted means of what their words add."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from wordwell.compiled.jit import kernel
from wordwell.errors import WordwellError
from wordwell.schema.queries import EmbedOptions, TextQuery, VectorOptions, WordQuery
from wordwell.text.tokens.batches import Text, number_tokens
from wordwell.text.tokens.interning import END
from wordwell.vectors.queries.lookup import Entry, Lookup, matched
from wordwell.vectors.queries.ranking import no_direction, unit_vector
from wordwell.vectors.queries.text_spaces import terms_of, text_width
from wordwell.vectors.store.folder import ModelFolder


class WordVector(NamedTuple):
    vector: np.ndarray
    word: str
    entry: Entry

    def to_json(self) -> dict[str, Any]:
        return {"word": self.entry.key, "vector": self.vector.tolist(), **matched({self.word: self.entry})}


class TextVector(NamedTuple):
    vector: np.ndarray
    entries: dict[str, Entry | None]
    tokens: int

    def to_json(self) -> dict[str, Any]:
        unknown = [key for key, entry in self.entries.items() if not entry]
        known = {key: entry for key, entry in self.entries.items() if entry}
        return {"vector": self.vector.tolist(), "unknown": unknown, **matched(known)}


@dataclass(frozen=True)
class TextVectors:
    """A batch. A text with no known word has a row of zeros."""

    matrix: np.ndarray
    keys: list[str]
    entries: list[Entry | None]
    ids: np.ndarray

    def results(self, options: EmbedOptions) -> list[TextVector | WordwellError]:
        ends = np.flatnonzero(self.ids == END).tolist()
        spans = zip(self.matrix, [-1, *ends], ends, strict=False)
        return [self._result(row, self.ids[start + 1 : end].tolist(), options) for row, start, end in spans]

    def _result(
        self, vector: np.ndarray, ids: list[int], options: EmbedOptions
    ) -> TextVector | WordwellError:
        entries = {self.keys[id]: self.entries[id] for id in ids}
        if not any(entries.values()):
            return WordwellError(
                "zero_query",
                "The model knows no word of the text, so the text has no vector. "
                "Check its language and case, or train with subwords.",
            )
        if options.normalize and not vector.any():
            return no_direction()
        return TextVector(vector, entries, len(ids))


def word_vector(lookup: Lookup, query: WordQuery, options: VectorOptions) -> WordVector:
    """A float32 copy. A zero vector stays zero."""
    entry = lookup(query.word)
    vector = unit_vector(entry) if options.normalize and entry.vector.any() else entry.vector
    return WordVector(np.array(vector, np.float32), query.word, entry)


def text_of(_: Lookup, query: TextQuery, __: EmbedOptions) -> str:
    return query.text


def text_results(
    model: ModelFolder, texts: Sequence[Text], options: EmbedOptions
) -> list[TextVector | WordwellError]:
    return text_vectors(model, texts, options).results(options)


def text_vectors(model: ModelFolder, texts: Sequence[Text], options: EmbedOptions) -> TextVectors:
    keys, ids = number_tokens(texts, model.pipeline, lambda key: model.find(key) is not None)
    entries, *terms = terms_of(model, keys, options.weighting)
    known = np.array([entry is not None for entry in entries], bool)
    matrix = np.zeros((len(texts), text_width(model, options.weighting)), np.float32)
    _weighted_means(matrix, ids, known, options.normalize, *terms)
    return TextVectors(matrix, keys, entries, ids)


@kernel
def _weighted_means(
    matrix: np.ndarray,
    ids: np.ndarray,
    known: np.ndarray,
    normalize: bool,
    weights: np.ndarray,
    rows: np.ndarray,
    sublinear: bool,
    starts: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
) -> None:
    times, total, start = np.zeros(len(weights), np.int64), np.zeros(matrix.shape[1]), 0
    for text, end in enumerate(np.flatnonzero(ids == END)):
        for id in ids[start:end]:
            times[id] += 1
        total[:], weight_sum, any_known = 0, 0.0, False
        for id in ids[start:end]:
            if not times[id]:
                continue
            weight = weights[id] * (1 + np.log(times[id]) if sublinear and times[id] > 1 else times[id])
            times[id], weight_sum, any_known = 0, weight_sum + weight, any_known or known[id]
            for column in range(rows.shape[1]):
                total[column] += weight * rows[id, column]
            for feature in range(starts[id], starts[id + 1]):
                total[columns[feature]] += weight * values[feature]
        squares = 0.0
        for column in range(len(total)):
            squares += total[column] ** 2
        if any_known and squares > 0:
            scale = 1 / (np.sqrt(squares) if normalize else weight_sum)
            for column in range(len(total)):
                matrix[text, column] = scale * total[column]
        start = int(end) + 1
