"""Keys let in only their holders, and with no key a foreign web page gets nothing."""

import re

import httpx
import pytest

from tests.app.guarded import API_KEY, READ_KEY, begin_request, read_answer, refusal

PUBLIC = {"/health", "/ready"}


@pytest.fixture
def stranger(guarded):
    with httpx.Client(base_url=guarded.url, trust_env=False, timeout=60) as client:
        yield client


def operations(client):
    for path, methods in client.get("/openapi.json").json()["paths"].items():
        for method, operation in methods.items():
            yield method, re.sub(r"\{\w+\}", "none", path), operation


@pytest.mark.parametrize(
    "authorization",
    [None, "Bearer", "Bearer wrong", f"Bearer {API_KEY}x", f"Basic {API_KEY}", b"Bearer \xe9"],
)
def test_every_route_but_health_and_ready_needs_a_key(stranger, authorization):
    headers = {"Authorization": authorization} if authorization else {}
    for method, path, operation in operations(stranger):
        answer = stranger.request(method, path, headers=headers)
        assert (answer.status_code != 401) == (path in PUBLIC) == ("security" not in operation), path
        if path not in PUBLIC:
            assert refusal(answer, 401)["code"] == "unauthorized"
            assert answer.headers["www-authenticate"] == "Bearer"


@pytest.mark.parametrize("path", ["/", "/page/index.html", "/docs", "/docs/assets/swagger-ui.css"])
def test_the_static_pages_need_no_key(stranger, path):
    assert stranger.get(path).status_code == 200


def test_the_page_may_load_only_from_this_server(stranger):
    policy = stranger.get("/").headers["content-security-policy"]
    assert "default-src 'self'" in policy
    assert {source for rule in policy.split(";") for source in rule.split()[1:]} == {"'self'", "'none'"}


def test_the_read_key_can_query_and_do_nothing_else(stranger):
    allowed = set()
    for method, path, operation in operations(stranger):
        answer = stranger.request(method, path, headers={"Authorization": f"bearer {READ_KEY}"})
        assert (answer.status_code != 403) == ("Queries" in operation["tags"] or path in PUBLIC), path
        if answer.status_code != 403:
            allowed.add(path)
    assert {"/similar", "/analogy", "/vector", "/v1/embeddings"} <= allowed
    assert not [path for path in allowed if re.match("/(corpora|jobs|aliases|metrics)|.*/export", path)]


def test_an_upload_with_no_key_is_refused_before_its_body_is_sent(guarded):
    with begin_request(guarded, "POST /corpora", "Content-Length: 1000") as connection:
        assert read_answer(connection)[0] == 401


def test_keys_never_reach_the_log_wherever_they_are_put(guarded, stranger):
    for key in (API_KEY, READ_KEY, "a-mistyped-key"):
        headers = {"Authorization": f"Bearer {key}", "X-API-Key": key}
        last = stranger.get("/models", headers=headers, params={"key": key}).headers["x-request-id"]
        guarded.await_(lambda last=last: last in guarded.output())
        assert key not in guarded.output()


def test_with_a_key_the_server_may_have_any_name(guarded):
    assert guarded.client.get("/models", headers={"Host": "vectors.example"}).status_code == 200


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://site.example"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Host": "site.example:8000", "Origin": "http://site.example:8000"},
        {"Host": "localhost.site.example"},
        {"Host": "127.0.0.1.site.example"},
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "script"},
        {"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "iframe"},
    ],
    ids=str,
)
def test_with_no_key_a_foreign_page_can_neither_write_nor_read(server, headers):
    assert (
        refusal(server.client.post("/corpora", content=b"a b c", headers=headers), 403)["code"] == "forbidden"
    )
    assert refusal(server.client.get("/similar?word=a", headers=headers), 403)["code"] == "forbidden"


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "localhost:8000", "Origin": "http://localhost:8000", "Sec-Fetch-Site": "same-origin"},
        {"Host": "[::1]:8000"},
        {"Host": "LOCALHOST"},
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"},
    ],
    ids=str,
)
def test_with_no_key_our_own_page_and_followed_links_are_answered(server, headers):
    assert server.client.get("/models", headers=headers).status_code == 200
