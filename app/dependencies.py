"""What routes ask for by type. Each dependency is async, because FastAPI runs any other in a thread."""

from typing import Annotated

from fastapi import Depends, Path, Query, Request

from wordwell.limits import Limits
from wordwell.service.core import Service
from wordwell.service.jobs.watching import Watcher
from wordwell.vectors.model import Model

from .heavy_work import HeavyWork
from .open_lists import OpenLists
from .open_models import OpenModels

ModelRef = Annotated[
    str, Path(description="A model's id or alias.", openapi_examples={"default": {"value": "default"}})
]
PageSize = Annotated[int, Query(description="The most results on one page.", ge=1, le=1000)]
Cursor = Annotated[str | None, Query(description="The `next` of the page before.")]


async def open_model(
    request: Request,
    model: Annotated[str | None, Query(description="An id or an alias; `default` unless given.")] = None,
) -> Model:
    return await request.app.state.models.open(model)


async def model_at_path(request: Request, ref: ModelRef) -> Model:
    return await request.app.state.models.open(ref)


async def verified_model_at_path(request: Request, ref: ModelRef) -> Model:
    return await request.app.state.models.open_verified(ref)


async def open_models(request: Request) -> OpenModels:
    return request.app.state.models


async def open_lists(request: Request) -> OpenLists:
    return request.app.state.lists


async def heavy_work(request: Request) -> HeavyWork:
    return request.app.state.heavy_work


async def job_watcher(request: Request) -> Watcher:
    return request.app.state.watcher


async def current_limits(request: Request) -> Limits:
    return request.app.state.limits


async def current_service(request: Request) -> Service:
    return request.app.state.service


OpenModel = Annotated[Model, Depends(open_model)]
ModelAtPath = Annotated[Model, Depends(model_at_path)]
VerifiedModelAtPath = Annotated[Model, Depends(verified_model_at_path)]
Models = Annotated[OpenModels, Depends(open_models)]
Lists = Annotated[OpenLists, Depends(open_lists)]
Heavy = Annotated[HeavyWork, Depends(heavy_work)]
JobWatcher = Annotated[Watcher, Depends(job_watcher)]
CurrentLimits = Annotated[Limits, Depends(current_limits)]
CurrentService = Annotated[Service, Depends(current_service)]
