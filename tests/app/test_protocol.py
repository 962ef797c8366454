"""Requests that uvicorn's own parser would refuse."""

from tests.app.guarded import API_KEY, begin_request, read_answer

KEY = f"Authorization: Bearer {API_KEY}"


def test_words_of_any_language_may_stand_unescaped_in_a_url_as_curl_sends_them(server):
    job = server.client.post("/jobs/import", content="2 2\naño 3 4\n数学/é 4 3\n").json()
    query = f"/similarity?model={server.finished(job['id'])['model']}&a=año&b=数学%2Fé"
    with begin_request(server, f"GET {query}") as connection:
        first = read_answer(connection)
        connection.sendall(f"GET {query} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode())
        assert read_answer(connection) == first
    assert (first[0], list(first[1]["matched"].values())) == (200, ["año", "数学/é"])


def test_a_body_that_looks_like_a_request_is_stored_as_it_came(guarded):
    body = "GET /año HTTP/1.1\r\n".encode()
    headers = (KEY, f"Content-Length: {len(body)}", "Expect: 100-continue")
    with begin_request(guarded, "POST /corpora?name=año&format=text", *headers) as connection:
        assert connection.recv(1000).startswith(b"HTTP/1.1 100")
        connection.sendall(body)
        status, corpus = read_answer(connection)
    assert (status, corpus["name"]) == (201, "año")
    assert (guarded.service.storage.folder / "corpora" / corpus["id"] / "data").read_bytes() == body


def test_what_is_not_http_gets_the_one_error_shape(guarded):
    with begin_request(guarded, "GET /similar?word=new york", KEY) as connection:
        status, answer = read_answer(connection)
    assert (status, answer["error"]["code"]) == (400, "bad_request")
    assert "percent-encode" in answer["error"]["message"]
