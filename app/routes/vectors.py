"""The vectors of words and of texts."""

import asyncio
from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Query, Response
from pydantic import Field

from wordwell.vectors.lookup import Lookup
from wordwell.vectors.queries import served_vector
from wordwell.vectors.texts import Weighting, text_vector

from ..dependencies import CurrentLimits, Models, OpenModel
from ..query_batches import BatchRoute, answer_each
from ..query_shapes import (
    Answers,
    Batch,
    Body,
    FromModel,
    Matched,
    WordQuery,
    answer,
    example,
    matched,
    word_like,
)

router = APIRouter(tags=["Queries"], route_class=BatchRoute)

Normalize = Annotated[bool, Query(description="Scale the vector to length 1.")]
Weights = Annotated[Weighting, Query(description="`sif` weighs common words less; `mean` weighs all alike.")]


class WordBatch(Batch[WordQuery]):
    model_config = example(queries=[{"word": "king"}, {"word": "woman"}])
    normalize: Normalize = False


class WordVector(Matched):
    word: str = Field(description="The key that was matched.")
    vector: list[float]


class WordVectorAnswer(WordVector, FromModel):
    pass


class Text(Body):
    text: str


class TextBatch(Batch[Text]):
    model_config = example(queries=[{"text": "The king and the queen."}])
    weighting: Weights = "sif"
    normalize: Normalize = True


class TextVector(Matched):
    vector: list[float]
    unknown: list[str] = Field(description="Words of the text that have no vector, and were passed over.")


class TextVectorAnswer(TextVector, FromModel):
    pass


@router.get("/vector", response_model=WordVectorAnswer)
async def vector(
    model: OpenModel, word: Annotated[str, word_like("king")], normalize: Normalize = False
) -> Response:
    """A word's vector, at its own length unless `normalize` is set."""
    return answer(model.id, _of_word(Lookup(model), WordQuery(word=word), normalize))


@router.post("/vector", response_model=Answers[WordVector])
async def vector_batch(batch: WordBatch, models: Models, limits: CurrentLimits) -> Response:
    """The vectors of many words."""
    model = await models.open(batch.model)
    return await answer_each(model, limits, batch.queries, partial(_of_word, normalize=batch.normalize))


@router.get("/embed", response_model=TextVectorAnswer)
async def embed(
    model: OpenModel,
    text: Annotated[str, Query(openapi_examples={"text": {"value": "The king and the queen."}})],
    weighting: Weights = "sif",
    normalize: Normalize = True,
) -> Response:
    """A text's vector: the weighted mean of its words, split as the model's corpus was."""
    # On a thread, since the first text in some languages loads a dictionary.
    fields = await asyncio.to_thread(_of_text, Lookup(model), Text(text=text), weighting, normalize)
    return answer(model.id, fields)


@router.post("/embed", response_model=Answers[TextVector])
async def embed_batch(batch: TextBatch, models: Models, limits: CurrentLimits) -> Response:
    """The vectors of many texts."""
    of_text = partial(_of_text, weighting=batch.weighting, normalize=batch.normalize)
    return await answer_each(await models.open(batch.model), limits, batch.queries, of_text)


def _of_word(lookup: Lookup, query: WordQuery, normalize: bool) -> dict[str, Any]:
    entry = lookup(query.word)
    return {
        "word": entry.key,
        "vector": served_vector(entry, normalize).tolist(),
        **matched({query.word: entry}),
    }


def _of_text(lookup: Lookup, query: Text, weighting: Weighting, normalize: bool) -> dict[str, Any]:
    text = text_vector(lookup.model, query.text, weighting, normalize)
    return {"vector": text.vector.tolist(), "unknown": text.unknown, **matched(text.entries)}
