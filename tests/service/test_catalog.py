"""Corpora, models and aliases, on a folder and on S3."""

import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from tests.service.stocking import TEXT, add_corpus, add_finished_job, add_model, code_of
from tests.system.processes import until
from wordwell.schema.corpora import ReadOptions
from wordwell.schema.records import Alias, TrainRequest
from wordwell.service.store import lookups
from wordwell.service.store.catalog import files_of, record_key
from wordwell.service.store.ids import new_id
from wordwell.vectors.model import Model


def test_a_corpus_added_on_one_host_is_read_on_another_and_leaves_nothing_when_deleted(service_on, tmp_path):
    corpus = add_corpus(service_on("one"), name="../pets.txt")
    other = service_on("other")
    assert other.corpora.get(corpus.id) == corpus
    assert (corpus.bytes, corpus.name, corpus.sentences[0][:2]) == (len(TEXT), "../pets.txt", ["the", "cat"])
    assert other.corpora.source(corpus.id, tmp_path).path.read_bytes() == TEXT
    other.corpora.delete(corpus.id)
    assert code_of(other.corpora.get, corpus.id) == "corpus_not_found"
    assert [*other.storage.keys("corpora"), *other.storage.keys("catalog")] == []


def test_a_refused_corpus_is_not_stored(service):
    assert code_of(add_corpus, service, b"") in ("no_vocabulary", "bad_file")
    assert [*service.storage.keys("corpora"), *service.storage.staging.iterdir()] == []


def test_pages_give_each_record_once_newest_first_while_others_come_and_go(service):
    ids = [add_corpus(service).id for _ in range(5)][::-1]
    first = service.corpora.page(2)
    add_corpus(service)
    service.corpora.delete(first.next)
    second = service.corpora.page(3, first.next)
    assert [corpus.id for corpus in first.results + second.results] == ids
    assert second.next is None


def test_records_made_years_apart_keep_their_order(service, monkeypatch):
    ids = []
    with monkeypatch.context() as patch:
        for seconds in (0, 0.001, 2, 300, 1e5, 1e8):
            patch.setattr(time, "time_ns", lambda seconds=seconds: int((1.8e9 + seconds) * 1e9))
            ids.insert(0, add_finished_job(service))
    assert [job.id for job in service.jobs.page().results] == ids


def test_names_and_ids_never_form_a_path(service):
    model = add_model(service)
    for text in ("..", "../aliases/default", "/", "", "a/b", "x\0", "default\n", f"{model}/..", "é" * 300):
        for call in (service.corpora.get, service.corpora.delete, service.jobs.get, service.jobs.cancel):
            assert code_of(call, text).endswith("_not_found")
        for call in (service.models.get, service.models.delete, service.aliases.get, service.aliases.delete):
            assert code_of(call, text).endswith("_not_found")
        assert code_of(service.aliases.set, text, model) == "invalid_request"
        for listed in (service.jobs, service.aliases):
            assert code_of(listed.page, 5, text or "/") == "invalid_request"


def test_an_alias_cannot_pose_as_an_id(service):
    assert code_of(service.aliases.set, new_id("model"), add_model(service)) == "invalid_request"


def test_the_demo_stands_in_until_the_first_model_takes_default(service):
    assert code_of(service.aliases.resolve, None) == "model_not_found"
    demo = add_model(service, "demo")
    assert service.aliases.resolve(None) == demo
    first, second = add_model(service, "one"), add_model(service, "two")
    assert service.aliases.resolve(None) == first
    listed = {model.id: model.aliases for model in service.models.page().results}
    assert listed == {demo: ["demo"], first: ["default", "one"], second: ["two"]}
    assert [alias.name for alias in service.aliases.page(2, "default").results] == ["demo", "one"]


def test_a_model_is_deleted_only_when_no_alias_or_job_needs_it(service):
    model, other = add_model(service, "wiki"), add_model(service)
    corpus = add_corpus(service).id
    job = service.jobs.submit(TrainRequest(corpus=corpus, parent="wiki"))
    assert job.parent == model
    service.aliases.delete("wiki")
    assert code_of(service.models.delete, model) == "model_in_use"
    service.aliases.set("default", other)
    assert code_of(service.models.delete, model) == "model_in_use"
    assert code_of(service.corpora.delete, corpus) == "corpus_in_use"
    service.jobs.cancel(job.id)
    service.models.delete(model)
    service.corpora.delete(corpus)
    assert code_of(service.aliases.resolve, model) == "model_not_found"
    assert [*service.storage.keys(files_of(model)), *service.storage.keys(f"aliased/{model}")] == []


def test_an_alias_swap_shows_at_once_on_its_host_and_soon_on_others(service_on, monkeypatch):
    writer, neighbour, distant = service_on("one"), service_on("one"), service_on("other")
    old, new = add_model(writer, "wiki"), add_model(writer)
    assert distant.aliases.resolve("wiki") == old
    monkeypatch.setattr(lookups, "REMEMBER_SECONDS", 1000)
    assert neighbour.aliases.resolve("wiki") == neighbour.aliases.resolve_now("wiki") == old
    assert writer.aliases.set("wiki", new) == Alias(name="wiki", model=new)
    assert neighbour.aliases.resolve("wiki") == new
    until(lambda: distant.aliases.resolve("wiki") == new)


