"""Turns every failure, FastAPI's own included, into the one error shape."""

import json

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from wordwell.errors import WordwellError
from wordwell.schema.base import invalid_request

HEADERS_OF_STATUS = {
    401: {"WWW-Authenticate": "Bearer"},
    409: {"X-Should-Retry": "false"},  # OpenAI's clients would take it for a lock, and ask again
    413: {"Connection": "close"},  # or the server would go on reading a body that it has refused
    503: {"Retry-After": "2"},
}


def error_response(error: WordwellError) -> Response:
    # A message may quote half of a surrogate pair; its backslash form is also its JSON escape.
    body = json.dumps({"error": error.to_json()}, ensure_ascii=False).encode(errors="backslashreplace")
    return Response(body, error.status, HEADERS_OF_STATUS.get(error.status), "application/json")


def unexpected(error: Exception, request_id: str) -> WordwellError:
    """What the caller is told of an exception that no code foresaw. Its details go to the log alone."""
    if isinstance(error, OSError) and error.strerror:
        message = f"The server could not read or write its files: {error.strerror}. Try again later."
        return WordwellError("storage_unavailable", message, request_id=request_id)
    message = f"The server failed unexpectedly. Its log has the cause under the request id {request_id}."
    return WordwellError("internal_error", message, request_id=request_id)


def handle_errors(app: FastAPI) -> None:
    """For what FastAPI raises. Our own errors, and those that no one foresaw, rise to the `Observer`."""

    @app.exception_handler(RequestValidationError)
    async def invalid(request: Request, error: RequestValidationError) -> Response:
        return error_response(_explain_invalid(error))

    @app.exception_handler(HTTPException)
    async def refused(request: Request, error: HTTPException) -> Response:
        if error.status_code == 405:
            return _wrong_method(request)
        return error_response(_explain_refusal(request, error))


def _explain_invalid(error: RequestValidationError) -> WordwellError:
    problem = error.errors()[0]
    if problem["type"] == "json_invalid":
        reason = f"The body is not valid JSON: {problem['ctx']['error']} at character {problem['loc'][1]}."
    elif isinstance(error.body, bytes):
        reason = "The body must be JSON. Send it with Content-Type: application/json, as curl --json does."
    elif problem["type"] == "missing" and tuple(problem["loc"]) == ("body",):
        reason = "The body is empty. Send a JSON object; /docs has an example."
    else:
        return invalid_request(problem)
    return WordwellError("invalid_request", reason)


def _explain_refusal(request: Request, error: HTTPException) -> WordwellError:
    if isinstance(error.__cause__, WordwellError):  # FastAPI wraps whatever is raised while it reads a body
        return error.__cause__
    if error.status_code == 400:
        return WordwellError("bad_request", "The body could not be read. Send JSON, in UTF-8.")
    return WordwellError("not_found", f"Nothing is at {request.scope['path']}. /docs lists the routes.")


def _wrong_method(request: Request) -> Response:
    """Starlette knows the methods of the first route on a path; the schema has them all."""
    route = request.scope.get("route")
    operations = request.app.openapi()["paths"].get(getattr(route, "path", None), ["get"])
    allowed = ", ".join(sorted(method.upper() for method in operations))
    message = f"{request.scope['path']} does not take {request.method}. Use {allowed}."
    response = error_response(WordwellError("method_not_allowed", message))
    response.headers["Allow"] = allowed
    return response
