"""Latency of probes and plain queries under a burst of heavy requests, and under many event streams.

python -m benchmarks.stalls [--requests 1000] [--words 100000] [--burst 45] [--streams 300]
"""

import argparse
import asyncio
import itertools
import multiprocessing
import tempfile
import time
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import numpy as np

from tests.service.stocking import add_model
from tests.system.processes import Server
from tests.system.workload import CORPUS, ENDLESS, horse_of
from wordwell.service.core import Service
from wordwell.service.logs import configure_logs
from wordwell.service.settings import Settings

PROBES = ["/health", "/ready", "/similar?word=w5&model=new"]
HEAVY = ["/models/new/drift?from=old", "/models/new/map?limit=1000"]
PAUSE_SECONDS = 0.002  # between probes, so that they spread over many rounds of the load
MOST_SECONDS = 600  # of one load


async def call(port, path, answers):
    """Ask again and again, reading each answer to its end. A bare socket leaves the cores to the server."""
    while True:
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        writer.write(f"GET {path} HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n".encode())
        status = int((await reader.readline()).split()[1])
        answers[status] += 1
        while await reader.read(1 << 16):
            pass
        writer.close()
        await asyncio.sleep(2 if status == 503 else 0)  # as Retry-After asks


def call_all(port, paths, answers):
    async def calling():
        with suppress(TimeoutError):
            await asyncio.wait_for(
                asyncio.gather(*(call(port, path, answers) for path in paths)), MOST_SECONDS
            )

    asyncio.run(calling())


@contextmanager
def load(server, paths):
    """One caller for each path, in a process of their own. They all start at once, as the probes begin."""
    answers = multiprocessing.RawArray("i", 600)  # by status
    callers = multiprocessing.Process(target=call_all, args=(server.client.base_url.port, paths, answers))
    callers.start()
    try:
        yield answers
    finally:
        callers.kill()
        callers.join()


def measure(server, name, paths, requests):
    seconds = {path: [] for path in PROBES}
    with load(server, paths) as answers:
        for _, path in itertools.product(range(requests), PROBES):
            began = time.perf_counter()
            server.client.get(path).raise_for_status()
            seconds[path].append(time.perf_counter() - began)
            time.sleep(PAUSE_SECONDS)
    statuses = {status: count for status, count in enumerate(answers) if count}
    for path, taken in seconds.items():
        figures = " | ".join(f"{1000 * value:.1f}" for value in np.percentile(taken, [50, 99, 100]))
        print(f"| {name} | `{path.partition('?')[0]}` | {figures} | {statuses} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in {"requests": 1000, "words": 100_000, "burst": 45, "streams": 300}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    asked = parser.parse_args()
    configure_logs("error")
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        service = Service(Settings(data_dir=folder / "data"))  # before there is a worker to take its jobs
        add_model(service, "old", shape=(asked.words, 96))
        add_model(service, "new", shape=(asked.words, 128))
        server = stack.enter_context(Server(folder, job_niceness=10)).await_ok()
        for path in (*HEAVY, *PROBES):
            server.client.get(path).raise_for_status()
        print("| load | request | p50, ms | p99, ms | most, ms | the load's statuses |\n" + "|---" * 6 + "|")
        measure(server, "none", [], asked.requests)
        for path in HEAVY:
            kind = path.partition("?")[0].rpartition("/")[2]
            measure(server, f"{asked.burst} callers of `/{kind}`", [path] * asked.burst, asked.requests)
        corpus = server.upload(CORPUS)
        jobs = [server.submit(corpus, **ENDLESS) for _ in range(asked.streams)]
        horse_of(server, jobs[0])
        streams = [f"/jobs/{job}/events" for job in jobs]
        measure(server, f"{asked.streams} streams of a running job", streams[:1] * len(jobs), asked.requests)
        measure(server, f"{asked.streams} streams, each of its own job", streams, asked.requests)


if __name__ == "__main__":
    main()
