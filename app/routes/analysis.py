"""What a model is like as a whole: its score on a test, what moved since another, and its map."""

from functools import partial
from typing import Annotated

from fastapi import APIRouter, Query, Request

from wordwell.evaluation.evaluate import evaluate, read_test
from wordwell.progress import Monitor
from wordwell.schema.analysis import ModelDrift, ModelMap
from wordwell.schema.evaluation import EvaluateOptions, Evaluation, ModelEvaluation
from wordwell.vectors.analysis.drift import DEFAULT_WORDS, drift
from wordwell.vectors.analysis.projection import MOST_POINTS, word_map

from ..dependencies import CurrentLimits, Heavy, ModelAtPath, Models
from ..middleware.guard import QUERIES
from ..queries.routing import word_like
from ..uploads import FILE_BODY, SmallUpload

router = APIRouter()


@router.post("/models/{ref}/evaluate", tags=["Models"], openapi_extra=FILE_BODY)
async def evaluate_model(
    model: ModelAtPath,
    limits: CurrentLimits,
    heavy: Heavy,
    request: Request,
    options: Annotated[EvaluateOptions, Query()],
    upload: SmallUpload,
) -> ModelEvaluation:
    """Score the model on analogies, rated word pairs, word groups, or the last items of sequences."""
    options = upload.with_form_fields(options)

    def score(monitor: Monitor) -> Evaluation:
        test = read_test(upload.path, options.kind, limits, options.reading())
        monitor.advance()
        return evaluate(model, test, **options.scoring())

    return ModelEvaluation(model=model.id, **dict(await heavy.run(request, score)))


@router.get("/models/{ref}/drift", tags=[QUERIES])
async def model_drift(
    model: ModelAtPath,
    models: Models,
    heavy: Heavy,
    request: Request,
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
    moved = await heavy.run(request, partial(drift, before, model, k, neighbours, words))
    return ModelDrift(model=model.id, earlier=before.id, **dict(moved))


@router.get("/models/{ref}/map", tags=[QUERIES])
async def model_map(
    model: ModelAtPath,
    heavy: Heavy,
    request: Request,
    word: Annotated[str | None, word_like("king")] = None,
    limit: Annotated[int, Query(ge=1, le=MOST_POINTS, description="The most points.")] = 500,
) -> ModelMap:
    """The most frequent words, or `word` and its neighbours, laid out in two dimensions by t-SNE."""
    laid_out = await heavy.run(request, partial(word_map, model, limit, word))
    return ModelMap(model=model.id, **dict(laid_out))
