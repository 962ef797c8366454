"""What a model is like as a whole: its score on a test, what moved since another, and its map."""

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import Field
from starlette.concurrency import run_in_threadpool

from wordwell.evaluation.evaluate import evaluate, read_test
from wordwell.evaluation.records import EvaluateOptions, Evaluation
from wordwell.options import ReadOptions
from wordwell.vectors.drift import DEFAULT_WORDS, drift
from wordwell.vectors.projection import MOST_POINTS, word_map
from wordwell.vectors.records import Drift, WordMap

from ..dependencies import CurrentLimits, ModelAtPath, Models
from ..guard import QUERIES
from ..query_shapes import FromModel, word_like
from ..uploads import FILE_BODY, SmallUpload

router = APIRouter()


class ModelEvaluation(Evaluation, FromModel):
    pass


class ModelDrift(Drift, FromModel):
    earlier: str = Field(serialization_alias="from", description="The id of the model it was compared with.")


class ModelMap(WordMap, FromModel):
    pass


@router.post("/models/{ref}/evaluate", tags=["Models"], openapi_extra=FILE_BODY)
def evaluate_model(
    model: ModelAtPath,
    limits: CurrentLimits,
    options: Annotated[EvaluateOptions, Query()],
    upload: SmallUpload,
) -> ModelEvaluation:
    """Score the model on analogies, rated word pairs, word groups, or the last items of sequences."""
    options = upload.with_form_fields(options)
    test = read_test(
        upload.path, options.kind, limits, ReadOptions(field=options.field, encoding=options.encoding)
    )
    scoring = options.model_dump(include={"cutoff", "case_sensitive", "k"}, exclude_none=True)
    return ModelEvaluation(model=model.id, **dict(evaluate(model, test, **scoring)))


@router.get("/models/{ref}/drift", tags=[QUERIES])
async def model_drift(
    model: ModelAtPath,
    models: Models,
    earlier: Annotated[
        str,
        Query(
            alias="from",
            description="The earlier model's id or alias.",
            openapi_examples={"default": {"value": "default"}},
        ),
    ],
    k: Annotated[int, Query(ge=1, le=1000, description="How many words to list.")] = 20,
    neighbours: Annotated[int, Query(ge=1, le=100, description="Nearest words on each side.")] = 10,
    words: Annotated[
        int, Query(ge=10, le=10**6, description="Compare this many, commonest first.")
    ] = DEFAULT_WORDS,
) -> ModelDrift:
    """The words whose meaning moved most since another model, against words as frequent as they are."""
    before = await models.open(earlier)
    moved = await run_in_threadpool(drift, before, model, k, neighbours, words)
    return ModelDrift(model=model.id, earlier=before.id, **dict(moved))


@router.get("/models/{ref}/map", tags=[QUERIES])
def model_map(
    model: ModelAtPath,
    word: Annotated[str | None, word_like("king")] = None,
    limit: Annotated[int, Query(ge=1, le=MOST_POINTS, description="The most points.")] = 500,
) -> ModelMap:
    """The most frequent words, or `word` and its neighbours, laid out in two dimensions by t-SNE."""
    return ModelMap(model=model.id, **dict(word_map(model, limit, word)))
