"""The vector of a text: a weighted mean of its words' vectors."""

from collections import Counter
from typing import Literal, NamedTuple

import numpy as np

from wordwell.errors import WordwellError
from wordwell.vectors.folder import ModelFolder
from wordwell.vectors.lookup import Entries, find_entry
from wordwell.vectors.queries import check_choice, direction

Weighting = Literal["sif", "mean"]

# Smooth inverse frequency (Arora, Liang and Ma 2017): a word of frequency f weighs a / (a + f).
SIF_A = 1e-3


class TextVector(NamedTuple):
    vector: np.ndarray
    entries: Entries
    unknown: list[str]
    tokens: int


def text_vector(
    model: ModelFolder, text: str, weighting: Weighting = "sif", normalize: bool = True
) -> TextVector:
    """A word with no known count weighs 1, so `sif` is the plain mean in a model that has no counts."""
    check_choice("weighting", weighting, Weighting)
    tokens = Counter(model.pipeline.tokenize(text, lambda key: model.find(key) is not None))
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
        if weighting == "sif" and model.counts is not None and entry.row is not None:
            weight *= SIF_A / (SIF_A + model.counts[entry.row] / model.total_count)
        total += weight * entry.vector
        weights += weight
    vector = direction(total, 0) if normalize else total / weights
    unknown = [token for token in tokens if token not in entries]
    return TextVector(vector.astype(np.float32), entries, unknown, tokens.total())
