"""Streams an uploaded file, raw or multipart, to a staging folder. It is written once, never held whole."""

import asyncio
from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any

from fastapi import Depends, Request
from python_multipart.exceptions import FormParserError
from python_multipart.multipart import MultipartParser, parse_options_header

from wordwell.errors import WordwellError
from wordwell.limits import MIB
from wordwell.schema.base import OptionsT, parse_options

from .middleware.body_limit import LIMIT_NAME
from .parameters import repeated_parameter, unknown_parameter

WRITE_BYTES = 2 * MIB  # gathered for each write: memory for each upload, against hops to a thread
FORM_FIELD_BYTES = 64 * 1024  # of all that a form holds beside its file
HOW_TO_SEND = "Send the file as the body (curl --data-binary @FILE) or as a form (curl -F file=@FILE)."

BINARY = {"type": "string", "format": "binary"}
FORM = {"type": "object", "properties": {"file": BINARY}, "required": ["file"]}
FILE_BODY: dict[str, Any] = {
    "requestBody": {
        "required": True,
        "content": {"multipart/form-data": {"schema": FORM}, "application/octet-stream": {"schema": BINARY}},
    }
}
"""The `openapi_extra` of a route that takes a file. It gives Swagger UI its file picker."""


@dataclass(frozen=True)
class Upload:
    path: Path
    filename: str | None = None  # as the sender gave it: a label, never a path
    fields: dict[str, str] = field(default_factory=dict)  # the rest of a multipart form

    def with_form_fields(self, options: OptionsT) -> OptionsT:
        """The options of the query string, and those that were sent beside the file in a form."""
        kind = type(options)
        self.check_fields(kind.model_fields)
        in_query = options.model_dump(exclude_defaults=True)
        if twice := in_query.keys() & self.fields.keys():
            raise repeated_parameter(min(twice))
        return parse_options(kind, in_query | self.fields)

    def check_fields(self, known: Collection[str]) -> None:
        if unknown := self.fields.keys() - known:
            raise unknown_parameter(min(unknown), known, "form")


def is_form(request: Request) -> bool:
    return request.headers.get("content-type", "").lower().startswith("multipart/form-data")


@asynccontextmanager
async def receive_upload(request: Request, limit: str) -> AsyncIterator[Upload]:
    """The request's file, held to the limit of that name. It is removed afterwards unless it was moved."""
    request.scope[LIMIT_NAME] = limit
    form = _Form(request.headers["content-type"]) if is_form(request) else None
    with request.app.state.service.scratch() as folder:
        path = folder / "upload"
        try:
            await _write(form.file_chunks(request.stream()) if form else request.stream(), path)
            yield Upload(path, form.filename, form.fields()) if form else Upload(path)
        finally:
            await asyncio.to_thread(path.unlink, missing_ok=True)  # freeing gigabytes would stall queries


async def _small_upload(request: Request) -> AsyncIterator[Upload]:
    async with receive_upload(request, "body_bytes") as upload:
        yield upload


SmallUpload = Annotated[Upload, Depends(_small_upload, scope="function")]
"""A test file. Large ones use `receive_upload` in the route, so that bad options are refused first."""


async def _write(chunks: AsyncIterator[bytes], path: Path) -> None:
    with path.open("wb") as file:
        gathered, size = [], 0
        async for chunk in chunks:
            gathered.append(chunk)
            size += len(chunk)
            if size >= WRITE_BYTES:
                await asyncio.to_thread(file.writelines, gathered)
                gathered, size = [], 0
        await asyncio.to_thread(file.writelines, gathered)


class _Form:
    """Splits a multipart body, as it arrives, into the bytes of its field `file` and its other fields."""

    def __init__(self, content_type: str) -> None:
        self.filename: str | None = None
        self._boundary = parse_options_header(content_type)[1].get(b"boundary", b"")
        self._header_name = self._header_value = self._disposition = b""
        self._part = ""
        self._parts: dict[str, list[bytes]] = {}
        self._field_bytes = 0
        self._ended = False

    def fields(self) -> dict[str, str]:
        """Browsers send an empty value for a box that was left blank; those are left out."""
        values = {name: b"".join(chunks) for name, chunks in self._parts.items()}
        return {name: value.decode(errors="replace") for name, value in values.items() if value}

    async def file_chunks(self, body: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
        try:
            parser = MultipartParser(
                self._boundary,
                {
                    "on_header_field": self._on_header_name,
                    "on_header_value": self._on_header_value,
                    "on_header_end": self._on_header_end,
                    "on_headers_finished": self._on_part,
                    "on_part_data": self._on_data,
                    "on_end": self._on_end,
                },
            )
            async for chunk in body:
                parser.write(chunk)
                if arrived := self._parts.get("file"):
                    yield b"".join(arrived)
                    arrived.clear()
        except FormParserError as error:
            raise _bad_form(f"The multipart body is malformed ({error}).") from None
        if not self._ended:
            raise _bad_form("The multipart body ends before its last boundary.")
        if "file" not in self._parts:
            raise _bad_form("The form has no field named `file`.")

    def _on_header_name(self, data: bytes, start: int, end: int) -> None:
        self._header_name += data[start:end]

    def _on_header_value(self, data: bytes, start: int, end: int) -> None:
        self._header_value += data[start:end]

    def _on_header_end(self) -> None:
        if self._header_name.lower() == b"content-disposition":
            self._disposition = self._header_value
        self._header_name = self._header_value = b""

    def _on_part(self) -> None:
        _, parameters = parse_options_header(self._disposition)
        self._count_beside_file(len(self._disposition))
        self._part, self._disposition = parameters.get(b"name", b"").decode(errors="replace"), b""
        if self._part in self._parts:
            raise _bad_form(f"The form has the field `{self._part}` twice; one request takes one file.")
        self._parts[self._part] = []
        if self._part == "file":
            self.filename = parameters.get(b"filename", b"").decode(errors="replace")[-255:] or None
        elif b"filename" in parameters:
            raise _bad_form(f"The form has a file in the field `{self._part}`.")

    def _on_data(self, data: bytes, start: int, end: int) -> None:
        if self._part != "file":
            self._count_beside_file(end - start)
        self._parts[self._part].append(data[start:end])

    def _on_end(self) -> None:
        self._ended = True

    def _count_beside_file(self, size: int) -> None:
        self._field_bytes += size
        if self._field_bytes > FORM_FIELD_BYTES:
            raise _bad_form(f"The form has over {FORM_FIELD_BYTES:,} bytes outside its field `file`.")


def _bad_form(cause: str) -> WordwellError:
    return WordwellError("invalid_request", f"{cause} {HOW_TO_SEND}", param="file")
