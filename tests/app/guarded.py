"""The settings of the `guarded` server, and ways to look at its answers."""

import http.client
import json
import socket
from urllib.parse import urlsplit

API_KEY, READ_KEY = "may-do-everything", "may-only-query"
LIMITS = {"upload_bytes": 6_000_000, "body_bytes": 100_000}


def refusal(response, status):
    """The error object of an answer, once its status and shape are checked."""
    assert response.status_code == status, response.text
    assert response.headers["content-type"] == "application/json"
    [(name, error)] = response.json().items()
    assert name == "error"
    assert error["code"] and error["message"]
    return error


def begin_request(server, line, *headers):
    """A connection on which a request's head, and none of its body, has been sent."""
    address = urlsplit(server.url)
    connection = socket.create_connection((address.hostname, address.port), timeout=60)
    head = [f"{line} HTTP/1.1", f"Host: {address.netloc}", *headers]
    connection.sendall("\r\n".join([*head, "", ""]).encode())
    return connection


def read_answer(connection):
    answer = http.client.HTTPResponse(connection)
    answer.begin()
    return answer.status, json.loads(answer.read())
