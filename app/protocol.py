"""Uvicorn's HTTP protocol, made to take any word in a URL, refuse in our shape, and bound slow readers."""

import re
import string
from typing import ClassVar
from urllib.parse import quote_from_bytes

import structlog
from uvicorn.protocols.http.httptools_impl import STATUS_LINE, HttpToolsProtocol

from wordwell.errors import WordwellError
from wordwell.limits import Limits

from .errors import error_response

_REQUEST_LINE = re.compile(rb"[A-Z]{3,7} /[^ \r\n]{0,65535} HTTP/1\.[01]\r\n")
_KEPT = string.punctuation + " \r\n"
log = structlog.get_logger()


class Protocol(HttpToolsProtocol):
    _unsent: ClassVar[dict["Protocol", int]] = {}  # bytes that wait for each slow reader, the oldest first
    _most_unsent = Limits().unsent_bytes

    def pause_writing(self) -> None:
        """An answer stays in memory until it is read, so past a bound the slowest readers are cut off."""
        super().pause_writing()
        total = self.transport.get_write_buffer_size() + sum(self._unsent.values())
        for slowest in list(self._unsent):
            if total <= self._most_unsent:
                break
            total -= self._unsent.pop(slowest)
            slowest.transport.abort()
            log.warning("slow reader cut off", limit="WORDWELL_MAX_UNSENT_BYTES")
        self._unsent[self] = self.transport.get_write_buffer_size()

    def resume_writing(self) -> None:
        self._unsent.pop(self, None)
        super().resume_writing()

    def connection_lost(self, exc: Exception | None) -> None:
        self._unsent.pop(self, None)
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        """curl sends `?word=año` as it was typed, and the parser takes only ASCII."""
        if not data.isascii() and not self._is_in_body() and (line := _REQUEST_LINE.match(data)):
            data = quote_from_bytes(line[0], _KEPT).encode() + data[line.end() :]
        super().data_received(data)

    def send_400_response(self, msg: str) -> None:
        message = "The request is not valid HTTP/1.1. Use http://, and percent-encode the words in the URL."
        answer = error_response(WordwellError("bad_request", message))
        headers = [*self.server_state.default_headers, *answer.raw_headers, (b"connection", b"close")]
        head = [STATUS_LINE[400], *(b"%s: %s\r\n" % header for header in headers), b"\r\n"]
        self.transport.write(b"".join([*head, answer.body]))
        self.transport.close()

    def _is_in_body(self) -> bool:
        return self.cycle is not None and self.cycle.more_body
