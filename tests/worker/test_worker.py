"""A real worker under `wordwell serve`: outcomes, progress, cancel, and what happens when it is killed."""

import signal

import pytest

from tests.system.processes import Server, is_alive
from tests.system.workload import BRIEF, CORPUS, ENDLESS, LONG, VECTORS, digest, horse_of, stray_files


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    settings = {"checkpoint_seconds": 0.05, "lease_seconds": 3, "job_attempts": 2, "job_niceness": 1}
    with Server(tmp_path_factory.mktemp("worker"), **settings) as running:
        yield running.await_ok()


@pytest.fixture(autouse=True)
def nothing_is_left_behind(server):
    yield
    server.await_(lambda: not stray_files(server.data_dir), 60)


@pytest.fixture(scope="module")
def corpus(server):
    return server.upload(CORPUS)


@pytest.fixture(scope="module")
def undisturbed(server, corpus):
    return digest(server.data_dir, server.finished(server.submit(corpus, **LONG))["model"])


def test_a_job_ends_with_its_model_its_timings_and_its_losses(server, corpus):
    job = server.finished(server.submit([corpus, corpus], alias="first", **BRIEF | {"epochs": 3}))
    model = server.client.get("/models/first").json()
    assert (job["status"], job["attempts"], job["model"]) == ("succeeded", 1, model["id"])
    assert (model["words"], model["dim"], model["job"]) == (300, 16, job["id"])
    assert job["timings"]["train"] > 0
    assert job["progress"]["loss"] == model["loss"] != []


def test_a_job_goes_on_from_a_parent_named_by_its_alias(server, corpus):
    parent = server.finished(server.submit(corpus, alias="parent", **BRIEF))["model"]
    child = server.train(b"w1 novel w2 novel w3 novel\n" * 50, parent="parent", epochs=1, threads=1)
    model = server.client.get(f"/models/{child}").json()
    assert (model["parent"], model["words"]) == (parent, 301)


def test_an_import_is_served(server):
    job = server.client.post("/jobs/import?alias=imported", content=VECTORS).json()
    assert server.finished(job["id"])["status"] == "succeeded"
    assert server.client.get("/vector?word=dog&model=imported").json()["vector"] == [1, 1, 0]


def test_a_job_that_cannot_succeed_fails_once_with_the_cause(server, corpus):
    job = server.finished(server.submit(corpus, min_count=10_000))
    assert (job["status"], job["error"]["code"], job["attempts"]) == ("failed", "no_vocabulary", 1)
    assert 'wordwell_job_failures_total{code="no_vocabulary"} 1' in server.client.get("/metrics").text


def test_cancel_stops_a_running_job_and_a_queued_one_never_starts(server, corpus):
    running, queued = server.submit(corpus, **ENDLESS), server.submit(corpus, **BRIEF)
    horse = horse_of(server, running)
    assert horse.nice() == server.children("api")[0].nice() + 1
    server.await_(
        lambda: (progress := server.job(running)["progress"])["stage"] == "train" and progress["rate"]
    )
    for job in (queued, running):
        assert server.client.post(f"/jobs/{job}/cancel").json()["status"] == "canceled"
    assert server.finished(server.submit(corpus, **BRIEF))["status"] == "succeeded"
    assert not is_alive(horse)
    assert queued not in [line["job"] for line in server.events("job started")]


def test_cancel_stops_a_job_that_is_stuck(server, corpus):
    job = server.submit(corpus, **ENDLESS)
    horse = horse_of(server, job)
    horse.suspend()
    server.client.post(f"/jobs/{job}/cancel").raise_for_status()
    server.await_(lambda: not is_alive(horse), 60)


@pytest.mark.parametrize(
    ("victim", "signal_number"),
    [("horse", signal.SIGKILL), ("worker", signal.SIGKILL), ("worker", signal.SIGTERM)],
)
def test_interrupted_training_resumes_to_the_same_bytes(server, corpus, undisturbed, victim, signal_number):
    id = server.submit(corpus, **LONG)
    horse, checkpoint = horse_of(server, id), server.data_dir / f"store/jobs/{id}/checkpoint"
    server.await_(checkpoint.exists)
    horse.suspend()
    (horse if victim == "horse" else horse.parent()).send_signal(signal_number)
    job = server.finished(id)
    assert not is_alive(horse)
    assert (job["status"], job["attempts"]) == ("succeeded", 2)
    assert digest(server.data_dir, job["model"]) == undisturbed
    assert [line["attempt"] for line in server.events("checkpoint fetched") if line["job"] == id] == [2]


def test_a_job_runs_on_through_the_loss_of_the_embedded_queue(server, corpus):
    running, queued = server.submit(corpus, **ENDLESS), server.submit(corpus, **BRIEF)
    horse = horse_of(server, running)
    server.children("queue")[0].kill()
    server.await_(lambda: queued in [line["job"] for line in server.events("job queued again")])
    assert is_alive(horse)
    assert server.client.post(f"/jobs/{running}/cancel").json()["attempts"] == 1
    assert server.finished(queued)["status"] == "succeeded"


def test_a_job_that_keeps_killing_its_worker_fails_with_the_reason_but_handing_back_is_free(start_server):
    server = start_server(job_attempts=2)
    id = server.submit(server.upload(CORPUS), **ENDLESS)
    horse_of(server, id, 1).kill()
    horse_of(server, id, 2).parent().terminate()
    horse_of(server, id, 3).kill()
    job = server.finished(id)
    assert (job["status"], job["error"]["code"], job["attempts"]) == ("failed", "worker_died", 3)
    assert "signal 9" in job["error"]["message"]


def test_updates_of_one_alias_build_on_each_other_in_the_order_sent(start_server):
    server = start_server("--workers", "3")
    before = server.train(CORPUS, alias="shop", **BRIEF)
    days = [server.upload(CORPUS + f"w1 day{day} w2\n".encode() * 20) for day in range(4)]
    jobs = [server.submit(day, parent="shop", alias="shop", **BRIEF | {"epochs": 100}) for day in days]
    server.client.post(f"/jobs/{jobs.pop(2)}/cancel").raise_for_status()
    for job in map(server.finished, jobs):
        assert (job["status"], job["attempts"], job["parent"]) == ("succeeded", 1, before)
        before = job["model"]
    words = server.client.get("/models/shop/words?prefix=day").json()
    assert (words["model"], [each["word"] for each in words["results"]]) == (before, ["day0", "day1", "day3"])
    server.await_(lambda: not stray_files(server.data_dir), 60)
