"""One suite for the folder and for S3, and what only a folder must do."""

import os
import random
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from pathlib import Path

import pytest

from tests.system.processes import free_ports
from wordwell.errors import WordwellError
from wordwell.schema.records import Alias
from wordwell.service.settings import Settings
from wordwell.service.store.scratch import scratch_folder, sweep
from wordwell.service.store.storage import Storage

RECORD = Alias(name="a", model="m")


@pytest.fixture
def storage(storage_url, tmp_path):
    return Storage(Settings(data_dir=tmp_path / "data", storage_url=storage_url))


def put_bytes(storage, key, content):
    with scratch_folder(storage.staging) as folder:
        (folder / "file").write_bytes(content)
        storage.move_in(folder / "file", key)


def test_a_record_is_written_replaced_and_deleted(storage):
    assert storage.read("a/b.json", Alias) is None
    storage.write("a/b.json", Alias(name="old", model="old"))
    storage.write("a/b.json", RECORD)
    assert storage.exists("a/b.json")
    assert storage.read("a/b.json", Alias) == RECORD
    storage.delete("a/b.json")
    storage.delete("a/b.json")
    assert not storage.exists("a/b.json")
    assert list(storage.staging.iterdir()) == []


def test_of_racing_writers_exactly_one_wins_a_write_once_key(storage):
    for race in range(5):
        records = [Alias(name=str(number), model="m") for number in range(8)]
        with ThreadPoolExecutor(8) as pool:
            writes = [pool.submit(storage.write, f"race/{race}", record, once=True) for record in records]
        winners = [record for record, write in zip(records, writes, strict=True) if write.result()]
        assert winners == [storage.read(f"race/{race}", Alias)]


def test_a_file_of_several_upload_parts_comes_back_the_same(storage, tmp_path):
    content = random.Random(1).randbytes(17 << 20)
    put_bytes(storage, "big/data", content)
    assert storage.fetch("big/data", tmp_path / "copy").read_bytes() == content
    assert storage.fetch("big/other", tmp_path / "none") is None


def test_keys_come_in_order_from_any_starting_point(storage):
    draw = random.Random(2)
    keys = sorted(
        {f"top/{draw.choice('abc')}/{draw.choice('012')}/{draw.randrange(99)}.json" for _ in range(25)}
    )
    storage.each(lambda key: storage.write(key, RECORD), [*keys, "topmost/x.json"])
    assert list(storage.keys("top")) == keys
    for after in [*keys, "top/b/1/5x.json", "top/0/0/0.json", "top/z/9/9.json"]:
        assert list(storage.keys("top", after)) == [key for key in keys if key > after]


@pytest.mark.parametrize("storage_url", ["s3"], indirect=True)
def test_more_keys_than_s3_lists_or_deletes_at_once(storage):
    keys = [f"top/{number:04}" for number in range(1010)]
    storage.each(lambda key: storage.write(key, RECORD), keys)
    assert list(storage.keys("top", keys[2])) == keys[3:]
    storage.delete_folder("top")
    assert list(storage.keys("top")) == []


def test_deleting_a_folder_spares_one_whose_name_begins_alike(storage):
    for key in ("m/1/a", "m/1/b", "m/10/a"):
        storage.write(key, RECORD)
    storage.delete_folder("m/1")
    storage.delete_folder("m/absent")
    assert list(storage.keys("m")) == ["m/10/a"]


@pytest.mark.parametrize(
    ("content", "code"),
    [
        (b'{"format_version": 99, "shape": "unknown"}', "newer_format"),
        (b'{"format_version": 1, "name": "a"', "record_damaged"),
        (b'{"format_version": 1}', "record_damaged"),
        (b"[]", "record_damaged"),
    ],
)
def test_an_unreadable_record_is_named(storage, content, code):
    put_bytes(storage, "a/b.json", content)
    with pytest.raises(WordwellError, match=r"a/b\.json") as caught:
        storage.read("a/b.json", Alias)
    assert caught.value.code == code


@pytest.mark.parametrize("fault", ["no server", "wrong secret", "no bucket"])
def test_a_failing_s3_gives_our_error_without_the_secret(s3_url, monkeypatch, tmp_path, fault):
    if fault == "no server":
        monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{free_ports(1)[0]}")
    elif fault == "wrong secret":
        monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "another-secret")
    storage = Storage(
        Settings(data_dir=tmp_path, storage_url="s3://absent" if fault == "no bucket" else s3_url)
    )
    with pytest.raises(WordwellError) as caught:
        list(storage.keys("a"))
    assert caught.value.code == "storage_unavailable"
    assert "-secret" not in caught.value.message


def test_bytes_are_synced_before_they_get_their_name_and_the_name_after(tmp_path, monkeypatch):
    storage, synced, fsync = Storage(Settings(data_dir=tmp_path)), [], os.fsync
    target = storage.folder / "models/m"

    def watched(descriptor):
        synced.append((os.fstat(descriptor).st_ino, target.exists()))
        fsync(descriptor)

    monkeypatch.setattr(os, "fsync", watched)
    with scratch_folder(storage.staging) as folder:
        (folder / "model").mkdir()
        (folder / "model/vectors.npy").write_bytes(b"numbers")
        inode = (folder / "model/vectors.npy").stat().st_ino
        storage.move_in(folder / "model", "models/m")

    assert (target / "vectors.npy").stat().st_ino == inode, "the file was copied"
    assert {(inode, False), (target.stat().st_ino, False)} <= set(synced)
    assert {(parent.stat().st_ino, True) for parent in (target.parent, storage.folder)} <= set(synced)


def test_a_folder_is_read_only_as_far_as_the_keys_that_are_asked_for(tmp_path, monkeypatch):
    storage, opened, scandir = Storage(Settings(data_dir=tmp_path)), [], os.scandir
    for number in range(100):
        (storage.folder / f"top/{number:03}").mkdir(parents=True)
        (storage.folder / f"top/{number:03}/key").touch()
    monkeypatch.setattr(os, "scandir", lambda path: opened.append(Path(path).name) or scandir(path))
    assert list(islice(storage.keys("top", "top/050/key"), 2)) == ["top/051/key", "top/052/key"]
    assert opened == ["top", "050", "051", "052"]


def test_deletes_leave_no_empty_folders_and_never_trip_a_writer(tmp_path):
    storage = Storage(Settings(data_dir=tmp_path))

    def come_and_go(name):
        for _ in range(20):
            storage.write(f"top/a/b/{name}", RECORD)
            storage.delete(f"top/a/b/{name}")

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(come_and_go, "xyz"))
    come_and_go("last")
    assert list((storage.folder / "top").iterdir()) == []


def test_the_sweep_takes_abandoned_folders_and_leaves_those_in_use(tmp_path):
    (tmp_path / "job_1.model_2.x/work").mkdir(parents=True)
    (tmp_path / "job_1.model_2.x/work/half").touch()
    asked = []
    with scratch_folder(tmp_path, ("job_3",)) as in_use:
        sweep(tmp_path, asked.append)
        assert list(tmp_path.iterdir()) == [in_use.parent]
    assert asked == [["job_1", "model_2"]]
    assert list(tmp_path.iterdir()) == []
