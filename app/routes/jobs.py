"""Submitting, following, canceling and deleting jobs."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import aclosing
from typing import Annotated

from fastapi import APIRouter, Body, Depends, Header, Query, Request, Response
from fastapi.sse import EventSourceResponse
from pydantic import ValidationError

from wordwell.errors import WordwellError
from wordwell.evaluation.evaluate import read_test
from wordwell.schema.base import invalid_request
from wordwell.schema.imports import ImportRequest
from wordwell.schema.records import Job, Page, TrainRequest, TuneRequest
from wordwell.vectors.formats.importing import check_vector_file

from ..dependencies import CurrentLimits, CurrentService, Cursor, JobWatcher, PageSize
from ..heavy_work import while_caller_waits
from ..locations import set_location
from ..uploads import BINARY, FILE_BODY, is_form, receive_upload

router = APIRouter(tags=["Jobs"])

IdempotencyKey = Annotated[
    str | None,
    Header(description="Makes a retry safe: the same key and request give the same job.", max_length=255),
]
Wait = Annotated[
    float,
    Query(
        description="Seconds to wait for the job to end.",
        ge=0,
        le=86_400,
        openapi_examples={"a minute": {"value": 60}, "at once": {"value": 0}},
    ),
]

CORPUS = {"corpus": "PASTE_THE_CORPUS_ID"}
TRAIN_EXAMPLES = {
    "defaults that suit the corpus": {"value": CORPUS},
    "options and an alias": {"value": {**CORPUS, "alias": "mine", "dim": 50, "window": 8, "phrases": 1}},
}
TUNE_OPTIONS = {**TuneRequest.model_json_schema(), "example": {**CORPUS, "budget_seconds": 60}}
TUNE_FORM = {
    "type": "object",
    "properties": {"options": TUNE_OPTIONS, "file": BINARY},
    "required": ["options", "file"],
}
TUNE_BODY = {
    "requestBody": {
        "required": True,
        "content": {
            "application/json": {"schema": TUNE_OPTIONS},
            "multipart/form-data": {"schema": TUNE_FORM},
        },
    }
}


@router.post("/jobs/train", status_code=202)
def train(
    service: CurrentService,
    options: Annotated[TrainRequest, Body(openapi_examples=TRAIN_EXAMPLES)],
    request: Request,
    response: Response,
    idempotency_key: IdempotencyKey = None,
) -> Job:
    """Train a model on one corpus or several. Options that are left out are chosen to suit the corpus."""
    return _accepted(service.jobs.submit(options, None, idempotency_key), request, response)


@router.post("/jobs/tune", status_code=202, openapi_extra=TUNE_BODY)
async def tune(
    service: CurrentService,
    limits: CurrentLimits,
    request: Request,
    response: Response,
    idempotency_key: IdempotencyKey = None,
) -> Job:
    """Search for the best options within a time budget, and publish the best model.

    With a test file, send a form: the file as `file`, and the JSON as `options`.
    Without one, the last item of each sequence is held out.
    """
    if not is_form(request):
        options = _tune_request(await request.body())
        return _accepted(
            await asyncio.to_thread(service.jobs.submit, options, None, idempotency_key), request, response
        )
    async with receive_upload(request, "body_bytes") as upload:
        upload.check_fields(["options"])
        options = _tune_request(upload.fields.get("options", ""))
        await asyncio.to_thread(read_test, upload.path, options.kind, limits)
        job = await asyncio.to_thread(service.jobs.submit, options, upload.path, idempotency_key)
    return _accepted(job, request, response)


@router.post("/jobs/import", status_code=202, openapi_extra=FILE_BODY)
async def import_vectors(
    service: CurrentService,
    limits: CurrentLimits,
    options: Annotated[ImportRequest, Query()],
    request: Request,
    response: Response,
    idempotency_key: IdempotencyKey = None,
) -> Job:
    """Make a model of a word2vec, GloVe, fastText `.vec` or `npz` file, compressed or not."""
    if not idempotency_key:  # a retry is owed its job even when the queue is full
        await asyncio.to_thread(service.jobs.check_room)
    async with receive_upload(request, "upload_bytes") as upload:
        options = upload.with_form_fields(options)
        await asyncio.to_thread(check_vector_file, upload.path, options.format, limits)
        job = await asyncio.to_thread(service.jobs.submit, options, upload.path, idempotency_key)
    return _accepted(job, request, response)


@router.get("/jobs")
def list_jobs(
    service: CurrentService,
    unfinished: Annotated[bool, Query(description="Only the jobs that are queued or running.")] = False,
    limit: PageSize = 50,
    cursor: Cursor = None,
) -> Page[Job]:
    """Newest first."""
    return (service.jobs.unfinished if unfinished else service.jobs.page)(limit, cursor)


@router.get("/teachers")
def list_teachers(service: CurrentService) -> Page[str]:
    """What a job's `teacher` may be on this server."""
    return Page(results=service.settings.allowed_teachers, next=None)


@router.get("/jobs/{id}")
async def get_job(watcher: JobWatcher, id: str, request: Request, wait: Wait = 0) -> Job:
    """The job's status, progress and outcome. With `wait`, the answer comes as soon as the job ends."""
    return await while_caller_waits(request, watcher.wait(id, wait))


@router.delete("/jobs/{id}", status_code=204)
def delete_job(service: CurrentService, id: str) -> None:
    """Only a job that has ended. Its model stays."""
    service.jobs.delete(id)


async def _existing_job(watcher: JobWatcher, id: str) -> Job:
    return await watcher.look(id)


@router.get("/jobs/{id}/events", response_class=EventSourceResponse)
async def follow_job(watcher: JobWatcher, job: Annotated[Job, Depends(_existing_job)]) -> AsyncIterator[Job]:
    """Server-sent events: the job as it is now, then at each change, up to its final state.

    `progress` holds the losses of the epochs so far.
    """
    async with aclosing(watcher.watch(job.id)) as states:
        async for state in states:
            yield state


@router.post("/jobs/{id}/cancel")
def cancel_job(service: CurrentService, id: str) -> Job:
    """Stop a queued or running job. It publishes no model."""
    return service.jobs.cancel(id)


def _accepted(job: Job, request: Request, response: Response) -> Job:
    set_location(request, response, f"/jobs/{job.id}")
    return job


def _tune_request(text: str | bytes) -> TuneRequest:
    try:
        return TuneRequest.model_validate_json(text)
    except ValidationError as error:
        problem = error.errors()[0]
    if problem["type"] != "json_invalid":
        raise invalid_request(problem)
    raise WordwellError(
        "invalid_request",
        f"{problem['msg']}. Send the options as a JSON body, or with a test file as a form: "
        """curl -F options='{"corpus": "ID"}' -F file=@FILE.""",
    )
