"""Reads, answers and writes batches of queries on threads, in short steps, so that they stall nobody."""

import asyncio
import json
from collections.abc import AsyncIterator, Callable, Coroutine, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from fastapi import Request, Response
from fastapi.responses import StreamingResponse
from fastapi.routing import APIRoute
from pydantic import ValidationError
from pydantic_core import to_json

from wordwell.errors import WordwellError
from wordwell.limits import Limits
from wordwell.machine import usable_cores
from wordwell.schema.base import invalid_request
from wordwell.schema.queries import Batch, QueryKind
from wordwell.vectors.model import Model
from wordwell.vectors.queries.kinds import answer_all

from ..dependencies import current_limits

T = TypeVar("T")

SMALL_BATCH = 64  # larger ones take turns on threads of their own, and so never hold up the small
SMALL_BODY_BYTES = 16_384  # parsed in less time than it takes to reach a thread
PIECE_BYTES = 1 << 20
HELD_RESULTS = 100_000
_bulk_threads = ThreadPoolExecutor(usable_cores(), "bulk-queries")


async def in_thread(queries: int, work: Callable[[], T]) -> T:
    return await asyncio.get_running_loop().run_in_executor(
        _bulk_threads if queries > SMALL_BATCH else None, work
    )


def check_batch(queries: int, limits: Limits) -> None:
    if queries > limits.batch:
        raise limits.exceeded("batch", "The number of queries")


async def answer_batch(kind: QueryKind, model: Model, batch: Batch) -> Response:
    def respond() -> Response:
        written = (
            json.dumps({"error": one.to_json()}).encode()
            if isinstance(one, WordwellError)
            else to_json(one.to_json())
            for one in _answers(kind, model, batch)
        )
        return with_list({"model": model.id}, "answers", written)

    return await in_thread(len(batch.queries), respond)


def _answers(kind: QueryKind, model: Model, batch: Batch) -> Iterator[Any]:
    """A ranking holds all the results of the queries that it is given, so it is given some at a time."""
    step = max(1, HELD_RESULTS // min(vars(batch).get("k", 1), model.manifest.words))
    for start in range(0, len(batch.queries), step):
        yield from answer_all(kind, model, batch.queries[start : start + step], batch)


def with_list(fields: dict[str, Any], name: str, items: Iterable[bytes]) -> Response:
    """A JSON object whose long list comes ready written, as one call for it all would hold the GIL.

    Call it on a thread. Past its first piece, the answer is made only as fast as the caller reads it.
    """
    pieces = _pieces(to_json({**fields, name: []}).removesuffix(b"]}"), items)
    first = next(pieces)
    if len(first) < PIECE_BYTES:
        return Response(first, media_type="application/json")

    async def stream(piece: bytes) -> AsyncIterator[bytes]:
        while piece:
            yield piece
            piece = await asyncio.get_running_loop().run_in_executor(_bulk_threads, next, pieces, b"")

    return StreamingResponse(stream(first), media_type="application/json")


def _pieces(opening: bytes, items: Iterable[bytes]) -> Iterator[bytes]:
    """Only the last is shorter than PIECE_BYTES."""
    piece, comma = bytearray(opening), b""
    for item in items:
        piece += comma
        piece += item
        comma = b","
        if len(piece) >= PIECE_BYTES:
            yield bytes(piece)
            piece.clear()
    yield bytes(piece + b"]}")


class BatchRoute(APIRoute):
    """A route whose large bodies are parsed and checked on a thread."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handler = super().get_route_handler()
        if not self.body_field:
            return handler
        shape: Any = self.body_field.field_info.annotation

        class BatchRequest(Request):
            async def json(self) -> Any:
                body = await self.body()
                if len(body) <= SMALL_BODY_BYTES:
                    return await super().json()
                return await asyncio.to_thread(_parse, body, shape, await current_limits(self))

        async def handle(request: Request) -> Response:
            return await handler(BatchRequest(request.scope, request.receive))

        return handle


def _parse(body: bytes, shape: Any, limits: Limits) -> Any:
    queries = -1  # the body itself is an object too

    def count(fields: dict[str, Any]) -> dict[str, Any]:
        """Being Python, this also lets other threads run between one object and the next."""
        nonlocal queries
        queries += "weight" not in fields
        check_batch(queries, limits)
        return fields

    try:
        return shape.model_validate(json.loads(body, object_hook=count))
    except ValidationError as error:
        raise invalid_request(error.errors(include_input=False)[0]) from None
