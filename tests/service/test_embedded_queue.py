"""Finding, starting and failing to find a queue server."""

import subprocess
import sys
from socket import create_server

import pytest
from redis import Redis

from tests.system.processes import Process, clean_environment, queue_program
from wordwell.errors import WordwellError
from wordwell.service.launch import embedded_queue


@pytest.mark.skipif(not queue_program(), reason="neither valkey-server nor redis-server is on PATH")
def test_it_starts_in_any_locale_on_a_private_socket_alone(tmp_path_factory):
    socket = tmp_path_factory.mktemp("q") / "a socket"
    environment = clean_environment() | {"LC_ALL": "xx_XX.UTF-8"}
    with Process(embedded_queue.queue_command(socket), socket.with_name("output"), environment) as server:
        server.await_(socket.exists)
        assert Redis(unix_socket_path=str(socket)).config_get("port") == {"port": "0"}
        assert socket.stat().st_mode & 0o077 == 0


def test_with_no_server_and_no_network_the_message_names_the_package(tmp_path, monkeypatch):
    async def offline(prefix):
        raise OSError("no route to host")

    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setattr(embedded_queue, "_install", offline)
    with pytest.raises(WordwellError, match=r"no route to host.*redis-server.*WORDWELL_REDIS_URL"):
        embedded_queue.queue_command(tmp_path / "socket")


def test_a_download_that_stalls_is_given_up(tmp_path):
    program = "from wordwell.service.launch import embedded_queue as q; import pathlib, sys\n"
    program += "q.CHANNEL, q.INSTALL_SECONDS = sys.argv[1], 1; q.queue_command(pathlib.Path('socket'))"
    environment = {"HOME": str(tmp_path), "PATH": str(tmp_path)}
    with create_server(("127.0.0.1", 0)) as silent:
        command = [sys.executable, "-c", program, f"http://127.0.0.1:{silent.getsockname()[1]}/channel"]
        run = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=120)
    assert run.returncode == 1 and "it took over 1 s" in run.stderr
