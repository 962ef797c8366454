"""The client's queries. Each is a batch of one, so that no word or list has to fit in a URL."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any, Unpack

from wordwell.client.connection import Connection
from wordwell.errors import WordwellError
from wordwell.schema import queries as kinds
from wordwell.schema.answers import OddOne, Ranking, Similarity, TextVector, WordVector
from wordwell.schema.queries import AnswerT, Body, Filters, QueryKind, SimilarQuery, Words, listed

Asked = Body | Mapping[str, Any]
"""One query, as its type in the schema or as plain JSON."""

BATCH_QUERIES = 1000  # in one request: a tenth of the service's usual limit
BATCH_RESULTS = 100_000


class Asking(Filters, total=False):
    """Which model to ask, and which words may answer."""

    model: str | None


class Queries:
    """`model` is an id or an alias; left out, it is `default`."""

    _connection: Connection

    def similar(
        self, query: Words | Iterable[float], k: int = 10, *, negative: Words = (), **asking: Unpack[Asking]
    ) -> Ranking:
        """The k words nearest, by cosine, to a word, a vector, or a sum of words less the `negative` ones."""
        return self._ask(kinds.SIMILAR, SimilarQuery.of(query, negative), k=k, **asking)

    def similar_batch(
        self, batch: Iterable[Words | Iterable[float]], k: int = 10, **asking: Unpack[Asking]
    ) -> list[Ranking | WordwellError]:
        """As `similar` for each query, or each row of a matrix. One that fails has its error in its place."""
        return self._ask_all(kinds.SIMILAR, map(SimilarQuery.of, batch), k=k, **asking)

    def analogy(
        self, a: str, b: str, c: str, k: int = 10, *, method: str | None = None, **asking: Unpack[Asking]
    ) -> Ranking:
        """`a` is to `b` as `c` is to what? `method` is `add` or `mul`."""
        return self._ask(kinds.ANALOGY, {"a": a, "b": b, "c": c}, k=k, method=method, **asking)

    def context(
        self,
        word: str | Iterable[str] | None = None,
        k: int = 10,
        *,
        before: str | None = None,
        after: str | None = None,
        by: str | None = None,
        **asking: Unpack[Asking],
    ) -> Ranking:
        """The words that occur beside one word or several, or in the gap between `before` and `after`."""
        query = {"word": None if word is None else listed(word), "before": before, "after": after}
        return self._ask(kinds.CONTEXT, query, k=k, by=by, **asking)

    def recommend(self, items: str | Iterable[str] = (), k: int = 10, **asking: Unpack[Asking]) -> Ranking:
        """What goes with an item, a basket, or a history, oldest first. Unknown items are skipped."""
        return self._ask(kinds.RECOMMEND, {"items": listed(items)}, k=k, **asking)

    def similarity(self, a: str | list[str], b: str | list[str], *, model: str | None = None) -> Similarity:
        """The cosine of two words, or of the means of two sets of words."""
        return self._ask(kinds.SIMILARITY, {"a": a, "b": b}, model=model)

    def odd_one_out(self, words: Sequence[str], *, model: str | None = None) -> OddOne:
        """The word that is furthest from the mean of them all."""
        return self._ask(kinds.ODD_ONE_OUT, {"words": listed(words)}, model=model)

    def vector(self, word: str, *, normalize: bool | None = None, model: str | None = None) -> WordVector:
        """A word's vector, at its own length unless `normalize` is set."""
        return self._ask(kinds.VECTOR, {"word": word}, normalize=normalize, model=model)

    def embed(
        self,
        text: str,
        *,
        weighting: str | None = None,
        normalize: bool | None = None,
        model: str | None = None,
    ) -> TextVector:
        """A text's vector: in the model's own space for texts, or by `sif` or `mean` in that of words."""
        options = {"weighting": weighting, "normalize": normalize, "model": model}
        return self._ask(kinds.EMBED, {"text": text}, **options)

    def batch(self, kind: str, queries: Iterable[Asked], **options: Any) -> Iterator[dict[str, Any]]:
        """Any number of queries as `POST /{kind}` takes them, and for each its answer or `error` as JSON.

        They are sent in parts, and all go to the model that answered the first, even if its alias moves.
        """
        body = kinds.as_sent(options)
        size = max(1, min(BATCH_QUERIES, BATCH_RESULTS // max(1, body.get("k", 1))))
        plain = (each.model_dump(exclude_none=True) if isinstance(each, Body) else each for each in queries)
        while part := list(islice(plain, size)):
            reply = self._connection.call("POST", f"/{kind}", json=body | {"queries": part}, repeatable=True)
            body["model"] = reply["model"]
            yield from ({"model": reply["model"], **answer} for answer in reply["answers"])

    def _ask(self, kind: QueryKind[Any, Any, AnswerT], query: Asked, **options: Any) -> AnswerT:
        [answer] = self._ask_all(kind, [query], **options)
        if isinstance(answer, WordwellError):
            raise answer
        return answer

    def _ask_all(
        self, kind: QueryKind[Any, Any, AnswerT], queries: Iterable[Asked], **options: Any
    ) -> list[AnswerT | WordwellError]:
        return [
            WordwellError.from_json(answer["error"])
            if "error" in answer
            else kind.answer.model_validate(answer)
            for answer in self.batch(kind.name, queries, **options)
        ]
