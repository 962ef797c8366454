"""The models in the shape that OpenAI's clients expect, for tools that offer a choice or check a name."""

from fastapi import APIRouter

from wordwell.schema.openai import OpenAIModel, OpenAIModels
from wordwell.service.store.catalog import page_of

from ..dependencies import CurrentService, ModelRef
from .models import get_model

MOST_LISTED = 1000  # OpenAI's list has no pages

router = APIRouter(tags=["Models"])


@router.get("/v1/models")
def list_openai_models(service: CurrentService) -> OpenAIModels:
    """The first 1,000 aliases, in order of name."""
    aliases = service.storage.keys("aliases")
    page = page_of(service.storage, aliases, MOST_LISTED, lambda name: get_openai_model(service, name))
    return OpenAIModels(object="list", data=page.results)


@router.get("/v1/models/{ref}")
def get_openai_model(service: CurrentService, ref: ModelRef) -> OpenAIModel:
    """One model, under the id or alias that was asked for."""
    created = int(get_model(service, ref).created_at.timestamp())
    return OpenAIModel(object="model", id=ref, created=created, owned_by="wordwell")