def test_a_damaged_record_harms_no_other_and_can_be_deleted(service):
    sound, damaged = add_model(service), add_model(service)
    service.storage.write(record_key(damaged), Alias(name="not", model="a model"))
    assert code_of(service.models.get, damaged) == "record_damaged"
    assert [model.id for model in service.models.page().results] == [sound]
    service.models.delete(damaged)
    assert list(service.storage.keys(files_of(damaged))) == []


@pytest.mark.parametrize("storage_url", ["s3"], indirect=True)
def test_the_cache_drops_the_copy_opened_longest_ago_and_its_map_stays_good(service_on, tmp_path):
    writer = service_on("writer")
    first, second, third = (add_model(writer) for _ in range(3))
    reader = service_on(
        "reader", cache_bytes=int(2.5 * sum(f.stat().st_size for f in writer.models.folder(first).iterdir()))
    )
    reader.models.folder(first)
    dropped = Model(reader.models.folder(second))
    reader.models.folder(first)
    kept = Model(reader.models.folder(third))
    assert {folder.name for folder in (tmp_path / "reader/cache").glob("model_*")} == {first, third}
    np.testing.assert_array_equal(dropped.vectors, kept.vectors)


@pytest.mark.parametrize("storage_url", ["s3"], indirect=True)
@pytest.mark.parametrize(
    ("name", "fault"), [("vectors.npy", "lost"), ("manifest.json", "lost"), ("vectors.npy", "one bit")]
)
def test_a_model_damaged_in_s3_is_not_cached_so_restoring_it_is_enough(service, tmp_path, name, fault):
    key = f"{files_of(model := add_model(service))}/{name}"
    backup = service.storage.fetch(key, tmp_path / "backup")
    service.storage.delete(key)
    if fault == "one bit":
        content = bytearray(backup.read_bytes())
        content[-4] ^= 1
        (tmp_path / "changed").write_bytes(content)
        service.storage.move_in(tmp_path / "changed", key)
    assert code_of(service.models.folder, model) == "model_damaged"
    service.storage.move_in(backup, key)
    assert Model(service.models.folder(model)).vectors.shape == (3, 4)


@pytest.mark.parametrize("storage_url", ["s3"], indirect=True)
def test_copies_of_a_model_that_another_host_deleted_are_dropped(service_on):
    writer, reader = service_on("writer"), service_on("reader")
    kept, deleted = (reader.models.folder(add_model(writer)) for _ in range(2))
    writer.models.delete(deleted.name)
    reader.models.drop_deleted_copies()
    assert (kept.exists(), deleted.exists()) == (True, False)


def test_a_corpus_keeps_all_of_its_preview(service):
    ids = b"A1 B2 C3\nB2 C3\n"
    assert "format=sequences" in service.corpora.get(add_corpus(service, ids).id).hint
    assert service.corpora.get(add_corpus(service, ids, format="sequences").id).separator == "space"


def stored_files(service):
    return [key for key in service.storage.keys("corpora") if key.endswith("/data")]


def test_the_same_file_is_stored_once_until_its_last_corpus_is_deleted(service, tmp_path):
    first, second = add_corpus(service, name="monday"), add_corpus(service, format="sequences")
    third = service.corpora.reread(second.id, ReadOptions(name="again"))
    assert [each.format for each in service.corpora.page().results] == ["text", "sequences", "text"]
    for corpus in (first, second, third):
        assert len(stored_files(service)) == 1
        assert service.corpora.source(corpus.id, tmp_path).path.read_bytes() == TEXT
        service.corpora.delete(corpus.id)
        service.lifecycle.remove_leftovers([first.id])
    assert [*service.storage.keys("corpora"), *service.storage.keys("digests")] == []


def test_a_file_that_is_sent_while_its_twin_is_deleted_is_kept(service_on, tmp_path):
    sender, deleter = service_on("one"), service_on("other")
    corpus = add_corpus(sender)
    with ThreadPoolExecutor(1) as pool:
        for _ in range(10):
            deleting = pool.submit(deleter.corpora.delete, corpus.id)
            corpus = add_corpus(sender)
            deleting.result()
            assert sender.corpora.source(corpus.id, tmp_path).path.read_bytes() == TEXT
    assert len(stored_files(sender)) == 1


@pytest.mark.parametrize("storage_url", ["s3"], indirect=True)
def test_a_damaged_copy_of_a_sound_model_is_downloaded_again(service):
    model = add_model(service)
    file = service.models.folder(model) / "vectors.npy"
    sound = file.read_bytes()
    file.write_bytes(sound[:-8] + bytes(8))
    assert (service.models.verified_folder(model) / "vectors.npy").read_bytes() == sound
    service.storage.delete(f"{files_of(model)}/vectors.npy")
    assert code_of(service.models.verify_original, model) == "model_damaged"
