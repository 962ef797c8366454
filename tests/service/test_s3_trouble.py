"""What S3 is documented to do now and then, done by a proxy in front of a real server."""

import os
import subprocess
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
import pytest
from obstore.store import S3Store

from tests.service.stocking import code_of, submit_import
from tests.system.processes import WORDWELL, clean_environment
from wordwell.errors import WordwellError
from wordwell.schema.records import Alias
from wordwell.service.core import Service
from wordwell.service.settings import Settings
from wordwell.service.store import storage as storage_module
from wordwell.service.store.storage import Storage

RECORD = Alias(name="a", model="m")


class Relay(BaseHTTPRequestHandler):
    def relay(self):
        proxy = self.server
        if self.command == "PUT":
            time.sleep(proxy.seconds_to_send)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.command == "PUT" and proxy.refusals:
            answer = httpx.Response(proxy.refusals.pop(), headers={"Content-Length": "0"})
        elif "If-None-Match" in self.headers and proxy.conditions == "refuses":
            answer = httpx.Response(501, headers={"Content-Length": "0"})
        else:
            if "If-None-Match" in self.headers and proxy.conditions == "ignores":
                proxy.forget(self.path)
            answer = proxy.s3.request(self.command, self.path, headers=self.headers.items(), content=body)
        self.send_response_only(answer.status_code)
        for name, value in answer.headers.items():
            if name != "transfer-encoding":
                self.send_header(name, value)
        self.end_headers()
        self.wfile.write(answer.content[: proxy.most_bytes])

    do_DELETE = do_GET = do_HEAD = do_POST = do_PUT = relay


@pytest.fixture
def proxy(s3_url, s3_server, monkeypatch):
    with (
        ThreadingHTTPServer(("127.0.0.1", 0), Relay) as server,
        httpx.Client(base_url=s3_server.variables["AWS_ENDPOINT_URL"], trust_env=False, timeout=60) as s3,
    ):
        server.s3, server.refusals, server.seconds_to_send, server.most_bytes = s3, [], 0, None
        server.conditions, bucket = "honours", S3Store(s3_server.BUCKET, client_options={"allow_http": True})
        # The header is signed, so it cannot be taken out. With the object gone, it has no effect.
        server.forget = lambda path: bucket.delete(path.split("/", 2)[2])
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{server.server_port}")
        yield server
        server.shutdown()


@pytest.fixture
def open_storage(proxy, s3_url, tmp_path):
    return lambda: Storage(Settings(data_dir=tmp_path, storage_url=s3_url))


@pytest.mark.parametrize("once", [True, False])
def test_a_write_that_meets_a_conflict_is_repeated(proxy, open_storage, once):
    storage, proxy.refusals = open_storage(), [409]
    assert storage.write("a.json", RECORD, once=once)
    assert storage.read("a.json", Alias) == RECORD


def test_endless_conflicts_are_a_failure_and_not_a_lost_race(proxy, open_storage):
    proxy.refusals = [409] * 100
    with pytest.raises(WordwellError, match="conflict"):
        open_storage().write("a.json", RECORD, once=True)


def test_sending_a_file_may_take_longer_than_s3_may_be_silent(proxy, open_storage, monkeypatch, tmp_path):
    reader = open_storage()
    monkeypatch.setattr(storage_module, "SILENCE_SECONDS", 0.1)
    proxy.seconds_to_send, proxy.refusals = 0.3, [503]
    (tmp_path / "file").write_bytes(content := b"ab" * (5 << 20))
    open_storage().move_in(tmp_path / "file", "data")
    assert reader.fetch("data", tmp_path / "copy").read_bytes() == content


def test_a_download_that_breaks_off_is_a_failure_and_not_a_short_file(proxy, open_storage, tmp_path):
    storage = open_storage()
    storage.write("a.json", RECORD)
    proxy.most_bytes = 1
    for download in (
        lambda: storage.fetch("a.json", tmp_path / "copy"),
        lambda: storage.read("a.json", Alias),
    ):
        with pytest.raises(WordwellError) as caught:
            download()
        assert caught.value.code == "storage_unavailable"


@pytest.mark.parametrize(
    ("role", "conditions"), [("serve", "ignores"), ("api", "refuses"), ("worker", "ignores")]
)
def test_nothing_starts_on_a_store_that_cannot_write_once(proxy, s3_url, tmp_path, role, conditions):
    proxy.conditions = conditions
    environment = clean_environment(
        storage_url=s3_url, data_dir=tmp_path, port=0, redis_url=f"unix://{tmp_path}/none"
    ) | {name: value for name, value in os.environ.items() if name.startswith("AWS_")}
    run = subprocess.run([*WORDWELL, role], env=environment, capture_output=True, text=True, timeout=120)
    assert run.returncode == 1 and f"The store {conditions} If-None-Match" in run.stderr


def test_a_store_that_was_down_at_the_start_is_tested_before_the_first_job(proxy, s3_url, tmp_path):
    service = Service(Settings(data_dir=tmp_path, storage_url=s3_url))
    proxy.refusals = [403] * 2
    assert code_of(service.storage.check) == "storage_unavailable"
    proxy.conditions = "ignores"
    assert code_of(submit_import, service) == "unsupported_store"
    assert not service.readiness().storage
    assert [*service.storage.keys("active"), *service.storage.keys("probes")] == []
