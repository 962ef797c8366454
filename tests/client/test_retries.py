"""What the client sends again, and what it does not, against a server that fails on cue."""

import io
import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pytest

from wordwell import Client, WordwellError
from wordwell.client import connection


def reply(status, body, extra="", length=None):
    return f"HTTP/1.0 {status} X\r\n{extra}Content-Length: {length or len(body)}\r\n\r\n{body}".encode()


HANG_UP = b""
FULL = reply(503, '{"error": {"code": "queue_full", "message": "Full."}}', "Retry-After: 7\r\n")
JOB = reply(202, json.dumps({"id": "job_1", "kind": "import", "created_at": "2030-01-01T00:00:00Z"}))


@pytest.fixture
def scripted(monkeypatch):
    """Gives `.replies` in turn, and keeps the `.requests` and the client's `.pauses`."""
    state = SimpleNamespace(replies=[], requests=[], pauses=[])
    monkeypatch.setattr(connection, "time", SimpleNamespace(sleep=state.pauses.append))

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            state.requests.append((self.headers["Idempotency-Key"], body))
            self.wfile.write(state.replies.pop(0))

        do_POST = do_GET

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        with Client(f"127.0.0.1:{server.server_port}", "") as state.client:
            yield state
        server.shutdown()


def test_a_job_is_sent_again_whole_with_the_same_key_after_the_pause_asked_for(scripted):
    scripted.replies += [HANG_UP, FULL, JOB]
    assert scripted.client.import_vectors(io.BytesIO(b"a 1 2")).id == "job_1"
    [(key, body)] = set(scripted.requests)
    assert key and body == b"a 1 2"
    assert scripted.pauses == [0.2, 7]


def test_retries_end_with_the_last_error(scripted):
    scripted.replies += [FULL] * 4
    with pytest.raises(WordwellError, match="Full"):
        scripted.client.train("corpus_1")
    assert len(scripted.requests) == 4


def test_a_corpus_that_may_have_arrived_is_not_sent_twice(scripted):
    scripted.replies += [HANG_UP]
    with pytest.raises(WordwellError, match="broke off"):
        scripted.client.upload(io.BytesIO(b"some words"))
    assert len(scripted.requests) == 1


@pytest.mark.parametrize(
    "answer", [reply(200, "half", "Wordwell-Model: m\r\n", length=8), reply(200, "<html>Sign in</html>")]
)
def test_a_failed_download_leaves_the_old_file(scripted, tmp_path, answer):
    (tmp_path / "vectors.bin").write_text("old")
    scripted.replies += [answer]
    with pytest.raises(WordwellError):
        scripted.client.export(tmp_path / "vectors.bin")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize("answer", [reply(200, "<html>"), reply(404, '{"detail": "Not Found"}')])
def test_another_program_at_the_address_is_named_as_such(scripted, answer):
    scripted.replies += [answer]
    with pytest.raises(WordwellError, match="not as wordwell does"):
        scripted.client.model()
