"""Requests to the service: its address and key, retries that are safe, and its errors as exceptions."""

import itertools
import os
import ssl
import time
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from typing import Any

import httpx
from pydantic import TypeAdapter

from wordwell.errors import WordwellError
from wordwell.schema.base import Name, OptionsT

DEFAULT_URL = "http://127.0.0.1:8000"
LOOPBACK = ("localhost", "127.0.0.1", "::1")
CONNECT_SECONDS = 5
TIMEOUT_SECONDS = 300
RETRIES = 3
FIRST_PAUSE_SECONDS = 0.2  # doubled at each retry
LONGEST_PAUSE_SECONDS = 30
TRY_AGAIN = (429, 502, 503, 504)  # the service sends only 503; a proxy before it may send the others
NOT_SENT = (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout)
_NAMES = TypeAdapter[str](Name)


class Unreachable(WordwellError):
    """No answer came from the service at the field `url`."""


class Connection:
    def __init__(
        self,
        url: str | None,
        api_key: str | None = None,
        timeout: float | None = TIMEOUT_SECONDS,
        retries: int = RETRIES,
    ) -> None:
        address = _address(url or os.environ.get("WORDWELL_URL") or DEFAULT_URL)
        key = (os.environ.get("WORDWELL_API_KEY", "") if api_key is None else api_key).strip()
        if not key.isprintable():
            raise WordwellError("unauthorized", "The key has a control character. Check WORDWELL_API_KEY.")
        self.url, self.timeout, self._retries = str(address.copy_with(userinfo=b"")), timeout, retries
        self._http = httpx.Client(
            base_url=address,
            headers={b"Authorization": b"Bearer " + key.encode()} if key else {},
            trust_env=address.host
            not in LOOPBACK,  # a proxy cannot reach this machine, and would see the key
            # Loading the authorities' certificates takes longer than a query, and plain HTTP needs none.
            verify=True if address.scheme == "https" else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT),
        )

    def close(self) -> None:
        self._http.close()

    def call(self, method: str, path: str, **request: Any) -> Any:
        """The answer's JSON, or None if it has no body. Takes the arguments of `open`."""
        with self.open(method, path, stream=False, **request) as response:
            if response.status_code == httpx.codes.NO_CONTENT:
                return None
            try:
                return response.json()
            except ValueError:
                raise self.not_ours(response) from None

    def pages(self, shape: type[OptionsT], path: str, **params: Any) -> Iterator[OptionsT]:
        """The results of a list, fetched a page at a time as they are read."""
        while True:
            page = self.call("GET", path, params=params)
            yield from map(shape.model_validate, page["results"])
            if page["next"] is None:
                return
            params["cursor"] = page["next"]

    @contextmanager
    def open(
        self,
        method: str,
        path: str,
        *,
        params: Mapping[str, Any] | None = None,
        repeatable: bool = False,
        stream: bool = True,
        wait: float = 0,
        **request: Any,
    ) -> Iterator[httpx.Response]:
        """A successful response. `wait` is how long the service was asked to hold it back.

        A request that may have been carried out is sent again only if it is a GET, a PUT or `repeatable`.
        """
        request["params"] = {name: value for name, value in (params or {}).items() if value is not None}
        request["timeout"] = httpx.Timeout(self.timeout and self.timeout + wait, connect=CONNECT_SECONDS)
        try:
            response = self._send(method, path, request, stream, repeatable or method in ("GET", "PUT"))
            with closing(response):
                if not response.is_success:
                    raise self._error_in(response)
                yield response
        except httpx.InvalidURL as error:
            raise WordwellError(
                "too_large", f"The request does not fit in a URL ({error}). Send fewer words."
            ) from None
        except NOT_SENT as error:
            message = (
                f"No service answers at {self.url} ({error}). "
                "Start one with `wordwell serve`, or set WORDWELL_URL to its address."
            )
            raise Unreachable("unavailable", message, url=self.url) from None
        except httpx.TransportError as error:
            message = f"The answer from {self.url} broke off ({error}). Check the service, and try again."
            raise Unreachable("unavailable", message, url=self.url) from None

    def _send(
        self, method: str, path: str, request: dict[str, Any], stream: bool, repeatable: bool
    ) -> httpx.Response:
        for attempt in itertools.count():
            is_last, pause = attempt >= self._retries, FIRST_PAUSE_SECONDS * 2**attempt
            try:
                response = self._http.send(self._http.build_request(method, path, **request), stream=stream)
            except httpx.TransportError as error:
                was_slow = isinstance(error, httpx.ReadTimeout)  # asking again would only add to the load
                if is_last or was_slow or not (repeatable or isinstance(error, NOT_SENT)):
                    raise
            else:
                if is_last or not repeatable or response.status_code not in TRY_AGAIN:
                    break
                response.close()
                asked = response.headers.get("Retry-After", "")
                pause = int(asked) if asked.isdecimal() else pause
            time.sleep(min(pause, LONGEST_PAUSE_SECONDS))
        return response

    def _error_in(self, response: httpx.Response) -> WordwellError:
        response.read()
        try:
            return WordwellError.from_json(response.json()["error"])
        except (ValueError, KeyError, TypeError):
            return self.not_ours(response)

    def not_ours(self, response: httpx.Response) -> WordwellError:
        return Unreachable(
            "unavailable",
            f"{self.url} answered {response.status_code} {response.reason_phrase}, and not as wordwell does. "
            "Check WORDWELL_URL, and any proxy before the service.",
            url=self.url,
        )


def path_to(collection: str, name: str, *rest: str) -> str:
    """The name is checked, so that it can never lead to another route."""
    try:
        _NAMES.validate_python(name)
    except ValueError:
        raise WordwellError(
            "not_found", f"{name!r} is neither an id nor a name. List the {collection}."
        ) from None
    return "/".join(["", collection, name, *rest])


def _address(url: str) -> httpx.URL:
    try:
        address = httpx.URL(url if "://" in url else f"http://{url}")
        if address.scheme in ("http", "https") and address.host and (address.port or 0) < 2**16:
            return address
    except httpx.InvalidURL:
        pass
    raise WordwellError("invalid_request", f"The service's URL is not valid. Give one like {DEFAULT_URL}.")
