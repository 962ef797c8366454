"""Files arrive whole, raw or in a form; a refused or broken-off one leaves nothing behind."""

import asyncio
import gzip
import itertools

import httpx
import pytest
from hypothesis import given
from hypothesis import strategies as st
from wordwell.app.uploads import _Form

from tests.app.guarded import API_KEY, LIMITS, begin_request, read_answer, refusal
from tests.system.processes import until

TEXT = "El Niño came\r\n--to the café\r\n".encode() * 20
KEY = f"Authorization: Bearer {API_KEY}"


def staged(server):
    return list(server.service.storage.staging.glob("*/work/upload"))


def stored(server, corpus):
    return server.service.corpora.source(corpus["id"], server.data_dir).path.read_bytes()


@pytest.fixture
def leaves_nothing(guarded):
    before = guarded.client.get("/corpora").json()
    yield
    until(lambda: not staged(guarded))
    assert guarded.client.get("/corpora").json() == before


@pytest.mark.parametrize("content", [TEXT, gzip.compress(TEXT, mtime=0), TEXT * 8000], ids=len)
def test_a_file_is_stored_byte_for_byte_raw_or_in_a_form(guarded, content):
    raw = guarded.client.post("/corpora?name=año.txt", content=content)
    form = guarded.client.post("/corpora", files={"file": ("año.txt", content)})
    for answer in (raw, form):
        assert answer.status_code == 201, answer.text
        corpus = answer.json()
        assert (corpus["name"], corpus["bytes"], corpus["format"]) == ("año.txt", len(content), "text")
        assert corpus["sentences"][0][:3] == ["el", "niño", "came"]
        assert stored(guarded, corpus) == content
        assert guarded.client.get(answer.headers["location"]).json() == corpus


@given(st.lists(st.sampled_from([b"\r\n", b"-", b"--", b"edg", b"\0"])).map(b"".join), st.integers(1, 40))
def test_a_form_gives_the_same_file_however_the_network_cuts_it(content, step):
    headers = {"Content-Type": "multipart/form-data; boundary=edge"}
    parts = [("file", ("a.txt", content)), ("format", (None, b"csv"))]
    body = httpx.Request("POST", "/", files=parts, headers=headers).read()
    form = _Form(headers["Content-Type"])

    async def pieces():
        for start in range(0, len(body), step):
            yield body[start : start + step]

    async def received():
        return b"".join([chunk async for chunk in form.file_chunks(pieces())])

    assert (asyncio.run(received()), form.filename, form.fields()) == (content, "a.txt", {"format": "csv"})


def test_options_beside_the_file_in_a_form_are_used(guarded):
    answer = guarded.client.post("/corpora", files={"file": b"A-1 B-2\n" * 9}, data={"format": "sequences"})
    assert answer.json()["sentences"][0] == ["A-1", "B-2"]


@pytest.mark.parametrize(
    ("request_", "status", "told"),
    [
        ({"content": b""}, 422, "empty"),
        ({"content": b"%PDF-1.7\n" + bytes(range(256))}, 415, "PDF"),
        ({"files": {"corpus": ("a.txt", TEXT)}}, 422, "`corpus`"),
        ({"files": {"name": (None, b"wiki")}}, 422, "no field named `file`"),
        ({"files": [("file", ("a", TEXT)), ("file", ("b", TEXT))]}, 422, "twice"),
        ({"files": {"file": TEXT}, "data": {"note": "x" * 70_000}}, 422, "outside"),
        ({"files": {"file": TEXT}, "data": {"format": "pdf"}}, 422, "format"),
        ({"content": TEXT, "headers": {"Content-Type": "multipart/form-data"}}, 422, "multipart"),
    ],
)
def test_a_refused_upload_names_the_cause(guarded, leaves_nothing, request_, status, told):
    assert told in refusal(guarded.client.post("/corpora", **request_), status)["message"]


def test_a_form_that_is_cut_short_is_not_taken_for_the_whole_file(guarded, leaves_nothing):
    whole = httpx.Request("POST", "/", files={"file": TEXT})
    headers = {"Content-Type": whole.headers["content-type"]}
    answer = guarded.client.post("/corpora", content=whole.read()[:-100], headers=headers)
    assert "ends before" in refusal(answer, 422)["message"]


@pytest.mark.parametrize(
    ("line", "limit"),
    [
        ("POST /corpora", "upload_bytes"),
        ("POST /jobs/import", "upload_bytes"),
        ("POST /similar", "body_bytes"),
    ],
)
def test_a_stated_length_past_the_limit_is_refused_before_the_body(guarded, leaves_nothing, line, limit):
    with begin_request(guarded, line, KEY, f"Content-Length: {LIMITS[limit] + 1}") as connection:
        status, answer = read_answer(connection)
    assert (status, answer["error"]["code"]) == (413, "too_large")
    assert f"WORDWELL_MAX_{limit.upper()}" in answer["error"]["message"]


def test_a_bad_option_is_refused_before_the_body(guarded):
    with begin_request(guarded, "POST /corpora?fromat=csv", KEY, "Content-Length: 1000") as connection:
        status, answer = read_answer(connection)
    assert (status, answer["error"]["param"]) == (422, "fromat")


@pytest.mark.parametrize("path", ["/corpora", "/jobs/train", "/jobs/tune"])
def test_an_endless_body_is_cut_off(guarded, leaves_nothing, path):
    answer = guarded.client.post(path, content=itertools.repeat(TEXT * 100))
    assert refusal(answer, 413)["code"] == "too_large"


def test_a_client_that_leaves_mid_upload_leaves_no_file(guarded, leaves_nothing):
    with begin_request(guarded, "POST /corpora", KEY, "Content-Length: 5000000") as connection:
        connection.sendall(TEXT * 5000)
        until(lambda: any(file.stat().st_size for file in staged(guarded)))


def test_an_upload_that_a_killed_process_left_behind_is_swept(guarded):
    left = guarded.service.storage.staging / "abandoned"
    (left / "work").mkdir(parents=True)
    until(lambda: not left.exists())


def test_a_client_that_asks_for_http2_is_told_why_its_body_is_lost(guarded, leaves_nothing):
    upgrade = ("Connection: Upgrade", "Upgrade: h2c", "Content-Length: 100")
    with begin_request(guarded, "POST /corpora", KEY, *upgrade) as connection:
        status, answer = read_answer(connection)
    assert status == 400
    assert "HTTP/1.1" in answer["error"]["message"]
