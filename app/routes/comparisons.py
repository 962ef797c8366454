"""The queries that compare given words: similarity, and the odd one out."""

from typing import Annotated, Any

from fastapi import APIRouter, Response
from pydantic import Field

from wordwell.vectors import comparisons
from wordwell.vectors.lookup import Lookup

from ..dependencies import CurrentLimits, Models, OpenModel
from ..query_batches import BatchRoute, answer_each
from ..query_shapes import (
    Answers,
    Batch,
    Body,
    FromModel,
    Matched,
    Ranked,
    Words,
    answer,
    example,
    matched,
    ranked,
    word_like,
)

router = APIRouter(tags=["Queries"], route_class=BatchRoute)


class Pair(Body):
    a: str | Words
    b: str | Words


class PairBatch(Batch[Pair]):
    model_config = example(
        queries=[{"a": "king", "b": "queen"}, {"a": ["king", "queen"], "b": ["man", "woman"]}]
    )


class Similarity(Matched):
    score: float


class SimilarityAnswer(Similarity, FromModel):
    pass


class Group(Body):
    words: Words


class GroupBatch(Batch[Group]):
    model_config = example(queries=[{"words": ["king", "queen", "prince", "water"]}])


class OddOne(Ranked):
    word: str = Field(description="The odd one, which is also first in `results`.")


class OddOneAnswer(OddOne, FromModel):
    pass


@router.get("/similarity", response_model=SimilarityAnswer)
async def similarity(
    model: OpenModel,
    a: Annotated[list[str], word_like(["king"])],
    b: Annotated[list[str], word_like(["queen"])],
) -> Response:
    """The cosine of two words. Repeat `a` or `b` to compare the mean vectors of two sets."""
    return answer(model.id, _similarity(Lookup(model), Pair(a=a, b=b)))


@router.post("/similarity", response_model=Answers[Similarity])
async def similarity_batch(batch: PairBatch, models: Models, limits: CurrentLimits) -> Response:
    """The cosines of many pairs of words or sets."""
    model = await models.open(batch.model)
    return await answer_each(model, limits, batch.queries, _similarity)


@router.get("/odd-one-out", response_model=OddOneAnswer)
async def odd_one_out(
    model: OpenModel, word: Annotated[list[str], word_like(["king", "queen", "prince", "water"])]
) -> Response:
    """Of three or more words, the one furthest from their mean."""
    return answer(model.id, _odd_one(Lookup(model), Group(words=word)))


@router.post("/odd-one-out", response_model=Answers[OddOne])
async def odd_one_out_batch(batch: GroupBatch, models: Models, limits: CurrentLimits) -> Response:
    """The odd one of each of many groups."""
    model = await models.open(batch.model)
    return await answer_each(model, limits, batch.queries, _odd_one)


def _similarity(lookup: Lookup, pair: Pair) -> dict[str, Any]:
    score, entries = comparisons.similarity(lookup, pair.a, pair.b)
    return {"score": score, **matched(entries)}


def _odd_one(lookup: Lookup, group: Group) -> dict[str, Any]:
    by_fit = comparisons.odd_one_out(lookup, group.words)
    return {"word": by_fit.words[0], **ranked(by_fit)}
