"""Uvicorn's HTTP protocol, made to take words of any language in a URL and to refuse in our error shape."""

import re
import string
from urllib.parse import quote_from_bytes

from uvicorn.protocols.http.httptools_impl import STATUS_LINE, HttpToolsProtocol

from wordwell.errors import WordwellError

from .errors import error_response

_REQUEST_LINE = re.compile(rb"[A-Z]{3,7} /[^ \r\n]{0,65535} HTTP/1\.[01]\r\n")
_KEPT = string.punctuation + " \r\n"


class Protocol(HttpToolsProtocol):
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
