"""The queries that rank the vocabulary: neighbours, analogies and contexts."""

import asyncio
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Annotated, Any, Self

from fastapi import APIRouter, Response
from fastapi import Query as Param
from pydantic import Field, model_validator

from wordwell.errors import WordwellError
from wordwell.limits import Limits
from wordwell.vectors.context import ContextScore, context_query, rank_contexts, require_output_rows
from wordwell.vectors.lookup import Lookup
from wordwell.vectors.model import Model
from wordwell.vectors.queries import (
    NO_FILTER,
    AnalogyMethod,
    Filter,
    Neighbours,
    Query,
    analogy_query,
    rank,
    vector_query,
    weighted_query,
    word_query,
)

from ..dependencies import CurrentLimits, Models, OpenModel
from ..query_batches import BatchRoute, answer_batch, attempts
from ..query_shapes import (
    Allow,
    Answers,
    Body,
    Deny,
    MinCount,
    MinScore,
    Ranked,
    RankedAnswer,
    RankingBatch,
    ResultCount,
    WordQuery,
    answer,
    example,
    ranked,
    word_like,
)
from ..shared_scans import MOST_RESULTS, rank_shared

router = APIRouter(tags=["Queries"], route_class=BatchRoute)

Ranker = Callable[[Model, Sequence[Query], int, Filter], list[Neighbours]]
Method = Annotated[AnalogyMethod, Param(description="3CosAdd, the cosine to b − a + c, or 3CosMul.")]
By = Annotated[ContextScore, Param(description="`probability` alone favours words that are common anywhere.")]
ONE_KIND = "Give exactly one of: word, vector, or positive and negative."


class Weighted(Body):
    word: str
    weight: float


class SimilarQuery(Body):
    word: str | None = None
    vector: list[float] | None = Field(None, fail_fast=True)
    positive: list[str | Weighted] | None = Field(None, fail_fast=True)
    negative: list[str | Weighted] | None = Field(None, fail_fast=True)

    @model_validator(mode="after")
    def _is_of_one_kind(self) -> Self:
        if not _one_kind(self.word, self.vector, self.positive, self.negative):
            raise ValueError(ONE_KIND[:-1].lower())
        return self

    def resolve(self, lookup: Lookup) -> Query:
        if self.word is not None:
            return word_query(lookup, self.word)
        if self.vector is not None:
            return vector_query(lookup.model, self.vector)
        weighted = [
            (term, sign) if isinstance(term, str) else (term.word, sign * term.weight)
            for sign, terms in ((1, self.positive), (-1, self.negative))
            for term in terms or ()
        ]
        return weighted_query(lookup, weighted)


class SimilarBatch(RankingBatch[SimilarQuery]):
    model_config = example(
        k=5, queries=[{"word": "king"}, {"positive": ["king", "woman"], "negative": ["man"]}]
    )


class AnalogyQuery(Body):
    a: str
    b: str
    c: str


class AnalogyBatch(RankingBatch[AnalogyQuery]):
    model_config = example(k=5, queries=[{"a": "man", "b": "king", "c": "woman"}])
    method: Method = "add"


class ContextBatch(RankingBatch[WordQuery]):
    model_config = example(k=5, queries=[{"word": "king"}])
    by: By = "association"


@router.get("/similar", response_model=RankedAnswer)
async def similar(
    model: OpenModel,
    limits: CurrentLimits,
    word: Annotated[str | None, word_like("king")] = None,
    k: ResultCount = 10,
    vector: Annotated[str | None, Param(description="Numbers with commas between them.")] = None,
    positive: Annotated[list[str] | None, Param(description="Words whose unit vectors are added.")] = None,
    negative: Annotated[
        list[str] | None, Param(description="Words whose unit vectors are taken off.")
    ] = None,
    weights: Annotated[
        str | None, Param(description="A number for each positive word and then each negative, with commas.")
    ] = None,
    allow: Allow = None,
    deny: Deny = None,
    min_count: MinCount = None,
    min_score: MinScore = None,
) -> Response:
    """The words nearest, by cosine, to a word, a vector, or a weighted sum of words."""
    if not _one_kind(word, vector, positive, negative, weights):
        raise WordwellError("invalid_request", ONE_KIND, param="word")
    if word is not None:
        query = word_query(Lookup(model), word)
    elif vector is not None:
        query = vector_query(model, _numbers(vector, "vector"))
    else:
        query = weighted_query(Lookup(model), _weigh(positive or [], negative or [], weights))
    return await _answer_one(model, limits, query, k, Filter(allow, deny, min_count, min_score))


@router.post("/similar", response_model=Answers[Ranked])
async def similar_batch(batch: SimilarBatch, models: Models, limits: CurrentLimits) -> Response:
    """Neighbours for many queries, in passes that they share."""
    return await _answer_many(await models.open(batch.model), limits, batch, SimilarQuery.resolve)


