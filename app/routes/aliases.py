"""Listing, moving and deleting aliases."""

from typing import Annotated

from fastapi import APIRouter, Path

from wordwell.schema.aliases import AliasMove
from wordwell.schema.base import Name
from wordwell.schema.records import Alias, AliasTarget, Page

from ..dependencies import CurrentService, Cursor, PageSize

router = APIRouter()

EXAMPLE = Path(openapi_examples={"live": {"value": "live"}})


@router.get("/aliases", tags=["Aliases"])
def list_aliases(service: CurrentService, limit: PageSize = 50, cursor: Cursor = None) -> Page[Alias]:
    """In order of name."""
    return service.aliases.page(limit, cursor)


@router.get("/alias-names", tags=["Queries"])
def list_alias_names(service: CurrentService, limit: PageSize = 50, cursor: Cursor = None) -> Page[str]:
    """What a query's `model` may be, in order of name."""
    page = service.aliases.page(limit, cursor)
    return Page(results=[alias.name for alias in page.results], next=page.next)


@router.put("/aliases/{name}", tags=["Aliases"])
def set_alias(service: CurrentService, name: Annotated[Name, EXAMPLE], target: AliasTarget) -> Alias:
    """Point the alias at a model in one step. Each query is answered wholly by the old model or the new."""
    return service.aliases.set(name, target.model)


@router.get("/aliases/{name}", tags=["Aliases"])
def get_alias(service: CurrentService, name: Annotated[str, EXAMPLE]) -> Alias:
    """The model that the alias points at."""
    return service.aliases.get(name)


@router.get("/aliases/{name}/history", tags=["Aliases"])
def alias_history(
    service: CurrentService, name: Annotated[str, EXAMPLE], limit: PageSize = 50, cursor: Cursor = None
) -> Page[AliasMove]:
    """The models that the alias has pointed at, the present one first."""
    return service.aliases.history(name, limit, cursor)


@router.post("/aliases/{name}/rollback", tags=["Aliases"])
def roll_back_alias(service: CurrentService, name: Annotated[str, EXAMPLE]) -> Alias:
    """Point the alias at the model before, in one step. Each further rollback goes one further back."""
    return service.aliases.roll_back(name)


@router.delete("/aliases/{name}", tags=["Aliases"], status_code=204)
def delete_alias(service: CurrentService, name: Annotated[str, EXAMPLE]) -> None:
    """The model stays."""
    service.aliases.delete(name)
