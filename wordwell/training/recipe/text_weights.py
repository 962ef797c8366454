"""How much each word weighs in a text."""

import numpy as np
from numpy.typing import NDArray

from wordwell.text.tokens.token_ids import EncodedCorpus

LONGEST_TEXT = 50  # tokens; a corpus of longer sentences counts as if it were cut into texts of this length
UNSEEN_COUNT = 2  # what a word that has no count is taken to have
POWER = 1.1


def text_weights(counts: NDArray, corpus: EncodedCorpus) -> NDArray:
    """Inverse document frequency, from counts alone. After the words' comes that of any other word."""
    texts = counts.sum() / min(LONGEST_TEXT, corpus.counts.sum() / corpus.report["sentences"])
    return ((1 + np.log1p(texts / np.append(counts.clip(min=1), UNSEEN_COUNT))) ** POWER).astype(np.float32)
