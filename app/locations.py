"""Where a caller finds what it has just made, also behind a proxy at a path prefix."""

import re

from fastapi import Request, Response

_PREFIX = re.compile(r"(/[\w~%-][\w.~%-]*)*", re.ASCII)  # a path alone, which cannot name another host


def set_location(request: Request, response: Response, path: str) -> None:
    prefix = request.headers.get("x-forwarded-prefix", "").rstrip("/")
    response.headers["Location"] = prefix + path if _PREFIX.fullmatch(prefix) else path
