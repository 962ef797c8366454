"""Heavy requests and large answers are bounded, and end with their callers."""

import asyncio
import http.client
import json
import threading

import numpy as np
import pytest
from starlette.requests import ClientDisconnect, Request
from wordwell.app.heavy_work import HeavyWork

from tests.app.guarded import begin_request, refusal
from tests.service.stocking import add_model
from tests.system.processes import Server, until
from wordwell.errors import WordwellError
from wordwell.limits import MIB, Limits
from wordwell.progress import Monitor
from wordwell.schema.analysis import ClusterOptions, DriftOptions, MapOptions
from wordwell.service.core import Service
from wordwell.service.settings import Settings
from wordwell.vectors.analysis.clusters import clusters
from wordwell.vectors.analysis.drift import drift
from wordwell.vectors.analysis.projection import word_map
from wordwell.vectors.model import Model

WORDS = 200_000


@pytest.fixture(scope="module")
def loaded(tmp_path_factory):
    """With a model that is `wide` and one that is `long`."""
    limits = {"max_heavy_requests": 2, "max_unsent_bytes": 8 * MIB}
    with Server(tmp_path_factory.mktemp("load"), "--workers", "0", **limits) as server:
        server.service = Service(Settings(data_dir=server.data_dir))
        add_model(server.service, "wide", shape=(1000, 4096))
        add_model(server.service, "long", shape=(WORDS, 4))
        yield server.await_ok("/health")


def test_past_the_bound_heavy_requests_are_refused_until_their_callers_leave(loaded):
    callers = [begin_request(loaded, "GET /models/wide/drift?from=wide") for _ in range(6)]
    until(lambda: sum(line["status"] == 503 for line in loaded.events("request")) == 4)
    assert refusal(loaded.client.get("/models/long/map"), 503)["code"] == "busy"
    assert loaded.client.get("/similar?word=w1&model=long").is_success
    for caller in callers:
        caller.close()
    until(lambda: sum(line["status"] == 499 for line in loaded.events("request")) == 2)


def test_work_stops_when_its_caller_leaves_and_work_that_waited_never_starts():
    heavy, began, stopped, leaving = HeavyWork(Limits()), [], threading.Event(), asyncio.Event()

    async def receive():
        await leaving.wait()
        return {"type": "http.disconnect"}

    def work(monitor):
        began.append(True)
        with pytest.raises(ClientDisconnect):
            until(monitor.advance)
        stopped.set()

    async def call_and_leave():
        calls = [heavy.run(Request({"type": "http"}, receive), work) for _ in range(8)]
        results = asyncio.gather(*calls, return_exceptions=True)
        await asyncio.to_thread(until, lambda: began)
        leaving.set()
        return set(map(type, await results))

    assert asyncio.run(call_and_leave()) == {ClientDisconnect}
    assert stopped.wait(60) and len(began) < 8


def test_maps_and_drifts_can_be_stopped(loaded):
    def stop(progress):
        raise WordwellError("busy", "Stopped.")

    model = Model(loaded.service.models.folder(loaded.service.aliases.resolve("long")))
    for work in (
        lambda: word_map(model, MapOptions(limit=50), Monitor(stop)),
        lambda: drift(model, model, DriftOptions(), Monitor(stop)),
        lambda: clusters(model, ClusterOptions(), Monitor(stop)),
    ):
        with pytest.raises(WordwellError, match="Stopped"):
            work()


def test_a_huge_answer_is_whole_and_slow_readers_of_it_take_little_memory(loaded):
    [api], address = loaded.children("api"), loaded.url.removeprefix("http://")
    model = Model(loaded.service.models.folder(loaded.service.aliases.resolve("wide")))
    queries = [{"word": f"w{row}"} for row in range(100)]
    answers = loaded.client.post("/vector", json={"model": "wide", "queries": queries}).json()["answers"]
    np.testing.assert_allclose([each["vector"] for each in answers], model.vectors[:100], rtol=1e-6)

    before, body = api.memory_info().rss, json.dumps({"model": "wide", "queries": queries * 100})
    readers = [http.client.HTTPConnection(address) for _ in range(3)]
    for reader in readers:
        reader.request("POST", "/vector", body, {"Content-Type": "application/json"})
    responses = [reader.getresponse() for reader in readers]
    assert [response.read(9) for response in responses] == [b'{"model":'] * 3
    assert api.memory_info().rss - before < 200 * MIB  # each answer has 800 MiB
    for reader in readers:
        reader.close()


def test_the_slowest_reader_is_cut_off_when_unsent_answers_pile_up(loaded):
    readers = [http.client.HTTPConnection(loaded.url.removeprefix("http://")) for _ in range(4)]
    responses = []
    for reader in readers:
        reader.request("GET", f"/similar?word=w1&model=long&k={WORDS}")
        responses.append(reader.getresponse())
    assert len(json.load(responses[-1])["results"]) == WORDS - 1
    with pytest.raises((http.client.IncompleteRead, ConnectionResetError)):
        responses[0].read()


def test_embeddings_past_those_that_are_held_are_the_same(loaded):
    body = {"model": "wide", "input": ["w1 w2", "w3"] * 550, "encoding_format": "base64"}
    data = loaded.client.post("/v1/embeddings", json=body).json()["data"]
    assert [each["embedding"] for each in data] == [each["embedding"] for each in data[:2]] * 550
