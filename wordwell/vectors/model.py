"""A model, and the questions that it answers."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Unpack

import numpy as np

from wordwell.errors import WordwellError
from wordwell.schema import queries as kinds
from wordwell.schema.queries import Body, Filters, QueryKind, SimilarQuery, Weighting, Words, listed
from wordwell.text.tokens.batches import Text
from wordwell.vectors.queries.kinds import answer, answer_all
from wordwell.vectors.queries.ranking import Neighbours
from wordwell.vectors.queries.texts import text_vectors
from wordwell.vectors.store.folder import ModelContents, ModelFolder, write_model

__all__ = ["Model", "ModelContents", "Neighbours", "write_model"]


class Model(ModelFolder):
    """Word vectors, opened from a model folder. Every answer is exact, and any thread may ask.

    The methods that rank words take the filters `allow`, `deny`, `min_count`, `min_score` and `where`. An
    unknown word raises WordwellError, with spelling suggestions.
    """

    def similar(
        self, query: Words | np.ndarray, k: int = 10, *, negative: Words = (), **filters: Unpack[Filters]
    ) -> Neighbours:
        """The k words nearest, by cosine, to a word, a vector, or a sum of words less the `negative` ones."""
        return self._ask(kinds.SIMILAR, SimilarQuery.of(query, negative), k=k, **filters)

    def similar_batch(
        self, batch: Iterable[Words | np.ndarray], k: int = 10, **filters: Unpack[Filters]
    ) -> list[Neighbours]:
        """As `similar` for each query, or each row of a matrix, in passes that they share."""
        return self._ask_all(kinds.SIMILAR, map(SimilarQuery.of, batch), k=k, **filters)

    def analogy(
        self, a: str, b: str, c: str, k: int = 10, *, method: str = "add", **filters: Unpack[Filters]
    ) -> Neighbours:
        """`a` is to `b` as `c` is to what? By 3CosAdd, the cosine to b - a + c, or by 3CosMul."""
        return self._ask(kinds.ANALOGY, {"a": a, "b": b, "c": c}, k=k, method=method, **filters)

    def context(
        self,
        word: str | Iterable[str] | None = None,
        k: int = 10,
        *,
        before: str | None = None,
        after: str | None = None,
        by: str = "association",
        **filters: Unpack[Filters],
    ) -> Neighbours:
        """The words that occur beside one word or several, or in the gap between `before` and `after`."""
        query = {"word": None if word is None else listed(word), "before": before, "after": after}
        return self._ask(kinds.CONTEXT, query, k=k, by=by, **filters)

    def recommend(
        self, items: str | Iterable[str] = (), k: int = 10, **filters: Unpack[Filters]
    ) -> Neighbours:
        """What goes with an item, a basket, or a history, oldest first. Unknown items are skipped."""
        return self._ask(kinds.RECOMMEND, {"items": items}, k=k, **filters)

    def similarity(self, a: str | Sequence[str], b: str | Sequence[str]) -> float:
        """The cosine of two words, or of the means of two sets of words."""
        return self._ask(kinds.SIMILARITY, {"a": listed(a), "b": listed(b)}).score

    def odd_one_out(self, words: Sequence[str]) -> str:
        """The word that is furthest from the mean of them all."""
        return self._ask(kinds.ODD_ONE_OUT, {"words": listed(words)}).words[0]

    def vector(self, word: str, *, normalize: bool = False) -> np.ndarray:
        """A word's vector, as a float32 array of the caller's own."""
        return self._ask(kinds.VECTOR, {"word": word}, normalize=normalize).vector

    def embed(
        self, texts: str | Iterable[Text], *, weighting: Weighting = "auto", normalize: bool = True
    ) -> np.ndarray:
        """The vector of a text, or a matrix with a row for each of several texts or lists of tokens.

        In a matrix, a text that is missing or has no known word gets a row of zeros.
        """
        if isinstance(texts, str):
            return self._ask(kinds.EMBED, {"text": texts}, weighting=weighting, normalize=normalize).vector
        options = kinds.EmbedOptions.given(weighting=weighting, normalize=normalize)
        return text_vectors(
            self, [each if isinstance(each, str) else _tokens(each) for each in texts], options
        ).matrix

    def warm_up(self) -> None:
        """Touch all that a search reads, so that the first real one is as quick as the rest."""
        self.index.nearest(np.ones((1, self.manifest.dim)), 1)
        if self.pipeline.opaque:
            self.recommend()

    def __getitem__(self, words: str | Iterable[str]) -> np.ndarray:
        """A word's vector, or a matrix with a row for each of several words."""
        if isinstance(words, str):
            return self.vector(words)
        found = self._ask_all(kinds.VECTOR, (kinds.WordQuery(word=word) for word in words))
        return np.array([each.vector for each in found], np.float32).reshape(-1, self.manifest.dim)

    def __contains__(self, word: str) -> bool:
        return self.find(word) is not None

    def __iter__(self) -> Iterator[str]:
        return iter(self.vocabulary)

    def __len__(self) -> int:
        return self.manifest.words

    def __repr__(self) -> str:
        return f"<Model {self.id or self.folder}: {len(self):,} words, {self.manifest.dim} dimensions>"

    def _ask(self, kind: QueryKind, query: Body | dict[str, Any], **options: Any) -> Any:
        asked = kind.query.given(**query) if isinstance(query, dict) else query
        return answer(kind, self, asked, kind.options.given(**options))

    def _ask_all(self, kind: QueryKind, queries: Iterable[Body], **options: Any) -> list[Any]:
        results = list(answer_all(kind, self, queries, kind.options.given(**options)))
        if failures := [result for result in results if isinstance(result, WordwellError)]:
            raise failures[0]
        return results


def _tokens(text: Any) -> Text:
    """None and NaN, which stand for a table's empty cells, are empty texts."""
    return list(map(str, text)) if isinstance(text, Iterable) else ""
