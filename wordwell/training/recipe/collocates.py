"""Words that stand side by side, such as "pressure cooker". They seldom replace each other."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, triu

from wordwell.vectors.analysis.alignment import blocks, unit_rows

SAMPLE_TOKENS, STRETCHES = 1_500_000, 64
REACH = 2
LEAST_COUNT, LEAST_SHARE = 3, 0.05  # of the rarer word's occurrences
FIXED_ORDER = 0.8  # of a pair's occurrences; words that can swap places, as in "lemon or lime", are alike
SEPARATION = 0.25  # more would part the words that people do call related, such as "credit" and "card"


class Collocates:
    """From a sample of the corpus."""

    def __init__(self, tokens: NDArray, word_of: NDArray, size: int) -> None:
        if len(tokens) > SAMPLE_TOKENS:
            starts = np.arange(STRETCHES) * (len(tokens) // STRETCHES)
            tokens = np.concatenate([tokens[start : start + SAMPLE_TOKENS // STRETCHES] for start in starts])
        words = np.append(word_of, -2)[tokens].astype(np.int64)  # −2 ends a sentence
        codes = []
        for gap in range(1, REACH + 1):
            first, second = words[:-gap], words[gap:]
            near = (first >= 0) & (second >= 0) & (first != second) & (words[gap - 1 : -1] != -2)
            codes.append((first * size + second)[near])
        pairs, counts = np.unique(np.concatenate(codes), return_counts=True)
        self._followed = csr_array((counts, np.divmod(pairs, size)), (size, size))
        self._counts = np.bincount(words[words >= 0], minlength=size)

    def pairs(self) -> NDArray:
        """Those that meet more than by chance, in either order, with the lower row first."""
        pairs = triu(self._followed + self._followed.T).tocoo()
        rarer = np.minimum(self._counts[pairs.row], self._counts[pairs.col])
        return np.c_[pairs.row, pairs.col][pairs.data >= np.maximum(2, LEAST_SHARE / 2 * rarer)].astype(
            np.int32
        )

    def _fixed_expressions(self) -> tuple[NDArray, NDArray, NDArray]:
        """The first words of the fixed expressions, their second words, and how often they meet."""
        pairs = self._followed.tocoo()
        rarer = np.minimum(self._counts[pairs.row], self._counts[pairs.col])
        often = pairs.data >= np.maximum(LEAST_COUNT, LEAST_SHARE * rarer)
        first, second, together = pairs.row[often], pairs.col[often], pairs.data[often]
        size = len(self._counts)
        codes, swapped = pairs.row.astype(np.int64) * size + pairs.col, second.astype(np.int64) * size + first
        found = np.searchsorted(codes, swapped).clip(max=len(codes) - 1)
        fixed = together >= FIXED_ORDER * (together + pairs.data[found] * (codes[found] == swapped))
        return first[fixed], second[fixed], together[fixed]

    def separate(self, vectors: NDArray) -> None:
        """Take out of each vector, in place, some of what its word owes to its fixed expressions.

        Two such words have nearly the same windows, so training cannot tell them from synonyms.
        """
        first, second, together = self._fixed_expressions()
        if not len(first):
            return
        rows, places = np.unique(np.r_[first, second], return_inverse=True)
        partners, units = np.roll(places, len(first)), unit_rows(vectors[rows])
        cosines = [np.vecdot(units[places[part]], units[partners[part]]) for part in blocks(len(places))]
        shares = np.minimum(1, np.tile(together, 2) / self._counts[rows][places])
        pulls = np.sqrt(shares) * np.concatenate(cosines).clip(min=0)
        pulls /= np.bincount(places, pulls).clip(min=1)[places]
        owed = csr_array((pulls.astype(np.float32), (places, partners)), (len(rows), len(rows))) @ units
        lengths = np.linalg.norm(vectors[rows], axis=1, keepdims=True)
        vectors[rows] = unit_rows(units - SEPARATION * owed) * lengths
