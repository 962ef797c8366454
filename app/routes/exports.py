"""Downloading a model in the formats of other tools."""

from typing import Annotated

from fastapi import APIRouter, Query
from fastapi.responses import StreamingResponse

from wordwell.errors import WordwellError
from wordwell.schema.exports import FILE_TYPES, REJECTED_LIST, ExportRequest
from wordwell.service.core import Service
from wordwell.vectors.formats.exporting import export

from ..dependencies import CurrentService, VerifiedModelAtPath
from ..uploads import BINARY

router = APIRouter(tags=["Models"])

FILE = {
    "description": "The file. `Wordwell-Notes` says how it differs from the model, if it does.",
    "content": {media_type: {"schema": BINARY} for _, media_type in FILE_TYPES.values()},
}


@router.get("/models/{ref}/export", response_class=StreamingResponse, responses={200: FILE})
def export_model(
    model: VerifiedModelAtPath, options: Annotated[ExportRequest, Query()], service: CurrentService
) -> StreamingResponse:
    """The model as a file, streamed. Only `npz` holds all of it; gensim loads the word2vec and GloVe ones."""
    file = export(model, options.format, options, _rejected(service, options))
    ending, media_type = FILE_TYPES[options.format]
    headers = {
        "Content-Disposition": f'attachment; filename="{model.id}{ending}"',
        "Wordwell-Model": model.id,
    }
    if file.notes:
        headers["Wordwell-Notes"] = " ".join(file.notes)
    return StreamingResponse(file, headers=headers, media_type=media_type)


def _rejected(service: Service, options: ExportRequest) -> list[str]:
    if not options.format.startswith("synonyms"):
        return []
    try:
        return service.lists.get(options.rejected or REJECTED_LIST).keys
    except WordwellError as error:
        if options.rejected or error.code != "list_not_found":
            raise
        return []
