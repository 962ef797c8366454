"""A rare phrase has too few contexts to be placed well, so its served vector leans on its words'."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from wordwell.text.pipeline import PHRASE_JOINER

# What its words tell of a phrase counts for this many of its own occurrences. Up to 10, more would place
# the phrases better still, but they would crowd the neighbours of their words.
WORDS_WORTH = 2
CHUNK = 1 << 12  # keys at a time, to bound the memory


def lean_on_words(vectors: NDArray, keys: Sequence[str], counts: NDArray, trained: NDArray) -> None:
    """Turn each phrase, in place, towards the mean of its words' unit vectors. Its length stays."""
    words = {key: row for row, key in enumerate(keys) if trained[row] and PHRASE_JOINER not in key}
    for start in range(0, len(keys), CHUNK):
        links = [
            (row, words[word])
            for row, key in enumerate(keys[start : start + CHUNK], start)
            if PHRASE_JOINER in key
            for word in key.split(PHRASE_JOINER)
            if word in words
        ]
        if not links:
            continue
        owners, parts = np.array(links).T
        phrases, firsts, sizes = np.unique(owners, return_index=True, return_counts=True)
        means = np.add.reduceat(_unit(vectors[parts]), firsts) / sizes[:, None]
        own = vectors[phrases]
        turned = _unit(_unit(own) + WORDS_WORTH / counts[phrases, None].clip(min=1) * means)
        vectors[phrases] = turned * np.linalg.norm(own, axis=1, keepdims=True)


def _unit(rows: NDArray) -> NDArray:
    return rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), np.finfo(np.float32).tiny)
