"""A rare phrase has too few contexts to be placed well, so its served vector leans on its words'."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from wordwell.text.tokens.pipeline import PHRASE_JOINER
from wordwell.vectors.analysis.alignment import blocks, unit_rows

# What its words tell of a phrase counts for this many of its own occurrences. Up to 10, more would place
# the phrases better still, but they would crowd the neighbours of their words.
WORDS_WORTH = 2


def blend_with_words(vectors: NDArray, keys: Sequence[str], counts: NDArray, trained: NDArray) -> None:
    """Turn each phrase, in place, towards the mean of its words' unit vectors. Its length stays."""
    words = {key: row for row, key in enumerate(keys) if trained[row] and PHRASE_JOINER not in key}
    for block in blocks(len(keys)):
        links = [
            (row, words[word])
            for row, key in enumerate(keys[block], block.start)
            if PHRASE_JOINER in key
            for word in key.split(PHRASE_JOINER)
            if word in words
        ]
        if not links:
            continue
        owners, parts = np.array(links).T
        phrases, firsts, sizes = np.unique(owners, return_index=True, return_counts=True)
        means = np.add.reduceat(unit_rows(vectors[parts]), firsts) / sizes[:, None]
        own = vectors[phrases]
        turned = unit_rows(unit_rows(own) + WORDS_WORTH / counts[phrases, None].clip(min=1) * means)
        vectors[phrases] = turned * np.linalg.norm(own, axis=1, keepdims=True)
