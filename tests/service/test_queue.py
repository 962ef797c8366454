"""The queue on a real Redis that has a password, a socket, TLS or too little memory."""

import shutil
import subprocess
from urllib.parse import quote

import pytest
from redis import Redis

from tests.system.processes import Process, accepts, free_ports, queue_program
from wordwell.service.jobs import queue as queue_module
from wordwell.service.jobs.queue import Queue
from wordwell.service.settings import Settings

PASSWORD = "s/e#c?r@et"


@pytest.fixture
def warnings(monkeypatch):
    class Log(list):
        def warning(self, event, reason):
            self.append(reason)

    monkeypatch.setattr(queue_module, "log", log := Log())
    return log


def works(url):
    queue = Queue(Settings(redis_url=url))
    queue.put("job_1")
    return queue.unattended(["job_1", "job_2"]) == ["job_2"]


@pytest.mark.skipif(not (queue_program() and shutil.which("openssl")), reason="needs Redis and openssl")
def test_every_form_of_url_reaches_a_server_with_a_password(tmp_path_factory):
    folder, (port, tls_port) = tmp_path_factory.mktemp("tls"), free_ports(2)
    request = "openssl req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -keyout key -out cert"
    name = ["-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run([*request.split(), *name], cwd=folder, check=True, capture_output=True)
    tls = f"--tls-port {tls_port} --tls-cert-file cert --tls-key-file key --tls-auth-clients no"
    plain = f"--bind 127.0.0.1 --port {port} --unixsocket socket --requirepass {PASSWORD}"
    login = f":{quote(PASSWORD, safe='')}@"
    with Process([queue_program(), *plain.split(), *tls.split()], folder / "log") as server:
        server.await_(lambda: accepts(port) and accepts(tls_port) and (folder / "socket").exists())
        assert works(f"redis://default{login}127.0.0.1:{port}/1")
        assert works(f"unix://{login}{folder}/socket?db=2")
        assert works(f"rediss://{login}127.0.0.1:{tls_port}/3?ssl_ca_certs={folder}/cert")
        assert not works(f"rediss://{login}127.0.0.1:{tls_port}/4"), "an unknown certificate was trusted"


def test_a_wrong_password_is_logged_once_and_not_shown(redis_server, warnings):
    Redis.from_url(redis_server.url).config_set("requirepass", "right")
    queue = Queue(Settings(redis_url=redis_server.url.replace("//", "//:secret@")))
    for _ in range(3):
        queue.down_until = 0
        assert queue.workers() is None
    [reason] = warnings
    assert "password" in reason and "secret" not in reason


def test_a_job_that_a_full_redis_refuses_is_left_to_upkeep_and_the_cause_is_logged(redis_server, warnings):
    redis, queue = Redis.from_url(redis_server.url), Queue(Settings(redis_url=redis_server.url))
    redis.config_set("maxmemory", 1)
    queue.put("job_1")
    redis.config_set("maxmemory", 0)
    queue.down_until = 0
    assert queue.unattended(["job_1"]) == ["job_1"]
    assert "maxmemory" in warnings[0]
