"""What a model is like as a whole: its score on a test, what moved since another, and its map."""

from typing import Annotated

from fastapi import APIRouter, Query
from starlette.concurrency import run_in_threadpool

from wordwell.evaluation.evaluate import evaluate, read_test
from wordwell.schema.analysis import EvaluateOptions, ModelDrift, ModelEvaluation, ModelMap
from wordwell.vectors.analysis.drift import DEFAULT_WORDS, drift
from wordwell.vectors.analysis.projection import MOST_POINTS, word_map

from ..dependencies import CurrentLimits, ModelAtPath, Models
from ..middleware.guard import QUERIES
from ..queries.routing import word_like
from ..uploads import FILE_BODY, SmallUpload

router = APIRouter()


@router.post("/models/{ref}/evaluate", tags=["Models"], openapi_extra=FILE_BODY)
def evaluate_model(
    model: ModelAtPath,
    limits: CurrentLimits,
    options: Annotated[EvaluateOptions, Query()],
    upload: SmallUpload,
) -> ModelEvaluation:
    """Score the model on analogies, rated word pairs, word groups, or the last items of sequences."""
    options = upload.with_form_fields(options)
    test = read_test(upload.path, options.kind, limits, options.reading())
    return ModelEvaluation(model=model.id, **dict(evaluate(model, test, **options.scoring())))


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
