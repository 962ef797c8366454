"""A model, and the questions that it answers."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import TypedDict, Unpack

import numpy as np

from wordwell.vectors import comparisons, queries
from wordwell.vectors.context import ContextScore, context_query, rank_contexts
from wordwell.vectors.folder import ModelContents, ModelFolder, write_model
from wordwell.vectors.lookup import Lookup
from wordwell.vectors.queries import AnalogyMethod, Filter, Neighbours, Query, listed
from wordwell.vectors.texts import Weighting, text_vector

__all__ = ["Model", "ModelContents", "Neighbours", "write_model"]

Words = str | Sequence[str] | Mapping[str, float]
"""One word, several, or several with their weights."""


class Filters(TypedDict, total=False):
    allow: Collection[str] | None
    deny: Collection[str] | None
    min_count: int | None
    min_score: float | None


class Model(ModelFolder):
    """Word vectors, opened from a model folder. Every answer is exact, and any thread may ask.

    The methods that rank words take the filters `allow`, `deny`, `min_count` and `min_score`. An unknown
    word raises WordwellError, with spelling suggestions.
    """

    def similar(
        self, query: Words | np.ndarray, k: int = 10, *, negative: Words = (), **filters: Unpack[Filters]
    ) -> Neighbours:
        """The k words nearest, by cosine, to a word, a vector, or a sum of words less the `negative` ones."""
        return queries.rank(self, [self._query(query, negative)], k, Filter(**filters))[0]

    def similar_batch(
        self, batch: Iterable[Words | np.ndarray], k: int = 10, **filters: Unpack[Filters]
    ) -> list[Neighbours]:
        """As `similar` for each query, or each row of a matrix, in passes that they share."""
        return queries.rank(self, [self._query(query) for query in batch], k, Filter(**filters))

    def analogy(
        self,
        a: str,
        b: str,
        c: str,
        k: int = 10,
        *,
        method: AnalogyMethod = "add",
        **filters: Unpack[Filters],
    ) -> Neighbours:
        """`a` is to `b` as `c` is to what? By 3CosAdd, the cosine to b - a + c, or by 3CosMul."""
        query = queries.analogy_query(Lookup(self), a, b, c, method)
        return queries.rank(self, [query], k, Filter(**filters))[0]

    def context(
        self, word: str, k: int = 10, *, by: ContextScore = "association", **filters: Unpack[Filters]
    ) -> Neighbours:
        """The words that occur beside `word`, where `similar` gives those that occur in its place."""
        return rank_contexts(self, [context_query(Lookup(self), word)], k, Filter(**filters), by)[0]

    def similarity(self, a: str | Sequence[str], b: str | Sequence[str]) -> float:
        """The cosine of two words, or of the means of two sets of words."""
        return comparisons.similarity(Lookup(self), a, b)[0]

    def odd_one_out(self, words: Sequence[str]) -> str:
        """The word that is furthest from the mean of them all."""
        return comparisons.odd_one_out(Lookup(self), listed(words)).words[0]

    def vector(self, word: str, *, normalize: bool = False) -> np.ndarray:
        """A word's vector, as a float32 array of the caller's own."""
        return queries.served_vector(Lookup(self)(word), normalize)

    def embed(
        self, texts: str | Iterable[str], *, weighting: Weighting = "sif", normalize: bool = True
    ) -> np.ndarray:
        """The vector of a text, or a matrix with a row for each of several."""
        rows = [text_vector(self, text, weighting, normalize).vector for text in listed(texts)]
        return (
            rows[0] if isinstance(texts, str) else np.array(rows, np.float32).reshape(-1, self.manifest.dim)
        )

    def warm_up(self) -> None:
        """Touch all that a search reads, so that the first real one is as quick as the rest."""
        self.index.nearest(np.ones((1, self.manifest.dim)), 1)

    def __getitem__(self, words: str | Iterable[str]) -> np.ndarray:
        """A word's vector, or a matrix with a row for each of several words."""
        if isinstance(words, str):
            return self.vector(words)
        return np.array([self.vector(word) for word in words], np.float32).reshape(-1, self.manifest.dim)

    def __contains__(self, word: str) -> bool:
        return self.find(word) is not None

    def __iter__(self) -> Iterator[str]:
        return iter(self.vocabulary)

    def __len__(self) -> int:
        return self.manifest.words

    def __repr__(self) -> str:
        return f"<Model {self.id or self.folder}: {len(self):,} words, {self.manifest.dim} dimensions>"

    def _query(self, query: Words | np.ndarray, negative: Words = ()) -> Query:
        if isinstance(query, str) and not len(negative):
            return queries.word_query(Lookup(self), query)
        if len(negative) or not len(query) or isinstance(next(iter(query)), str):
            return queries.weighted_query(Lookup(self), [*_weighted(query, 1), *_weighted(negative, -1)])
        return queries.vector_query(self, np.asarray(query))


def _weighted(words: Words | np.ndarray, sign: int) -> list[tuple[str, float]]:
    weights = words.items() if isinstance(words, Mapping) else [(word, 1.0) for word in listed(words)]
    if not all(isinstance(word, str) for word, _ in weights):
        raise TypeError("a query is words, a dict of words and weights, or one vector without negative words")
    return [(word, sign * weight) for word, weight in weights]
