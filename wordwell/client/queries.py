"""The client's queries. Each is a batch of one, so that no word or list has to fit in a URL."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any, TypedDict, TypeVar, Unpack

from wordwell.client.answers import Answer, OddOne, Ranking, Similarity, TextVector, WordVector
from wordwell.client.batches import QueryKind, Words, ask, listed, similar_query
from wordwell.client.connection import Connection
from wordwell.errors import WordwellError

AnswerT = TypeVar("AnswerT", bound=Answer)


class Asking(TypedDict, total=False):
    """Which model to ask, and which words may answer."""

    model: str | None
    allow: Collection[str] | None
    deny: Collection[str] | None
    min_count: int | None
    min_score: float | None


class Queries:
    """`model` is an id or an alias; left out, it is `default`."""

    _connection: Connection

    def similar(
        self, query: Words | Iterable[float], k: int = 10, *, negative: Words = (), **asking: Unpack[Asking]
    ) -> Ranking:
        """The k words nearest, by cosine, to a word, a vector, or a sum of words less the `negative` ones."""
        return self._one(Ranking, "similar", similar_query(query, negative), k=k, **asking)

    def similar_batch(
        self, batch: Iterable[Words | Iterable[float]], k: int = 10, **asking: Unpack[Asking]
    ) -> list[Ranking | WordwellError]:
        """As `similar` for each query, or each row of a matrix. One that fails has its error in its place."""
        answers = self.batch("similar", map(similar_query, batch), k=k, **asking)
        return [_parsed(Ranking, answer) for answer in answers]

    def analogy(
        self, a: str, b: str, c: str, k: int = 10, *, method: str | None = None, **asking: Unpack[Asking]
    ) -> Ranking:
        """`a` is to `b` as `c` is to what? `method` is `add` or `mul`."""
        return self._one(Ranking, "analogy", {"a": a, "b": b, "c": c}, k=k, method=method, **asking)

    def context(self, word: str, k: int = 10, *, by: str | None = None, **asking: Unpack[Asking]) -> Ranking:
        """The words that occur beside `word`, by `association` or `probability`."""
        return self._one(Ranking, "context", {"word": word}, k=k, by=by, **asking)

    def similarity(self, a: str | list[str], b: str | list[str], *, model: str | None = None) -> Similarity:
        """The cosine of two words, or of the means of two sets of words."""
        return self._one(Similarity, "similarity", {"a": a, "b": b}, model=model)

    def odd_one_out(self, words: Sequence[str], *, model: str | None = None) -> OddOne:
        """The word that is furthest from the mean of them all."""
        return self._one(OddOne, "odd-one-out", {"words": listed(words)}, model=model)

    def vector(self, word: str, *, normalize: bool | None = None, model: str | None = None) -> WordVector:
        """A word's vector, at its own length unless `normalize` is set."""
        return self._one(WordVector, "vector", {"word": word}, normalize=normalize, model=model)

    def embed(
        self,
        text: str,
        *,
        weighting: str | None = None,
        normalize: bool | None = None,
        model: str | None = None,
    ) -> TextVector:
        """A text's vector: the mean of its words, weighted by `sif` or as a plain `mean`."""
        options = {"weighting": weighting, "normalize": normalize, "model": model}
        return self._one(TextVector, "embed", {"text": text}, **options)

    def batch(
        self, kind: QueryKind, queries: Iterable[Mapping[str, Any]], **options: Any
    ) -> Iterator[dict[str, Any]]:
        """Any number of queries as `POST /{kind}` takes them, and for each its answer or `error` as JSON."""
        return ask(self._connection, kind, queries, **options)

    def _one(self, shape: type[AnswerT], kind: QueryKind, query: dict[str, Any], **options: Any) -> AnswerT:
        [answer] = self.batch(kind, [query], **options)
        if isinstance(parsed := _parsed(shape, answer), WordwellError):
            raise parsed
        return parsed


def _parsed(shape: type[AnswerT], answer: dict[str, Any]) -> AnswerT | WordwellError:
    return WordwellError.from_json(answer["error"]) if "error" in answer else shape.model_validate(answer)
