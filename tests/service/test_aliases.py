"""An alias's history, its rollback, the clearing of its models and its races, on a folder and on S3."""

import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from tests.service.stocking import add_model, code_of
from wordwell.schema.records import Alias
from wordwell.service.store import locks
from wordwell.service.store.catalog import record_key
from wordwell.service.store.storage import Mark


def history(service, name, **page):
    return [move.model for move in service.aliases.history(name, **page).results]


def test_each_rollback_goes_one_model_further_back(service):
    a, b, c, d = (add_model(service, "shop") for _ in range(4))
    service.aliases.set("shop", d)
    assert history(service, "shop") == [d, c, b, a]
    cursor = service.aliases.history("shop", 2).next
    service.models.delete(b)
    assert [service.aliases.roll_back("shop").model for _ in range(2)] == [c, a]
    assert code_of(service.aliases.roll_back, "shop") == "no_earlier_model"
    assert history(service, "shop") == [a, c, d, c, b, a]
    assert history(service, "shop", cursor=cursor) == [b, a]
    assert [move.model for move in service.aliases.history("shop").results if move.deleted] == [b]
    service.aliases.set("shop", d)
    assert service.aliases.roll_back("shop").model == a


def test_keep_models_clears_the_older_ones_that_nothing_else_needs(service):
    unrelated = add_model(service)
    oldest, named, fallback, old, kept = (add_model(service, "shop") for _ in range(5))
    service.aliases.set("live", fallback)
    service.aliases.set("live", named)
    present = add_model(service, "shop", keep_models=1)
    assert {model.id for model in service.models.page().results} == {
        unrelated,
        named,
        fallback,
        kept,
        present,
    }
    assert [key for id in (oldest, old) for key in service.storage.keys(f"models/{id}")] == []


def test_once_default_is_deleted_no_model_takes_it_unasked(service):
    first = add_model(service)
    service.aliases.delete("default")
    service.models.delete(first)
    add_model(service, "other")
    assert code_of(service.aliases.resolve, None) == "model_not_found"
    assert add_model(service, "default") == service.aliases.resolve(None)


def test_an_alias_that_is_set_while_its_model_is_deleted_never_leaves_the_one_before(service_on, monkeypatch):
    deleter, mover = service_on("one"), service_on("other")
    before, doomed, delete, moves = add_model(deleter, "wiki"), add_model(deleter), deleter.storage.delete, []

    def late(key):
        if key == record_key(doomed):
            moves.append(pool.submit(code_of, mover.aliases.set, "wiki", doomed))
            time.sleep(0.3)  # for the other to get as far as it can
        delete(key)

    monkeypatch.setattr(deleter.storage, "delete", late)
    with ThreadPoolExecutor(1) as pool:
        deleter.models.delete(doomed)
    assert moves[0].result() == "model_not_found" and history(mover, "wiki") == [before]


def test_a_model_that_is_deleted_while_an_alias_is_set_to_it_stays(service_on, monkeypatch):
    deleter, mover = service_on("one"), service_on("other")
    _, model, write, deletes = add_model(mover), add_model(mover), mover.storage.write, []

    def late(key, record):
        if not deletes:
            deletes.append(pool.submit(code_of, deleter.models.delete, model))
            time.sleep(0.3)
        write(key, record)

    monkeypatch.setattr(mover.storage, "write", late)
    with ThreadPoolExecutor(1) as pool:
        mover.aliases.set("wiki", model)
    assert deletes[0].result() == "model_in_use" and mover.models.get("wiki").id == model


@pytest.mark.parametrize("storage_url", ["s3"], indirect=True)
def test_the_claim_of_another_host_holds_the_lock_until_it_is_stale(service, monkeypatch):
    model = add_model(service)
    service.storage.write("locks/another-host", Mark())
    with monkeypatch.context() as patch:
        patch.setattr(locks, "WAIT_SECONDS", 0.3)
        assert code_of(service.aliases.set, "wiki", model) == "storage_unavailable"
    monkeypatch.setattr(locks, "STALE", timedelta(0))
    assert service.aliases.set("wiki", model).model == model
    assert list(service.storage.keys("locks")) == []


def test_names_that_differ_in_case_have_keys_that_differ_without_it(service):
    models = {name: add_model(service, name) for name in ("Wiki", "wiki", "wIKI")}
    for name in models:
        service.aliases.set(name, models["wiki"])
        service.lists.set(name, [name])
    keys = [key for folder in ("aliases", "aliased", "lists") for key in service.storage.keys(folder)]
    assert len({key.casefold() for key in keys}) == len(keys)
    assert {name: history(service, name)[-1] for name in models} == models
    assert service.models.get("wiki").aliases == sorted(models)


def test_an_alias_with_capitals_in_the_first_format_is_migrated(service):
    _, model = add_model(service), add_model(service)
    for folder in ("aliases", f"aliased/{model}"):
        service.storage.write(f"{folder}/Wiki.json", Alias(name="Wiki", model=model))
    for _ in range(2):
        service.aliases.migrate()
        assert [alias.name for alias in service.aliases.page().results] == ["Wiki", "default"]
        assert service.models.get("Wiki").aliases == ["Wiki"]
    assert service.aliases.history("Wiki").results[0].since == service.models.get(model).created_at
    assert service.figures().alias_ages.keys() == {"Wiki", "default"}
