"""A billion tokens with no options, from upload to answer: the time, and the service's private memory.

The corpus is the English text 59 times over, so it needs 16 GB of disk and says nothing of quality.
"""

import sys
from itertools import repeat
from pathlib import Path

import psutil

from benchmarks.interfaces import watched
from benchmarks.method import print_table, timed
from benchmarks.trainers import RELEASE, Bench, command_line
from tests.system.processes import Server

COPIES = 59


def private_bytes(process: psutil.Process) -> int:
    """Without the mapped files, which the system can drop."""
    memory = process.memory_info()
    return memory.rss - memory.shared


def row(bench: Bench, python: str, text: bytes) -> list[str]:
    with Server(bench.folder(), program=[Path(python).with_name("wordwell")]) as server:
        timings: dict[str, float] = {}

        def job() -> None:
            upload = server.client.post("/corpora", content=repeat(text, COPIES), timeout=None)
            job = server.job(server.submit(upload.raise_for_status().json()["id"]))
            while not job["finished_at"]:
                job = server.client.get(f"/jobs/{job['id']}", params={"wait": 10}).json()
            server.client.get("/similar", params={"word": "king", "model": job["model"]}).raise_for_status()
            timings.update(job["timings"])

        server.await_ok()
        seconds, memory = watched(server.process.pid, lambda: timed(job)[0], private_bytes)
    return [
        f"{seconds:.0f} s",
        f"{timings['read']:.0f} s",
        f"{timings['train']:.0f} s",
        f"{memory / 1e9:.1f} GB",
    ]


def main() -> None:
    bench, _ = command_line(__doc__, [])
    text, pythons = bench.text().read_bytes(), {"wordwell": sys.executable, "the release": RELEASE}
    print_table(
        ["by", "upload to answer", "reading", "training", "private memory"],
        ([name, *row(bench, python, text)] for name, python in pythons.items() if python),
    )


if __name__ == "__main__":
    main()
