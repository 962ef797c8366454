"""Refuses a request body that is past its limit: by its stated length if it has one, else as it arrives."""

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from wordwell.errors import WordwellError
from wordwell.limits import Limits

LIMIT_NAME = "wordwell.body_limit"  # a route that takes large files puts another limit's name in the scope

# The HTTP parser skips the body of a request with `Upgrade: h2c`, which Java's client sends by default.
BODY_LOST = "The body was lost, because the request asked for an upgrade to HTTP/2. Use plain HTTP/1.1."


class BodyLimit:
    def __init__(self, app: ASGIApp, limits: Limits) -> None:
        self._app, self._limits = app, limits

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        stated, received = int(Headers(scope=scope).get("content-length", 0)), 0

        def check(size: int) -> None:
            name = scope.get(LIMIT_NAME, "body_bytes")
            if size > getattr(self._limits, name):
                raise self._limits.exceeded(name, "The request's body")

        async def receive_within_limit() -> Message:
            nonlocal received
            check(stated)  # first, because to receive tells a client that waits for "100 Continue" to send
            message = await receive()
            received += len(message.get("body", b""))
            check(received)
            if message["type"] == "http.request" and not message.get("more_body") and received < stated:
                raise WordwellError("bad_request", BODY_LOST)
            return message

        await self._app(scope, receive_within_limit, send)
