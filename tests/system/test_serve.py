"""`wordwell serve` as a user runs it."""

import re
import signal
import subprocess
import sys

import psutil
import pytest

from tests.system.processes import WORDWELL, Server, clean_environment, is_alive, until
from tests.system.workload import CORPUS, ENDLESS, horse_of


def refusal(folder, *arguments, **settings):
    """The message of a command that must fail, with no traceback."""
    environment = clean_environment(**settings)
    ended = subprocess.run(
        [*WORDWELL, *arguments], cwd=folder, env=environment, capture_output=True, text=True, timeout=120
    )
    assert ended.returncode == 1
    assert "Traceback" not in ended.stderr
    return ended.stderr


def test_help_loads_neither_numba_nor_the_service():
    program = "import sys, wordwell.cli.main; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-P", "-c", program], text=True).split()
    assert {"numba", "wordwell.service", "redis"}.isdisjoint(loaded)


@pytest.mark.parametrize("role", ["serve", "api"])
def test_it_will_not_listen_off_loopback_without_a_key(tmp_path, role):
    assert "WORDWELL_API_KEY" in refusal(tmp_path, role, "--host", "0.0.0.0", "--port", "0")
    assert list(tmp_path.iterdir()) == []


def test_a_worker_with_no_queue_says_so(tmp_path):
    assert "WORDWELL_REDIS_URL" in refusal(tmp_path, "worker")


def test_a_taken_folder_or_port_is_refused_and_the_first_server_goes_on(server, tmp_path):
    assert "Another `wordwell serve`" in refusal(tmp_path, "serve", data_dir=server.data_dir, port=0)
    assert "--port" in refusal(tmp_path, "serve", port=server.url.rpartition(":")[2])
    server.await_ok()


def test_only_the_api_listens_on_tcp_and_only_on_loopback(server):
    listening = {
        f"http://{held.laddr.ip}:{held.laddr.port}"
        for process in server.descendants()
        for held in process.net_connections("inet")
        if held.status == psutil.CONN_LISTEN
    }
    assert listening == {server.url}
    assert server.data_dir.stat().st_mode & 0o077 == 0


def test_stopping_leaves_no_child_and_a_running_job_is_taken_up_at_the_next_start(start_server):
    server = start_server(lease_seconds=3)
    job = server.submit(server.upload(CORPUS), **ENDLESS)
    for attempt, signal_number in enumerate([signal.SIGINT, signal.SIGKILL], 1):
        horse_of(server, job, attempt)
        children = server.descendants()
        assert server.stop(signal_number) == (0 if signal_number == signal.SIGINT else -signal.SIGKILL)
        until(lambda children=children: not any(map(is_alive, children)))
        server.start()
    horse_of(server, job, 3)
    children = server.descendants()
    assert server.stop() == 0
    assert not any(map(is_alive, children))
    assert [line["reason"] for line in server.events("job queued again")].count("handed back") == 2
    assert "Traceback" not in server.output()


def test_two_api_processes_count_as_one_and_a_dead_one_is_replaced(tmp_path):
    with Server(
        tmp_path / ("deep" * 30), "--api-processes", "2", "--workers", "0", api_key="the-secret"
    ) as server:
        first, second = server.await_(lambda: len(apis := server.children("api")) == 2 and apis)
        for paused in (first, second):
            paused.suspend()
            server.client.get("/aliases", headers={"Connection": "close"}).raise_for_status()
            paused.resume()
        server.client.get("/health", headers={"Connection": "close"})
        first.kill()
        second.kill()
        metrics = server.client.get("/metrics").text
        assert re.search(r'wordwell_request_seconds_count\{.*"/aliases".*\} 2\.0', metrics)
        assert server.client.get("/ready").json()["error"]["queue"]
        assert "the-secret" not in server.output()


def test_the_demo_trains_once_and_prints_a_query_that_works(start_server):
    server = start_server("--demo")
    query = server.await_(lambda: re.search(r"curl '(.*)'", server.output()))[1]
    assert len(server.client.get(query).json()["results"]) == 5
    assert [alias["name"] for alias in server.client.get("/aliases").json()["results"]] == ["demo"]
    server.stop()
    server.start()
    server.await_(lambda: server.output().count("curl") == 2)
    assert len(server.client.get("/jobs").json()["results"]) == 1
