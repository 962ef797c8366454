"""Whatever goes wrong, the answer has the one error shape, and never a 500."""

import errno

import pytest
from fastapi.testclient import TestClient
from wordwell.app.factory import create_app

from tests.app.guarded import refusal
from wordwell.service.settings import Settings

JSON = {"Content-Type": "application/json"}


@pytest.mark.parametrize(
    ("body", "param", "told"),
    [
        (b'{"corpus": "c", "learning_rate": NaN}', "learning_rate", "finite"),
        (b'{"corpus": "c", "subsample": -Infinity}', "subsample", ""),
        (b'{"corpus": "c", "epochs": 0}', "epochs", "1"),
        (b'{"corpus": "c", "epoch": 3}', "epoch", "no such option"),
        (b'{"corpus": "c", "\\ud800": 3}', None, ""),
        (b'{"corpus": "../c"}', "corpus", "letters, digits"),
        (b'{"corpus": 7}', "corpus", "string"),
        (b'{"corpus": "c", "objective": "hierarchical", "vectors": "concat"}', None, "tree nodes"),
        (b"{}", "corpus", "required"),
        (b'{"corpus": ', None, "JSON"),
        (b"", None, "JSON"),
    ],
    ids=lambda value: ascii(value)[:40],
)
@pytest.mark.parametrize("path", ["/jobs/train", "/jobs/tune"])
def test_a_bad_body_gets_422_naming_the_cause(guarded, path, body, param, told):
    error = refusal(guarded.client.post(path, content=body, headers=JSON), 422)
    assert error["code"] == "invalid_request"
    assert told in error["message"]
    assert param is None or error["param"].partition(".")[0] == param


@pytest.mark.parametrize("body", [b'{"corpus": "\xff"}', b"[" * 50_000], ids=["not UTF-8", "too deep"])
def test_a_body_that_cannot_be_read_gets_400(guarded, body):
    answer = guarded.client.post("/jobs/train", content=body, headers=JSON)
    assert refusal(answer, 400)["code"] == "bad_request"


def test_json_sent_as_a_form_is_told_which_content_type_to_use(guarded):
    form = {"Content-Type": "application/x-www-form-urlencoded"}  # as curl -d sends it
    answer = guarded.client.post("/jobs/train", content=b'{"corpus": "c"}', headers=form)
    assert "application/json" in refusal(answer, 422)["message"]


@pytest.mark.parametrize(
    ("path", "code"),
    [
        ("/nowhere", "not_found"),
        ("/docs/assets/nothing.js", "not_found"),
        ("/page/nothing.js", "not_found"),
        ("/page/%2e%2e", "not_found"),
        ("/page/..%2ffactory.py", "not_found"),
        ("/page/a%00b", "not_found"),
        ("/corpora/%2e%2e", "corpus_not_found"),
        ("/jobs/none?wait=30", "job_not_found"),
        ("/jobs/none/events", "job_not_found"),
        ("/models/" + "x" * 5000, "model_not_found"),
        ("/similar?word=a&model=../../store", "model_not_found"),
        ("/aliases/%00", "alias_not_found"),
    ],
    ids=lambda value: value[:40],
)
def test_what_is_not_there_gets_404(guarded, path, code):
    assert refusal(guarded.client.get(path), 404)["code"] == code


def test_a_wrong_method_is_told_all_the_right_ones(guarded):
    answer = guarded.client.patch("/corpora")
    assert refusal(answer, 405)["code"] == "method_not_allowed"
    assert answer.headers["allow"] == "GET, POST"


def test_not_ready_is_a_503_that_says_what_is_missing_and_when_to_retry(guarded):
    guarded.await_(lambda: guarded.client.get("/ready").json()["error"]["queue"])
    answer = guarded.client.get("/ready")
    error = refusal(answer, 503)
    assert (error["storage"], error["workers"]) == (True, 0)
    assert "No worker" in error["message"]
    assert int(answer.headers["retry-after"]) > 0


@pytest.mark.parametrize(
    ("fault", "code"),
    [(KeyError("private"), "internal_error"), (OSError(errno.EIO, "I/O", "private"), "storage_unavailable")],
)
def test_an_unforeseen_exception_is_a_503_that_points_at_the_log_and_leaks_nothing(tmp_path, fault, code):
    app = create_app(Settings(data_dir=tmp_path))

    @app.get("/broken")
    def broken():
        raise fault

    answer = TestClient(app, "http://localhost").get("/broken")
    error = refusal(answer, 503)
    assert (error["code"], error["request_id"]) == (code, answer.headers["x-request-id"])
    assert "private" not in answer.text
    assert "retry-after" in answer.headers
