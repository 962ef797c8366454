"""Jobs over HTTP: submitting, following, canceling, and retrying safely."""

import json
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import combinations

import numpy as np
import pytest

from tests.app.guarded import API_KEY, begin_request, refusal
from tests.app.royal_text import royal_text

VECTORS = b"3 2\nCat 1 0\nDog 1 1\nkm/h 0 1\n"
PAIRS = b"king\tqueen\t8\nking\twater\t1\nman\twoman\t8\nman\twater\t2\n"


def events(response):
    return (json.loads(line[5:]) for line in response.iter_lines() if line.startswith("data:"))


def test_the_main_job_from_upload_to_analogy(server):
    corpus = server.upload(royal_text())
    accepted = server.client.post("/jobs/train", json={"corpus": corpus, "alias": "royal", "subsample": 0})
    assert (accepted.status_code, accepted.json()["status"]) == (202, "queued")
    job = server.client.get(accepted.headers["location"], params={"wait": 200}).json()
    assert job["status"] == "succeeded", job
    assert job["timings"]["train"] > 0
    answer = server.client.get("/analogy?a=man&b=king&c=woman&model=royal").json()
    assert (answer["model"], answer["results"][0]["word"]) == (job["model"], "queen")
    model = server.client.get("/models/royal").json()
    assert (model["id"], len(model["loss"])) == (job["model"], model["options"]["epochs"])
    assert refusal(server.client.post(f"/jobs/{job['id']}/cancel"), 409)["code"] == "job_finished"


def test_events_carry_losses_while_the_job_runs_and_end_with_its_final_state(server):
    id = server.submit(server.upload(royal_text(30_000)), epochs=10_000, subsample=0, threads=1)
    with server.client.stream("GET", f"/jobs/{id}/events") as response:
        assert response.headers["content-type"].startswith("text/event-stream")
        states = events(response)
        live = next(state for state in states if state["progress"]["loss"])
        assert (live["status"], live["progress"]["stage"]) == ("running", "train")
        server.client.post(f"/jobs/{id}/cancel").raise_for_status()
        assert list(states)[-1]["status"] == "canceled"
    with server.client.stream("GET", f"/jobs/{id}/events") as response:
        assert [state["status"] for state in events(response)] == ["canceled"]


def test_a_failed_job_carries_the_same_error_object(server):
    job = server.finished(server.submit(server.upload(b"each word comes once\n"), min_count=5))
    assert (job["status"], job["error"]["code"]) == ("failed", "no_vocabulary")
    assert "min_count" in job["error"]["message"]


def tuned(server, **request):
    """The report of a tuning job that the worker has run."""
    job = server.finished(server.client.post("/jobs/tune", **request).raise_for_status().json()["id"])
    assert job["status"] == "succeeded", job
    model = server.client.get(f"/models/{job['model']}").json()
    assert model["dim"] == 8
    return model["report"]["tuning"]


def test_the_worker_tunes_on_a_test_file(server):
    people = ["king", "queen", "man", "woman", "prince", "water"]
    pairs = "".join(f"{a} {b} {1 if b == 'water' else 8}\n" for a, b in combinations(people, 2))
    options = {"corpus": server.upload(royal_text()), "budget_seconds": 1, "dim": 8, "epochs": 2}
    report = tuned(server, data={"options": json.dumps(options)}, files={"file": pairs.encode()})
    assert report["kind"] == "pairs" and report["trials"]


def test_the_worker_tunes_sequences_with_no_test_file(server):
    corpus = server.upload(royal_text(), format="sequences")
    report = tuned(server, json={"corpus": corpus, "budget_seconds": 1, "dim": 8, "epochs": 2})
    assert report["kind"] == "sequences" and report["trials"]


def vectors(server, model, words=("king", "queen", "man", "woman", "water")):
    batch = {"model": model, "queries": [{"word": word} for word in words], "normalize": True}
    return np.array([one["vector"] for one in server.client.post("/vector", json=batch).json()["answers"]])


def test_a_child_knows_its_parents_words_and_its_own(server):
    parent = server.train(royal_text(), dim=8, subsample=0)
    child = server.train(b"the duke and his crown\n" * 300, parent=parent, subsample=0)
    assert vectors(server, child, ["water", "duke"]).shape == (2, 8)
    assert server.client.get("/vector", params={"word": "duke", "model": parent}).status_code == 404