@router.get("/analogy", response_model=RankedAnswer)
async def analogy(
    model: OpenModel,
    limits: CurrentLimits,
    a: Annotated[str, word_like("man")],
    b: Annotated[str, word_like("king")],
    c: Annotated[str, word_like("woman")],
    k: ResultCount = 10,
    method: Method = "add",
    allow: Allow = None,
    deny: Deny = None,
    min_count: MinCount = None,
    min_score: MinScore = None,
) -> Response:
    """`a` is to `b` as `c` is to what? The three words are left out of the results."""
    query = analogy_query(Lookup(model), a, b, c, method)
    return await _answer_one(model, limits, query, k, Filter(allow, deny, min_count, min_score))


@router.post("/analogy", response_model=Answers[Ranked])
async def analogy_batch(batch: AnalogyBatch, models: Models, limits: CurrentLimits) -> Response:
    """Many analogies, in passes that they share."""

    def resolve(query: AnalogyQuery, lookup: Lookup) -> Query:
        return analogy_query(lookup, query.a, query.b, query.c, batch.method)

    return await _answer_many(await models.open(batch.model), limits, batch, resolve)


@router.get("/context", response_model=RankedAnswer)
async def context(
    model: OpenModel,
    limits: CurrentLimits,
    word: Annotated[str, word_like("king")],
    k: ResultCount = 10,
    by: By = "association",
    allow: Allow = None,
    deny: Deny = None,
    min_count: MinCount = None,
    min_score: MinScore = None,
) -> Response:
    """The words that occur beside a word. For an item: what is bought with it, rather than instead of it."""
    query, only = context_query(Lookup(model), word), Filter(allow, deny, min_count, min_score)
    return await _answer_one(model, limits, query, k, only, partial(rank_contexts, by=by))


@router.post("/context", response_model=Answers[Ranked])
async def context_batch(batch: ContextBatch, models: Models, limits: CurrentLimits) -> Response:
    """The contexts of many words."""

    def resolve(query: WordQuery, lookup: Lookup) -> Query:
        return context_query(lookup, query.word)

    model = await models.open(batch.model)
    require_output_rows(model)
    return await _answer_many(model, limits, batch, resolve, partial(rank_contexts, by=batch.by))


async def _answer_one(
    model: Model, limits: Limits, query: Query, k: int, only: Filter, ranker: Ranker = rank
) -> Response:
    _check_results(model, limits, k)
    if ranker is rank and k <= MOST_RESULTS and only == NO_FILTER:
        return answer(model.id, ranked(await rank_shared(model, query, k)))
    return await asyncio.to_thread(lambda: answer(model.id, ranked(ranker(model, [query], k, only)[0])))


async def _answer_many(
    model: Model,
    limits: Limits,
    batch: RankingBatch,
    resolve: Callable[[Any, Lookup], Query],
    ranker: Ranker = rank,
) -> Response:
    def answers() -> Iterator[dict[str, Any] | WordwellError]:
        _check_results(model, limits, batch.k, len(batch.queries))
        lookup = Lookup(model)
        queries = list(attempts(lambda query: resolve(query, lookup), batch.queries))
        sound = [query for query in queries if isinstance(query, Query)]
        found = iter(ranker(model, sound, batch.k, batch.filter))
        for query in queries:
            yield ranked(next(found)) if isinstance(query, Query) else query

    return await answer_batch(model.id, len(batch.queries), limits, answers())


def _check_results(model: Model, limits: Limits, k: int, queries: int = 1) -> None:
    if min(k, model.manifest.words) * queries > limits.k:
        raise limits.exceeded("k", "The number of results asked for", param="k")


def _one_kind(word: object, vector: object, *terms: object) -> bool:
    return (word is not None) + (vector is not None) + (terms.count(None) < len(terms)) == 1


def _weigh(positive: list[str], negative: list[str], weights: str | None) -> list[tuple[str, float]]:
    signed = [(word, 1) for word in positive] + [(word, -1) for word in negative]
    sizes = [1.0] * len(signed) if weights is None else _numbers(weights, "weights")
    if len(sizes) != len(signed):
        message = f"weights: there are {len(sizes)} for {len(signed)} words. Give one for each."
        raise WordwellError("invalid_request", message, param="weights")
    return [(word, sign * size) for (word, sign), size in zip(signed, sizes, strict=True)]


def _numbers(text: str, param: str) -> list[float]:
    try:
        return [float(number) for number in text.strip("[]").split(",")]
    except ValueError:
        message = f"{param}: give numbers with commas between them, such as 0.5,-1,2."
        raise WordwellError("invalid_request", message, param=param) from None
