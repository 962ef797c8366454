"""What a model is like as a whole: its score on a test, its drift and alignment, clusters, axes and maps."""

from functools import partial
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Request, Response
from fastapi.openapi.models import Example
from pydantic import BaseModel, Field

from wordwell.evaluation.evaluate import evaluate, read_test
from wordwell.progress import Monitor
from wordwell.schema import analysis as schema
from wordwell.schema.evaluation import EvaluateOptions, Evaluation, ModelEvaluation
from wordwell.vectors.analysis.alignment import fit_rotation
from wordwell.vectors.analysis.axis import axis
from wordwell.vectors.analysis.clusters import clusters
from wordwell.vectors.analysis.drift import drift
from wordwell.vectors.analysis.projection import word_map

from ..dependencies import CurrentLimits, Heavy, ModelAtPath, Models
from ..middleware.guard import QUERIES
from ..uploads import FILE_BODY, SmallUpload

router = APIRouter()
SVG = "image/svg+xml"


def _example(value: str | list[str]) -> dict[str, Example]:
    """So that Swagger UI can send the request as it stands."""
    return {"example": {"value": value}}


class DriftQuery(schema.DriftOptions):
    earlier: str = Query(
        alias="from", description="The earlier model's id or alias.", openapi_examples=_example("default")
    )


def _end_of_axis(name: str, example: str) -> Any:
    description = schema.AxisOptions.model_fields[name].description
    return Query(description=description, max_length=schema.MOST_WORDS, openapi_examples=_example([example]))


class AxisQuery(schema.AxisOptions):
    negative: list[str] = _end_of_axis("negative", "man")
    positive: list[str] = _end_of_axis("positive", "woman")


class MapQuery(schema.MapOptions):
    format: Literal["json", "svg"] = Field("json", description="The points, or a picture of them.")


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
    options: Annotated[DriftQuery, Query()],
) -> schema.ModelDrift:
    """How far words moved since another model: those that are named, or those that moved most."""
    before = await models.open(options.earlier)
    moved = await heavy.run(request, partial(drift, before, model, options))
    return schema.ModelDrift(model=model.id, earlier=before.id, **dict(moved))


@router.get("/models/{ref}/alignment", tags=[QUERIES], response_model=schema.ModelAlignment)
async def model_alignment(
    model: ModelAtPath,
    models: Models,
    limits: CurrentLimits,
    heavy: Heavy,
    request: Request,
    to: Annotated[
        str, Query(description="The other model's id or alias.", openapi_examples=_example("default"))
    ],
) -> Response:
    """The rotation that takes this model's vectors into the coordinates of another of the same width."""
    if model.manifest.dim**2 > limits.k:
        raise limits.exceeded("k", "The number of entries in the rotation")
    target = await models.open(to)

    def align(monitor: Monitor) -> Response:
        rotation, shared, cosine = fit_rotation(model.vocabulary, model.vectors, target, "to", monitor)
        return _json(
            schema.ModelAlignment(
                model=model.id, to=target.id, shared=shared, mean_cosine=cosine, rotation=rotation.tolist()
            )
        )

    return await heavy.run(request, align)


@router.get("/models/{ref}/clusters", tags=[QUERIES], response_model=schema.ModelClusters)
async def model_clusters(
    model: ModelAtPath,
    limits: CurrentLimits,
    heavy: Heavy,
    request: Request,
    options: Annotated[schema.ClusterOptions, Query()],
) -> Response:
    """The whole vocabulary in `k` clusters, by k-means on cosines."""
    if min(len(model), options.k * (options.limit or len(model))) > limits.k:
        raise limits.exceeded("k", "The number of words to list, which `limit` can lower,", param="limit")

    def cluster(monitor: Monitor) -> Response:
        return _json(schema.ModelClusters(model=model.id, **dict(clusters(model, options, monitor))))

    return await heavy.run(request, cluster)


@router.get("/models/{ref}/axis", tags=[QUERIES])
async def model_axis(
    model: ModelAtPath, heavy: Heavy, request: Request, options: Annotated[AxisQuery, Query()]
) -> schema.ModelAxis:
    """Words placed on the axis from the `negative` words to the `positive` ones."""
    return schema.ModelAxis(model=model.id, **dict(await heavy.run(request, lambda _: axis(model, options))))


@router.get(
    "/models/{ref}/map",
    tags=[QUERIES],
    response_model=schema.ModelMap,
    responses={200: {"content": {SVG: {}}}},
)
async def model_map(
    model: ModelAtPath, heavy: Heavy, request: Request, options: Annotated[MapQuery, Query()]
) -> Response:
    """The most frequent words, one `word` and its neighbours, or several, laid out in two dimensions."""

    def lay_out(monitor: Monitor) -> Response:
        found = schema.ModelMap(model=model.id, **dict(word_map(model, options, monitor)))
        return Response(found.to_svg(), media_type=SVG) if options.format == "svg" else _json(found)

    return await heavy.run(request, lay_out)


def _json(answer: BaseModel) -> Response:
    """A large answer is written on the heavy thread, and not on the event loop."""
    return Response(answer.model_dump_json(), media_type="application/json")
