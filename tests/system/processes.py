"""Real wordwell, Redis and S3 processes on loopback, for tests and benchmarks."""

import itertools
import json
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from functools import partial
from pathlib import Path

import httpx
import psutil

from wordwell.service.launch.processes import die_with

WORDWELL = [sys.executable, "-P", "-m", "wordwell.cli.main"]


def until(condition, seconds=60, what=None):
    """The first true value of `condition()`. The deadline only ends a hang; it measures nothing."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting: {what() if what else condition}"
        time.sleep(0.03)
    return value


def free_ports(count):
    sockets = [socket.create_server(("127.0.0.1", 0)) for _ in range(count)]
    ports = [held.getsockname()[1] for held in sockets]
    for held in sockets:
        held.close()
    return ports


def accepts(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def queue_program():
    return shutil.which("valkey-server") or shutil.which("redis-server")


def clean_environment(**settings):
    """This environment without the user's own settings and cloud accounts, and with WORDWELL_<NAME>s."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith(("WORDWELL_", "AWS_"))}
    return kept | {f"WORDWELL_{name.upper()}": str(value) for name, value in settings.items()}


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


class Process:
    """A program whose output goes to the file `log`, and which can be started again."""

    def __init__(self, command, log, environment=None):
        self.command, self.log, self.environment = [str(word) for word in command], Path(log), environment
        self.start()

    def start(self):
        with self.log.open("ab") as output:
            self.process = subprocess.Popen(
                self.command,
                env=self.environment,
                cwd=self.log.parent,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                preexec_fn=partial(die_with, os.getpid()),
            )

    def stop(self, signal_number=signal.SIGTERM):
        self.process.send_signal(signal_number)
        return self.process.wait(60)

    def output(self):
        return self.log.read_text()

    def events(self, event):
        """The log's records of this event."""
        lines = self.output().split("\n")[:-1]
        return [json.loads(line[line.index("{") :]) for line in lines if f'"event": "{event}"' in line]

    def descendants(self):
        return psutil.Process(self.process.pid).children(recursive=True)

    def await_(self, condition, seconds=240):
        def checked():
            assert self.process.poll() is None, f"{self.command} ended:\n{self.output()}"
            return condition()

        return until(checked, seconds, self.output)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()


class Server(Process):
    """`wordwell serve`, or with `role="api"` one API, on a free port and with its data in `folder`.

    Keyword settings become WORDWELL_<NAME> variables, such as `api_key="secret"` or `max_batch=2`.
    """

    def __init__(self, folder, *arguments, role="serve", program=WORDWELL, environment=None, **settings):
        Path(folder).mkdir(parents=True, exist_ok=True)
        # Other tests keep the cores busy, and a worker that gave way to them would hardly run.
        settings = {"data_dir": Path(folder) / "data", "port": 0, "job_niceness": 0, **settings}
        self.data_dir = Path(settings["data_dir"])
        log = Path(folder) / f"{role}.log"
        log.unlink(missing_ok=True)
        super().__init__(
            [*program, role, *arguments], log, clean_environment(**settings) | (environment or {})
        )
        self.url = self.await_(lambda: self.events("serving") or self.events("api listening"))[0]["url"]
        self.environment["WORDWELL_PORT"] = self.url.rpartition(":")[2]
        headers = {"Authorization": f"Bearer {settings['api_key']}"} if "api_key" in settings else {}
        self.client = httpx.Client(base_url=self.url, headers=headers, timeout=240, trust_env=False)

    def await_ok(self, path="/ready"):
        def answers():
            with suppress(httpx.TransportError):
                return self.client.get(path, timeout=5).is_success

        self.await_(answers)
        return self

    def children(self, role):
        """The supervisor's live children that are "api", "worker" or "queue"."""
        found = []
        for child in psutil.Process(self.process.pid).children():
            with suppress(psutil.Error):
                if role in child.cmdline() or (role == "queue" and child.name().endswith("-server")):
                    found.append(child)
        return found

    def upload(self, content, **params):
        return self.client.post("/corpora", content=content, params=params).raise_for_status().json()["id"]

    def submit(self, corpus, **options):
        return (
            self.client.post("/jobs/train", json={"corpus": corpus, **options})
            .raise_for_status()
            .json()["id"]
        )

    def job(self, id, wait=0):
        return self.client.get(f"/jobs/{id}", params={"wait": wait}).raise_for_status().json()

    def finished(self, id):
        return self.await_(lambda: (job := self.job(id, wait=30))["finished_at"] and job)

    def train(self, content, **options):
        """Upload, train and wait. Returns the model's id."""
        job = self.finished(self.submit(self.upload(content), **options))
        assert job["status"] == "succeeded", job
        return job["model"]

    def __exit__(self, *_):
        self.client.close()
        self.stop()


class RedisServer(Process):
    """With an append-only file, as docker-compose runs it."""

    def __init__(self, folder):
        self.folder, [self.port] = Path(folder), free_ports(1)
        self.folder.mkdir(parents=True, exist_ok=True)
        self.url = f"redis://127.0.0.1:{self.port}"
        options = ["--bind", "127.0.0.1", "--port", self.port, "--appendonly", "yes", "--save", ""]
        super().__init__([queue_program(), *options], self.folder / "redis.log")

    def start(self):
        super().start()
        self.await_(lambda: accepts(self.port))

    def lose_data(self):
        """While it is stopped."""
        shutil.rmtree(self.folder / "appendonlydir")


class S3Server(Process):
    """SeaweedFS with one bucket. `variables` gives a client its address and keys, so none looks elsewhere."""

    BUCKET = "wordwell"

    def __init__(self, folder):
        self.folder, self._prefixes = Path(folder), itertools.count()
        self.folder.mkdir(parents=True, exist_ok=True)
        names = [
            f"{part}.port{kind}" for part in ("master", "volume", "filer", "s3") for kind in ("", ".grpc")
        ]
        ports = dict(zip(names, free_ports(len(names)), strict=True))
        keys = {"AWS_ACCESS_KEY_ID": "test-key", "AWS_SECRET_ACCESS_KEY": "test-secret"}
        self.variables = {
            **keys,
            "AWS_REGION": "us-east-1",
            "AWS_ENDPOINT_URL": f"http://127.0.0.1:{ports['s3.port']}",
        }
        options = {
            **ports,
            "ip": "127.0.0.1",
            "ip.bind": "127.0.0.1",
            "dir": self.folder,
            "s3": "true",
            "s3.port.iceberg": 0,
            "s3.localSocket": "s3.sock",
            "filer.localSocket": "filer.sock",
            "master.peers": "none",
            "master.telemetry": "false",
            "master.volumeSizeLimitMB": 1024,
            "volume.max": 32,
            "volume.minFreeSpace": "100MiB",
        }
        command = ["weed", "server", *(f"-{name}={value}" for name, value in options.items())]
        super().__init__(command, self.folder / "weed.log", clean_environment() | keys)
        self.await_(lambda: accepts(ports["s3.port"]))
        self.filer_url = f"http://127.0.0.1:{ports['filer.port']}"
        httpx.post(f"{self.filer_url}/buckets/{self.BUCKET}/", trust_env=False).raise_for_status()

    def new_url(self):
        """An empty store."""
        return f"s3://{self.BUCKET}/store-{next(self._prefixes)}"

    def __exit__(self, *_):
        self.stop(signal.SIGKILL)  # its orderly stop takes many seconds
        for path in re.findall(r"on Unix socket (\S+\.sock)", self.output()):
            Path(path).unlink(missing_ok=True)
