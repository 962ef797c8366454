"""Storing, reading and deleting lists of keys."""

from typing import Annotated

from fastapi import APIRouter, Path

from wordwell.schema.base import Name
from wordwell.schema.lists import ListInfo, ListKeys
from wordwell.schema.records import Page

from ..dependencies import CurrentService, Cursor, PageSize

router = APIRouter(tags=["Lists"])

EXAMPLE = Path(openapi_examples={"in-stock": {"value": "in-stock"}})


@router.get("/lists")
def list_lists(service: CurrentService, limit: PageSize = 50, cursor: Cursor = None) -> Page[ListInfo]:
    """In order of name, without their keys."""
    return service.lists.page(limit, cursor)


@router.put("/lists/{name}")
def set_list(service: CurrentService, name: Annotated[Name, EXAMPLE], content: ListKeys) -> ListInfo:
    """Make or replace the list in one step. A query with `list=NAME` ranks only its keys."""
    return service.lists.set(name, content.keys)


@router.get("/lists/{name}")
def get_list(service: CurrentService, name: Annotated[str, EXAMPLE]) -> ListKeys:
    """The keys, as they were sent."""
    return ListKeys(keys=service.lists.get(name).keys)


@router.delete("/lists/{name}", status_code=204)
def delete_list(service: CurrentService, name: Annotated[str, EXAMPLE]) -> None:
    """Queries that name it are refused from then on."""
    service.lists.delete(name)
