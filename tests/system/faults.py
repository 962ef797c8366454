"""Seeded faults against a real `wordwell serve` under load, and the audit of what is left afterwards."""

import random
import shutil
import signal
import socket
import subprocess
from collections import Counter
from contextlib import ExitStack, contextmanager, suppress

import psutil

from tests.system.processes import RedisServer, Server, is_alive, until
from tests.system.users import Users
from tests.system.workload import CORPUS, LONG, digest, stray_files


@contextmanager
def small_disk(folder):
    """Mount a tmpfs that can be filled, and say whether that was permitted."""
    folder.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=400m,mode=700", "tmpfs", folder]
    mounted = shutil.which("mount") and subprocess.run(mount, capture_output=True).returncode == 0
    try:
        yield mounted
    finally:
        if mounted:
            subprocess.run(["umount", "--lazy", folder], check=True)


class Faults:
    """Each public method is one fault. None waits for the service to recover, so faults overlap."""

    def __init__(self, server, redis, users, draw):
        self._server, self._redis, self._users, self._draw = server, redis, users, draw

    def kill_horse(self):
        self._signal_one(self._horses, signal.SIGKILL)

    def kill_worker(self):
        self._signal_one(self._busy_workers, signal.SIGKILL)

    def stop_worker(self):
        self._signal_one(self._busy_workers, signal.SIGTERM)

    def kill_api(self):
        self._server.await_ok("/health")
        self._signal_one(lambda: self._server.children("api"), signal.SIGKILL)

    def kill_redis(self):
        with self._redis_down():
            pass

    def wipe_redis(self):
        with self._redis_down():
            self._redis.lose_data()

    def kill_serve(self):
        self._server.await_ok("/health")
        children = self._server.descendants()
        self._server.stop(signal.SIGKILL)
        until(lambda: not any(map(is_alive, children)), what=lambda: "a child outlived serve")
        self._server.start()

    def drop_upload(self):
        self._server.await_ok("/health")
        path = self._draw.choice(["/corpora", "/jobs/import"])
        head = f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(CORPUS)}\r\n\r\n"
        with socket.create_connection(("127.0.0.1", self._server.client.base_url.port)) as connection:
            connection.sendall(head.encode() + CORPUS[: self._draw.randrange(len(CORPUS))])

    def fill_disk(self):
        self._server.await_ok("/health")
        ballast = self._server.data_dir / "ballast"
        spare = self._users.json("POST", "/corpora", content=CORPUS)["id"]

        def refused():
            with suppress(OSError), ballast.open("ab", buffering=0) as file:
                while True:
                    file.write(bytes(1 << 20))
            upload = self._users.ask("POST", "/corpora", content=CORPUS, retry_503=False)
            ready = self._users.ask("GET", "/ready", retry_503=False)
            return "disk is full" in upload.text and ready.is_error and not ready.json()["error"]["storage"]

        until(refused)  # a job that breaks off frees some room
        self._users.query()
        assert self._users.ask("DELETE", f"/corpora/{spare}", retry_503=False).is_success
        ballast.unlink()

    @contextmanager
    def _redis_down(self):
        self._server.await_ok("/health")
        self._redis.stop(signal.SIGKILL)
        ready = self._users.ask("GET", "/ready", retry_503=False)
        assert (ready.status_code, ready.json()["error"]["queue"]) == (503, False)
        self._users.query()
        self._users.submit_import(retry_503=False)
        yield
        self._redis.start()

    def _horses(self):
        started = {line["pid"] for line in self._server.events("job started")}
        return [process for process in self._server.descendants() if process.pid in started]

    def _busy_workers(self):
        parents = {horse.ppid() for horse in self._horses()}
        return [worker for worker in self._server.children("worker") if worker.pid in parents]

    def _signal_one(self, find, signal_number):
        with suppress(psutil.NoSuchProcess):
            self._draw.choice(self._server.await_(find)).send_signal(signal_number)


def run_faults(folder, count, seed):
    """Inject `count` faults, every kind in turn in a seeded order. Returns what was counted, or raises."""
    draw, injected = random.Random(seed), Counter()
    with ExitStack() as stack:
        can_fill = stack.enter_context(small_disk(folder / "data"))
        redis = stack.enter_context(RedisServer(folder / "redis"))
        settings = {"redis_url": redis.url, "lease_seconds": 2, "checkpoint_seconds": 0.05}
        server = stack.enter_context(Server(folder, "--workers", "2", **settings)).await_ok()
        undisturbed = digest(server.data_dir, server.train(CORPUS, **LONG))
        kinds = [name for name in vars(Faults) if name[0] != "_" and (can_fill or name != "fill_disk")]
        schedule = [kind for _ in range(0, count, len(kinds)) for kind in draw.sample(kinds, len(kinds))]

        with Users(server, seed) as users:
            faults = Faults(server, redis, users, draw)
            for kind in schedule[:count]:
                users.pause(draw.uniform(0, 0.4))
                getattr(faults, kind)()
                injected[kind] += 1

        figures = users.audit(undisturbed)
        until(lambda: not stray_files(server.data_dir), what=lambda: stray_files(server.data_dir))
        server.await_ok()
        children = server.descendants()
        assert server.stop() == 0
        assert not any(map(is_alive, children))
    return dict(injected) | figures
