"""Export, evaluation, drift and the map, asked over HTTP of a real server."""

import io

import numpy as np
import pytest
from gensim.models import KeyedVectors

from tests.vectors.examples import contents, in_gensim
from wordwell.schema.exports import FILE_TYPES

GIVEN = contents()
RATINGS = "".join(f"word{row}\tword{row + 1}\t{row % 7}\n" for row in range(20, 120)) + "king\tabsent\t3\n"


def import_model(server, content):
    job = server.finished(server.client.post("/jobs/import", content=content).raise_for_status().json()["id"])
    assert job["status"] == "succeeded", job
    return job["model"]


def as_npz(vectors):
    np.savez(buffer := io.BytesIO(), words=[key.replace("_", " ") for key in GIVEN.keys], vectors=vectors)
    return buffer.getvalue()


@pytest.fixture(scope="module")
def model(server):
    return import_model(server, as_npz(GIVEN.vectors))


def test_gensim_loads_the_download_and_a_header_says_what_was_renamed(server, model, tmp_path):
    response = server.client.get(f"/models/{model}/export")
    (tmp_path / "file").write_bytes(response.content)
    peer = KeyedVectors.load_word2vec_format(tmp_path / "file", binary=True)
    assert peer.index_to_key == GIVEN.keys
    np.testing.assert_array_equal(peer.vectors, GIVEN.vectors)
    assert "'new york' to 'new_york'" in response.headers["wordwell-notes"]


@pytest.mark.parametrize("format", FILE_TYPES)
def test_every_format_is_a_streamed_attachment(server, model, format):
    params = {"format": format} | ({"strict": False} if format.startswith("synonyms") else {})
    response = server.client.get(f"/models/{model}/export", params=params).raise_for_status()
    assert response.headers["transfer-encoding"] == "chunked"
    assert response.headers["content-disposition"].startswith(f'attachment; filename="{model}.')
    assert len(response.content) > 1000


def test_a_key_cannot_break_out_of_the_notes_header(server):
    np.savez(buffer := io.BytesIO(), words=["纽约\r\nSet-Cookie: a\x7f"], vectors=[[1.0]])
    response = server.client.get(f"/models/{import_model(server, buffer.getvalue())}/export")
    assert response.status_code == 200
    assert "set-cookie" not in response.headers


@pytest.mark.parametrize(
    "request_parts",
    [
        {"content": RATINGS, "params": {"kind": "pairs", "cutoff": 100}},
        {"files": {"file": ("ratings.tsv", RATINGS)}, "data": {"cutoff": "100"}},
    ],
)
def test_a_test_file_is_scored_as_a_body_or_in_a_form(server, model, tmp_path, request_parts):
    (tmp_path / "ratings").write_text(RATINGS)
    _, rank, unknown = in_gensim(GIVEN).evaluate_word_pairs(tmp_path / "ratings", restrict_vocab=100)
    answer = server.client.post(f"/models/{model}/evaluate", **request_parts).json()
    assert (answer["model"], answer["kind"]) == (model, "pairs")
    assert [answer["score"], answer["coverage"]] == pytest.approx([rank[0], 1 - unknown / 100])
    assert answer["interval"][0] < answer["score"] < answer["interval"][1]


def test_drift_names_both_models_and_the_word_that_moved(server, model):
    vectors = GIVEN.vectors + np.random.default_rng(1).normal(0, 0.1, GIVEN.vectors.shape)
    vectors[2] = vectors[100]
    later = import_model(server, as_npz(vectors))
    answer = server.client.get(f"/models/{later}/drift", params={"from": model, "k": 3}).json()
    assert (answer["model"], answer["from"], len(answer["results"])) == (later, model, 3)
    assert (answer["results"][0]["word"], answer["results"][0]["after"][0]) == ("king", "word100")


def test_the_map_is_of_the_first_words_or_of_a_neighbourhood(server, model):
    def words(**params):
        points = server.client.get(f"/models/{model}/map", params=params).json()["points"]
        return [point["word"] for point in points]

    near = server.client.get("/similar", params={"model": model, "word": "km/h"}).json()["results"]
    assert words(limit=5) == GIVEN.keys[:5]
    assert words(limit=11, word="km/h") == ["km/h", *(result["word"] for result in near)]


@pytest.mark.parametrize(
    ("method", "path", "status", "code"),
    [
        ("GET", "export?format=pickle", 422, "invalid_request"),
        ("GET", "export?format=npz&words=3", 422, "invalid_request"),
        ("GET", "drift", 422, "invalid_request"),
        ("GET", "drift?from=absent", 404, "model_not_found"),
        ("GET", "map?word=absent", 404, "word_not_found"),
        ("GET", "map?limit=1001", 422, "invalid_request"),
        ("POST", "evaluate?kind=pairs", 422, "bad_file"),
    ],
)
def test_a_bad_request_gets_an_error_and_no_part_of_an_answer(server, model, method, path, status, code):
    response = server.client.request(method, f"/models/{model}/{path}")
    assert (response.status_code, response.json()["error"]["code"]) == (status, code)
