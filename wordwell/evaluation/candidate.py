"""The part of a model that a test sees: its first rows, found by word and scaled to unit length."""

import itertools
from collections.abc import Iterator

import numpy as np

from wordwell.vectors.analysis.alignment import blocks, unit_rows
from wordwell.vectors.model import Model, ModelContents
from wordwell.vectors.search.index import Index

MISSING = -1


class Candidate:
    """A stored model and one that is still in memory are scored through this one view."""

    def __init__(self, model: Model | ModelContents, cutoff: int | None, ignore_case: bool) -> None:
        keys = model.vocabulary if isinstance(model, Model) else model.keys
        self.keys = list(itertools.islice(keys, cutoff))
        self.counts = model.counts
        self.model = model
        self._fold = str.upper if ignore_case else str  # upper, not casefold: the same matches as gensim
        self._folded = list(map(self._fold, self.keys))
        rows = range(len(self.keys)) if model.trained is None else np.flatnonzero(model.trained[:cutoff])
        self._row_of = {self._folded[row]: int(row) for row in rows[::-1]}

    def find(self, word: str) -> int:
        """The first row that matches the word, or MISSING."""
        for spelling in self.model.pipeline.spellings(word):
            if (row := self._row_of.get(self._fold(spelling))) is not None:
                return row if self.model.vectors[row].any() else MISSING
        return MISSING

    def representatives(self) -> np.ndarray:
        """For each row, the row that its key is found at. Where case is ignored, `King` may give `king`'s."""
        return np.array([self._row_of.get(key, MISSING) for key in self._folded], np.int64)

    def units(self, rows: np.ndarray) -> np.ndarray:
        return unit_rows(self.model.vectors[rows])

    def neighbours(self, rows: np.ndarray, k: int, among: np.ndarray | None = None) -> np.ndarray:
        """For each row, the `k` others that `similar` would give, filled up with MISSING."""
        model = self.model
        allowed = (
            np.ones(len(self.keys), bool) if among is None else np.isin(np.arange(len(self.keys)), among)
        )
        if model.trained is not None:
            allowed &= model.trained[: len(allowed)]
        whole = model.index if isinstance(model, Model) else Index.build(model.vectors[: len(allowed)])
        index = whole.among(allowed)
        found = np.full((len(rows), min(k, len(index.vectors))), MISSING, np.int32)
        for part in blocks(len(rows)):
            found[part] = index.nearest(model.vectors[rows[part]], k, rows[part, None]).rows
        return found

    def unit_blocks(self, size: int) -> Iterator[tuple[int, np.ndarray]]:
        """Each block's first row and unit rows. Rows that are never ranked are NaN, which beats no score."""
        for start in range(0, len(self.keys), size):
            rows = slice(start, min(start + size, len(self.keys)))
            block = unit_rows(self.model.vectors[rows])
            block[~block.any(axis=1)] = np.nan
            if self.model.trained is not None:
                block[~self.model.trained[rows]] = np.nan
            yield start, block
