"""Uploading, listing and deleting corpora."""

import asyncio
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from wordwell.schema.corpora import Corpus, ReadOptions
from wordwell.schema.records import Page

from ..dependencies import CurrentService, Cursor, PageSize
from ..locations import set_location
from ..uploads import FILE_BODY, receive_upload

router = APIRouter(tags=["Corpora"])


@router.post("/corpora", status_code=201, openapi_extra=FILE_BODY)
async def upload_corpus(
    service: CurrentService, options: Annotated[ReadOptions, Query()], request: Request, response: Response
) -> Corpus:
    """Store a file of text or item sequences, packed or not. The answer shows how it will be read."""
    async with receive_upload(request, "upload_bytes") as upload:
        options = upload.with_form_fields(options)
        options = options.model_copy(update={"name": options.name or upload.filename})
        corpus = await asyncio.to_thread(service.corpora.add, upload.path, options)
    set_location(request, response, f"/corpora/{corpus.id}")
    return corpus


@router.post("/corpora/{id}/reread", status_code=201)
def reread_corpus(
    service: CurrentService,
    id: str,
    options: Annotated[ReadOptions, Query()],
    request: Request,
    response: Response,
) -> Corpus:
    """A new corpus from the same stored file, read with these options alone. The first stays as it is."""
    corpus = service.corpora.reread(id, options)
    set_location(request, response, f"/corpora/{corpus.id}")
    return corpus


@router.get("/corpora")
def list_corpora(service: CurrentService, limit: PageSize = 50, cursor: Cursor = None) -> Page[Corpus]:
    """Newest first."""
    return service.corpora.page(limit, cursor)


@router.get("/corpora/{id}")
def get_corpus(service: CurrentService, id: str) -> Corpus:
    """The corpus's size, and how it is read."""
    return service.corpora.get(id)


@router.delete("/corpora/{id}", status_code=204)
def delete_corpus(service: CurrentService, id: str) -> None:
    """Refused while a job needs it. Models that were trained on it stay."""
    service.corpora.delete(id)
