"""Listing, describing, verifying and deleting models."""

import asyncio

from fastapi import APIRouter

from wordwell.schema.records import ModelInfo, Page, Verified
from wordwell.service.store.aliases import for_reading

from ..dependencies import CurrentService, Cursor, ModelRef, PageSize, VerifiedModelAtPath

router = APIRouter(tags=["Models"])


@router.get("/models")
def list_models(service: CurrentService, limit: PageSize = 50, cursor: Cursor = None) -> Page[ModelInfo]:
    """Newest first."""
    return service.models.page(limit, cursor)


@router.get("/models/{ref}")
def get_model(service: CurrentService, ref: ModelRef) -> ModelInfo:
    """The model's size, the options that were used, the loss of each epoch, and the report on its corpus."""
    return service.models.get(service.aliases.resolve(for_reading(ref), fresh=True))


@router.post("/models/{ref}/verify")
async def verify_model(service: CurrentService, model: VerifiedModelAtPath) -> Verified:
    """Check every byte against the model's checksums. One that fails gets 409, here and in queries."""
    await asyncio.to_thread(service.models.verify_original, model.id)
    return Verified(model=model.id)


@router.delete("/models/{ref}", status_code=204)
def delete_model(service: CurrentService, ref: ModelRef) -> None:
    """Refused while an alias points at it or a job needs it."""
    service.models.delete(ref)
