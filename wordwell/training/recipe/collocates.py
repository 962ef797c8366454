"""Which words stand side by side. Such words go together, and seldom replace each other."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from wordwell.training.recipe.lexicon import Lexicon

SAMPLE_TOKENS, STRETCHES = 1_500_000, 64
REACH = 2  # which also finds "black and white"
LEAST_COUNT, LEAST_SHARE = 3, 0.1  # of the rarer word's occurrences


@dataclass(frozen=True)
class Collocates:
    together: csr_array  # by the lower row of two, and the higher
    counts: NDArray  # in the same sample

    @classmethod
    def of(cls, lexicon: Lexicon) -> "Collocates":
        tokens, size = lexicon.corpus.tokens, len(lexicon.keys)
        if len(tokens) > SAMPLE_TOKENS:
            starts = np.arange(STRETCHES) * (len(tokens) // STRETCHES)
            tokens = np.concatenate([tokens[start : start + SAMPLE_TOKENS // STRETCHES] for start in starts])
        words = np.append(lexicon.word_of, -2)[tokens].astype(np.int64)  # −2 ends a sentence
        codes = []
        for gap in range(1, REACH + 1):
            first, second = words[:-gap], words[gap:]
            near = (first >= 0) & (second >= 0) & (words[gap - 1 : -1] != -2)
            codes.append((np.minimum(first, second) * size + np.maximum(first, second))[near])
        pairs, counts = np.unique(np.concatenate(codes), return_counts=True)
        together = csr_array((counts, np.divmod(pairs, size)), (size, size))
        return cls(together, np.bincount(words[words >= 0], minlength=size))

    def share(self, words: NDArray, others: NDArray) -> float:
        """How many of the pairs are collocates."""
        together = self.together[np.minimum(words, others), np.maximum(words, others)]
        rarer = np.minimum(self.counts[words], self.counts[others])
        return float(np.mean((together >= LEAST_COUNT) & (together >= LEAST_SHARE * rarer)))