def test_an_aligned_model_lies_where_its_target_does(server):
    train = partial(server.train, royal_text(), dim=16, epochs=5, subsample=0)
    target = train(seed=1)
    free, aligned = (
        np.linalg.norm(vectors(server, model) - vectors(server, target))
        for model in (train(seed=2), train(seed=2, align_to=target))
    )
    assert aligned < free / 2


def test_an_imported_file_answers_queries(server):
    accepted = server.client.post("/jobs/import?alias=pets", files={"file": VECTORS})
    assert accepted.status_code == 202
    assert server.finished(accepted.json()["id"])["status"] == "succeeded"
    assert server.client.get("/vector", params={"word": "km/h", "model": "pets"}).json()["vector"] == [0, 1]


def test_a_file_that_holds_no_vectors_is_refused_at_once(guarded):
    answer = guarded.client.post(
        "/jobs/import", content=b"<!DOCTYPE html><html><body>Not found</body></html>"
    )
    assert "HTML" in refusal(answer, 415)["message"]


def test_tuning_takes_its_test_file_in_a_form(guarded):
    options = {"corpus": guarded.upload(royal_text()), "budget_seconds": 5}
    form = {"options": json.dumps(options)}
    job = guarded.client.post("/jobs/tune", data=form, files={"file": PAIRS}).json()
    assert (job["kind"], job["options"]) == ("tune", {"budget_seconds": 5})
    assert (guarded.service.storage.folder / "jobs" / job["id"] / "upload").read_bytes() == PAIRS
    assert guarded.client.post("/jobs/tune", data=form, files={"file": b""}).status_code == 422


def test_wait_gives_the_job_as_it_is_when_time_is_up_or_as_soon_as_it_ends(guarded):
    id = guarded.submit(guarded.upload(royal_text()))
    assert guarded.job(id, wait=0.05)["status"] == "queued"
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(guarded.job, id, wait=3600)
        assert guarded.client.post(f"/jobs/{id}/cancel").json()["status"] == "canceled"
        assert waiting.result()["status"] == "canceled"


@pytest.mark.parametrize("way", ["?wait=3600", "/events"])
def test_a_follower_that_leaves_is_let_go(guarded, way):
    id = guarded.submit(guarded.upload(royal_text()))
    begin_request(guarded, f"GET /jobs/{id}{way}", f"Authorization: Bearer {API_KEY}").close()
    guarded.await_(lambda: any(id in line["path"] for line in guarded.events("request")), 60)
    assert not guarded.events("request failed")


def test_a_corpus_cannot_be_deleted_while_a_job_needs_it(guarded):
    corpus = guarded.upload(royal_text())
    id = guarded.submit(corpus)
    assert refusal(guarded.client.delete(f"/corpora/{corpus}"), 409)["job"] == id
    guarded.client.post(f"/jobs/{id}/cancel")
    assert guarded.client.delete(f"/corpora/{corpus}").status_code == 204
    assert guarded.client.get(f"/corpora/{corpus}").status_code == 404


@pytest.mark.parametrize("kind", ["train", "import"])
def test_retries_with_an_idempotency_key_make_one_job(guarded, kind):
    corpus = guarded.upload(royal_text())

    def submit(variant):
        body = {"content": VECTORS.replace(b"Cat", b"%d" % variant)}
        body = body if kind == "import" else {"json": {"corpus": corpus, "seed": variant}}
        return guarded.client.post(f"/jobs/{kind}", headers={"Idempotency-Key": f"once/{kind}"}, **body)

    with ThreadPoolExecutor() as pool:
        answers = list(pool.map(submit, [1] * 6))
    assert len({(answer.status_code, answer.json()["id"]) for answer in answers}) == 1
    assert refusal(submit(2), 409)["code"] == "idempotency_conflict"


def test_a_list_is_paged_newest_first_with_nothing_missed_or_repeated(guarded):
    corpus = guarded.upload(royal_text())
    ids = [guarded.submit(corpus) for _ in range(5)]
    first = guarded.client.get("/jobs?limit=3").json()
    second = guarded.client.get("/jobs", params={"limit": 2, "cursor": first["next"]}).json()
    assert [job["id"] for job in first["results"] + second["results"]] == ids[::-1]
    assert refusal(guarded.client.get("/jobs?cursor=nonsense"), 422)["param"] == "cursor"
