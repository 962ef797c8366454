"""The outermost layer of a request: its id, its log line, its metrics, and an answer whatever is raised."""

import random
import re
from time import perf_counter

import structlog
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from structlog.contextvars import bind_contextvars

from wordwell.errors import WordwellError

from ..errors import error_response, unexpected
from ..metrics import request_seconds
from .guard import QUERIES

GIVEN_ID = re.compile(rb"[\w.:-]{1,100}")
CLIENT_LEFT = 499  # nginx's status for it; logged and counted, never sent
ROUTINE = {QUERIES, "Operations"}

log = structlog.get_logger()


class Observer:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Only HTTP goes on to the layers within."""
        if scope["type"] == "http":
            await self._answer(scope, receive, send)
        elif scope["type"] == "lifespan":
            await scope["app"].router(scope, receive, send)
        else:
            await send({"type": "websocket.close"})

    async def _answer(self, scope: Scope, receive: Receive, send: Send) -> None:
        began, status = perf_counter(), CLIENT_LEFT
        given = dict(scope["headers"]).get(b"x-request-id", b"")
        request_id = given.decode() if GIVEN_ID.fullmatch(given) else f"{random.getrandbits(64):016x}"
        bind_contextvars(request_id=request_id)  # the server gives each request a context of its own

        async def send_with_id(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                message["headers"] = [
                    *message.get("headers", ()),
                    (b"x-request-id", request_id.encode()),
                    (b"x-content-type-options", b"nosniff"),
                ]
            await send(message)

        try:
            await self._app(scope, receive, send_with_id)
        except ClientDisconnect:
            pass
        except Exception as error:
            if not isinstance(error, WordwellError) or status != CLIENT_LEFT:
                log.exception("request failed")
                error = unexpected(error, request_id)
            # Once an answer has begun, to leave it unfinished makes the server cut the connection.
            if status == CLIENT_LEFT:
                await error_response(error)(scope, receive, send_with_id)
        finally:
            _record(scope, status, perf_counter() - began, followed=bool(given))


def _record(scope: Scope, status: int, seconds: float, followed: bool) -> None:
    """A line would add a fifth to a query's cost, so those that went well are logged only when asked for."""
    route, method = scope.get("route"), scope["method"]
    request_seconds(method, route.path if route else "other", status).observe(seconds)
    routine = route and status == 200 and not followed and not ROUTINE.isdisjoint(getattr(route, "tags", ()))
    # No header and no query string: they hold keys and users' words.
    write = log.debug if routine else log.info
    write("request", method=method, path=scope["path"], status=status, seconds=round(seconds, 6))
