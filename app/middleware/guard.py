"""Decides who may call what, before any of a request's body is read."""

import ipaddress
import re
from collections.abc import Iterable
from functools import lru_cache
from hmac import compare_digest

from fastapi.routing import APIRoute
from starlette.types import ASGIApp, Receive, Scope, Send

from wordwell.errors import WordwellError

QUERIES = "Queries"  # the tag of the routes that the read key may call
PUBLIC = re.compile(r"/(health|ready|openapi\.json|docs|docs/assets/[^/]*|page/(\w+/)?[^/]*)?")
HOST = re.compile(rb"(?:\[(.+)\]|([^:]+))(?::\d+)?")


class KeyGuard:
    """With a key set: all but the public paths need one, and the read key can only query."""

    def __init__(self, app: ASGIApp, api_key: str, read_key: str, routes: Iterable[APIRoute]) -> None:
        self._app = app
        self._api_key, self._read_key = api_key.encode(), read_key.encode()
        self._queries = [route for route in routes if QUERIES in route.tags]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if not PUBLIC.fullmatch(scope["path"]):
            self._check(scope)
        await self._app(scope, receive, send)

    def _check(self, scope: Scope) -> None:
        scheme, _, key = dict(scope["headers"]).get(b"authorization", b"").partition(b" ")
        key = key.strip()
        if scheme.lower() != b"bearer" or not key:
            raise WordwellError("unauthorized", "A key is needed. Send the header Authorization: Bearer KEY.")
        if compare_digest(key, self._api_key):
            return
        if not compare_digest(key, self._read_key):
            raise WordwellError(
                "unauthorized", "The key is wrong. Send the server's WORDWELL_API_KEY or WORDWELL_READ_KEY."
            )
        method, path = "GET" if scope["method"] == "HEAD" else scope["method"], scope["path"]
        if not any(
            route.path_regex.match(path) and method in (route.methods or ()) for route in self._queries
        ):
            raise WordwellError("forbidden", "The read key can only query. This needs WORDWELL_API_KEY.")


class BrowserGuard:
    """With no key set: a web page from elsewhere, open in the user's browser, can neither write nor read."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = dict(scope["headers"])
        host = headers.get(b"host", b"localhost")
        if not _cannot_be_rebound(host):
            raise WordwellError(
                "forbidden",
                "With no key, this server answers only as localhost or an IP address. "
                "Set WORDWELL_API_KEY to reach it under another name.",
            )
        if _sent_by_foreign_page(headers, host, scope["method"]):
            raise WordwellError(
                "forbidden",
                "With no key, this server does not answer pages of other sites. Open its own page at /.",
            )
        await self._app(scope, receive, send)


@lru_cache(maxsize=64)
def _cannot_be_rebound(host: bytes) -> bool:
    """The owner of any other name can point it at 127.0.0.1, which makes their page's origin ours."""
    match = HOST.fullmatch(host.lower())
    name = (match[1] or match[2]).decode("latin-1") if match else ""
    try:
        ipaddress.ip_address(name)
    except ValueError:
        return name == "localhost" or name.endswith(".localhost")
    return True


def _sent_by_foreign_page(headers: dict[bytes, bytes], host: bytes, method: str) -> bool:
    if b"origin" in headers:
        return headers[b"origin"].partition(b"://")[2] != host
    # A <script> or <img> sends no Origin, yet learns from the status whether a word is in a model.
    follows_link = method == "GET" and headers.get(b"sec-fetch-dest") == b"document"
    return headers.get(b"sec-fetch-site") in (b"cross-site", b"same-site") and not follows_link
