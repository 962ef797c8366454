"""Two APIs and two workers, each with its own folder, that share only a real Redis and a real S3 server."""

import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from tests.system.processes import WORDWELL, Process, Server, clean_environment, until
from tests.system.workload import BRIEF, CORPUS, LONG

UNTIL_STOPPED = LONG | {"epochs": 10_000}


@pytest.fixture
def machines(tmp_path, redis_server, s3_server):
    shared = {"redis_url": redis_server.url, "storage_url": s3_server.new_url(), "lease_seconds": 3}
    with ExitStack() as stack:
        workers, apis = [], []
        for name in ("one", "two"):
            own = {"data_dir": tmp_path / f"worker-{name}", "job_niceness": 0, "checkpoint_seconds": 0.2}
            environment = clean_environment(**shared, **own) | s3_server.variables
            workers.append(
                stack.enter_context(Process([*WORDWELL, "worker"], tmp_path / f"{name}.log", environment))
            )
        for name in ("one", "two"):
            api = Server(tmp_path / f"api-{name}", role="api", environment=s3_server.variables, **shared)
            apis.append(stack.enter_context(api))
        for api in apis:
            api.await_ok()
        apis[0].await_(lambda: apis[0].client.get("/ready").json()["workers"] == 2)
        yield apis, workers


def test_any_worker_trains_any_api_serves_and_an_alias_swap_drops_no_request(machines):
    apis, workers = machines

    def worker_of(job):
        return until(
            lambda: [w for w in workers if job in [line["job"] for line in w.events("job started")]]
        )[0]

    # While one worker is kept busy, the other must take the next job.
    corpus = apis[0].upload(CORPUS)
    busy = apis[1].submit(corpus, **UNTIL_STOPPED)
    worker_of(busy)
    first = apis[0].finished(apis[1].submit(corpus, alias="live", **BRIEF))
    doomed = apis[0].submit(corpus, **UNTIL_STOPPED)
    worker_of(doomed)
    apis[0].client.post(f"/jobs/{busy}/cancel").raise_for_status()
    second = apis[1].finished(apis[0].submit(corpus, **BRIEF | {"seed": 2}))
    assert worker_of(first["id"]) is not worker_of(second["id"])

    # A job whose machine is lost goes on from its checkpoint on the other.
    apis[0].await_(lambda: len(apis[0].job(doomed)["progress"]["loss"]) > 300)
    worker_of(doomed).stop(signal.SIGKILL)
    worker_of(busy).await_(lambda: worker_of(busy).events("checkpoint fetched"))
    apis[1].client.post(f"/jobs/{doomed}/cancel").raise_for_status()

    def ask(api, model):
        return api.client.get("/similar", params={"word": "w1", "model": model}).raise_for_status().json()

    expected = {job["model"]: ask(apis[0], job["model"]) for job in (first, second)}
    assert {model: ask(apis[1], model) for model in expected} == expected
    assert expected[first["model"]]["results"] != expected[second["model"]]["results"]

    done = threading.Event()

    def keep_asking(api):
        seen = set()
        while not done.is_set():
            answer = ask(api, "live")
            assert answer == expected[answer["model"]]
            seen.add(answer["model"])
        return seen

    with ThreadPoolExecutor(4) as pool:
        load = [pool.submit(keep_asking, api) for api in apis * 2]
        try:
            for (near, far), job in zip([apis, apis[::-1]] * 2, [second, first] * 2, strict=True):
                near.client.put("/aliases/live", json={"model": job["model"]}).raise_for_status()
                assert ask(near, "live")["model"] == job["model"]
                until(lambda far=far, job=job: ask(far, "live")["model"] == job["model"])
        finally:
            done.set()
        assert set().union(*(client.result() for client in load)) == set(expected)
