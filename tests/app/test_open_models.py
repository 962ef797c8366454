"""Open models follow their aliases, stop when deleted, and stay within their bound."""

import asyncio
import threading
import weakref
from pathlib import Path

import psutil
import pytest
from wordwell.app import open_models
from wordwell.app.open_models import OpenModels

from tests.app.guarded import refusal
from tests.service.stocking import add_model
from tests.system.processes import until
from wordwell.limits import Limits
from wordwell.service.core import Service
from wordwell.service.settings import Settings


@pytest.fixture
def service(tmp_path):
    return Service(Settings(data_dir=tmp_path, limits=Limits(open_models=2)))


def ask(server, ref):
    """On a new connection, so that either API process may answer."""
    return server.client.get(
        "/similar", params={"word": "cat", "model": ref}, headers={"Connection": "close"}
    )


def test_every_process_sees_an_alias_move_at_once(guarded):
    for id in [add_model(guarded.service), add_model(guarded.service)] * 5:
        assert guarded.client.put("/aliases/moving", json={"model": id}).json() == {
            "name": "moving",
            "model": id,
        }
        assert [ask(guarded, "moving").json()["model"] for _ in range(4)] == [id] * 4
    assert guarded.client.delete("/aliases/moving").status_code == 204
    assert refusal(ask(guarded, "moving"), 404)["code"] == "model_not_found"


def test_the_demo_is_read_in_place_of_a_missing_default_but_never_built_on(start_server):
    server = start_server("--workers", "0")
    service = Service(Settings(data_dir=server.data_dir))
    demo = add_model(service, alias="demo")
    server.client.delete("/aliases/default")

    def answering():
        described, listed = (server.client.get(f"/models/default{path}").json() for path in ("", "/words"))
        return {described["id"], listed["model"], ask(server, "default").json()["model"]}

    assert answering() == {demo}
    child = {"corpus": server.upload(b"cat dog\n"), "parent": "default"}
    assert refusal(server.client.post("/jobs/train", json=child), 404)["code"] == "model_not_found"
    own = add_model(service)
    assert answering() == {own}


def test_a_deleted_model_stops_answering_in_every_process(guarded):
    add_model(guarded.service)  # takes `default`, if that is free
    id = add_model(guarded.service, alias="doomed")
    assert {ask(guarded, id).status_code for _ in range(8)} == {200}
    assert refusal(guarded.client.delete(f"/models/{id}"), 409)["aliases"] == ["doomed"]
    guarded.client.delete("/aliases/doomed")
    assert guarded.client.delete(f"/models/{id}").status_code == 204
    assert {ask(guarded, id).status_code for _ in range(8)} == {404}


def test_a_damaged_model_says_so_and_harms_no_other(guarded):
    sound, damaged = add_model(guarded.service), add_model(guarded.service)
    (guarded.service.models.folder(damaged) / "vectors.npy").write_bytes(b"short")
    assert refusal(ask(guarded, damaged), 409)["code"] == "model_damaged"
    assert ask(guarded, sound).status_code == 200


def test_queries_that_arrive_together_open_a_model_once(service):
    id, models = add_model(service), OpenModels(service)

    async def together():
        return await asyncio.gather(*(models.open(ref) for ref in [id, None, "default"] * 3))

    first, *others = asyncio.run(together())
    assert all(model is first for model in others)


def test_the_model_asked_longest_ago_is_dropped_at_the_bound(service):
    (a, b, c), models = [add_model(service) for _ in range(3)], OpenModels(service)

    async def ask_in_turn():
        return {id: weakref.ref(await models.open(id)) for id in (a, b, a, c)}

    opened = asyncio.run(ask_in_turn())
    until(lambda: opened[b]() is None, 10)
    assert opened[a]() and opened[c]()


def test_an_alias_that_moves_while_its_old_model_is_opened_and_deleted_gives_the_new_one(
    service, monkeypatch
):
    old, new, folder = add_model(service), add_model(service), service.models.folder

    def swap_first(id):
        if id == old:
            service.aliases.set("default", new)
            service.models.delete(old)
        return folder(id)

    monkeypatch.setattr(service.models, "folder", swap_first)
    assert asyncio.run(OpenModels(service).open(None)).id == new


def test_a_deleted_model_is_unmapped_so_that_its_disk_space_comes_back(service, monkeypatch):
    monkeypatch.setattr(open_models, "SWEEP_SECONDS", 0.01)
    _, id, models = add_model(service), add_model(service), OpenModels(service)

    def mapped():
        return any(id in region.path for region in psutil.Process().memory_maps())

    async def delete_while_open():
        sweeping = asyncio.create_task(models.keep_fresh())
        await models.open(id)
        assert mapped()
        service.models.delete(id)
        await asyncio.to_thread(until, lambda: not mapped(), 10)
        sweeping.cancel()

    asyncio.run(delete_while_open())


def test_a_changed_byte_stops_a_model_until_it_is_restored(guarded):
    id = add_model(guarded.service)
    file = guarded.service.models.folder(id) / "vectors.npy"
    sound = file.read_bytes()

    def answers_become(status, content):
        with file.open("r+b") as stored:
            stored.write(content)
        until(lambda: {ask(guarded, id).status_code for _ in range(16)} == {status})

    answers_become(409, sound[:-8] + bytes(8))  # before any process has opened it
    assert "vectors.npy does not match" in refusal(ask(guarded, id), 409)["message"]
    answers_become(200, sound)
    answers_become(409, sound[:-8] + bytes(8))  # and while they have it open


def test_the_first_answer_does_not_wait_for_the_checksums(service, monkeypatch):
    id, may_end, models = add_model(service), threading.Event(), OpenModels(service)
    monkeypatch.setattr(service.models, "verified_folder", lambda id: may_end.wait(60) and Path("none"))
    assert "cat" in asyncio.run(asyncio.wait_for(models.open(id), 30))
    may_end.set()
