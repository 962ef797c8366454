"""Completes the OpenAPI document with what holds for every route: the error shape and the bearer key."""

from typing import Any

from fastapi import FastAPI

from wordwell.errors import STATUS_OF_CODE

from .middleware.guard import PUBLIC, QUERIES

DESCRIPTION = """\
Train word2vec on your own text or item sequences, and query it. The whole job can be done on this page:

1. **POST /corpora**: pick a file, and copy the `id` of the answer.
2. **POST /jobs/train**: put that id in `corpus`.
3. **GET /jobs/{id}**: give the job's id, wait for `succeeded`, and copy the `model` of the answer.
4. **GET /similar**, **GET /analogy**: put that id in `model`, and ask about words of your file.
   With no `model`, the alias `default` answers, which stays with your first model until you move it.

If the server has a key, enter it under **Authorize**.
"""

TAGS = [
    {"name": "Corpora", "description": "Text and item sequences to train on."},
    {"name": "Jobs", "description": "Training, tuning and import run in the background."},
    {"name": QUERIES, "description": "Ask a model. The read key may call these."},
    {"name": "Models", "description": "A model never changes once it is published."},
    {"name": "Aliases", "description": "Names that can be moved from one model to another."},
    {"name": "Lists", "description": "Stored keys, such as what is in stock, that filter a ranking."},
    {"name": "Operations", "description": "Health and metrics."},
]

SHOWN_FIRST = ["/similar", "/analogy", "/vector", "/models", "/models/{ref}"]

ERROR_BODY = {
    "type": "object",
    "required": ["error"],
    "properties": {
        "error": {
            "type": "object",
            "required": ["code", "message"],
            "properties": {
                "code": {"type": "string", "enum": list(STATUS_OF_CODE)},
                "message": {"type": "string", "description": "The cause and the way out."},
            },
            "additionalProperties": True,
        }
    },
}


def _failure(description: str) -> dict[str, Any]:
    schema = {"$ref": "#/components/schemas/ErrorBody"}
    return {"description": description, "content": {"application/json": {"schema": schema}}}


def complete_schema(app: FastAPI, has_key: bool) -> None:
    """Call once all routes are in. FastAPI keeps the document that is changed here."""
    document = app.openapi()
    document["paths"] = dict.fromkeys(SHOWN_FIRST) | document["paths"]
    components = document["components"]
    del components["schemas"]["HTTPValidationError"], components["schemas"]["ValidationError"]
    components["schemas"]["ErrorBody"] = ERROR_BODY
    if has_key:
        components["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
    for path, operations in document["paths"].items():
        for operation in operations.values():
            operation["responses"].pop("422", None)
            operation["responses"]["4XX"] = _failure("The request is refused.")
            operation["responses"]["503"] = _failure("Try again after `Retry-After` seconds.")
            if has_key and not PUBLIC.fullmatch(path):
                operation["security"] = [{"key": []}]
