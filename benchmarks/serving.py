"""GET /similar under wrk: beside gensim behind FastAPI, beside other work, and the memory of four processes.

python -m benchmarks.serving [73000x100 glove.txt ...]
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext, suppress
from itertools import chain
from pathlib import Path
from urllib.parse import urlencode

import httpx
import numpy as np
import psutil

from benchmarks.method import print_table
from benchmarks.vector_sets import add_sets_argument, in_gensim, load_set, shuffled_words
from tests.system.processes import Process, Server, free_ports
from wordwell.service.settings import Settings
from wordwell.vectors.formats.exporting import export
from wordwell.vectors.model import Model

CLIENTS = 16
FEWEST_FOR_P99 = 1000  # requests
MIB = 1 << 20
Figures = dict[str, float]


class Load:
    """wrk against one server. Each run goes on through the words, and none asks a word twice."""

    def __init__(self, url: str, words: list[str], folder: Path, seconds: int) -> None:
        self._url, self._words, self._seconds, self._asked = url, words, seconds, 0
        self._paths = folder / "paths.txt"
        self._paths.write_text("".join(f"/similar?{urlencode({'word': word})}\n" for word in words))

    def run(self, clients: int) -> Figures:
        script = Path(__file__).with_name("similar.lua")
        options = ["-t1", f"-c{clients}", f"-d{self._seconds}s", "--timeout", "60s", "-s", str(script)]
        command = ["wrk", *options, self._url, "--", str(self._paths), str(self._asked)]
        figures = json.loads(subprocess.check_output(command, text=True).splitlines()[-1])
        if figures["errors"] or figures["requests"] > len(self._words):
            raise SystemExit(f"Requests failed, or outnumbered the words (lower --seconds): {figures}")
        self._asked += figures["requests"] + clients
        return figures | {"rate": figures["requests"] / figures["seconds"]}


def shown_p99(milliseconds: float, requests: float) -> str:
    return f"{milliseconds:.2f}" if requests >= FEWEST_FOR_P99 else "too few requests"


def serve(folder: Path, processes: int) -> Server:
    niceness = Settings.model_fields["job_niceness"].default
    return Server(folder, "--api-processes", processes, job_niceness=niceness).await_ok()


@contextmanager
def serve_gensim(folder: Path, processes: int) -> Iterator[str]:
    [port] = free_ports(1)
    options = [
        "--port",
        port,
        "--workers",
        processes,
        "--no-access-log",
        "--app-dir",
        Path(__file__).parent.parent,
    ]
    environment = os.environ | {"GENSIM_VECTORS": str(folder / "peer"), "OPENBLAS_NUM_THREADS": "1"}
    command = [sys.executable, "-m", "uvicorn", "benchmarks.gensim_app:app", *options]
    with Process(command, folder / "gensim.log", environment) as peer:
        peer.await_(lambda: peer.output().count("startup complete") == processes)
        yield f"http://127.0.0.1:{port}"


def beside_gensim(
    ours: str, theirs: str, words: list[str], folder: Path, options: argparse.Namespace
) -> list[str]:
    def scores(url: str, word: str) -> list[float]:
        answer = httpx.get(f"{url}/similar", params={"word": word}, trust_env=False, timeout=60)
        return [result["score"] for result in answer.raise_for_status().json()["results"]]

    sample, words = words[:20], words[20:]
    same = sum(np.allclose(scores(ours, word), scores(theirs, word), 0, 2e-6) for word in sample)
    loads = [Load(url, words, folder, options.seconds) for url in (ours, theirs)]
    rounds = [[load.run(CLIENTS) for load in loads] for _ in range(options.repeats)]
    rates, tails, counts = (
        [statistics.median(figures[name] for figures in runs) for runs in zip(*rounds, strict=True)]
        for name in ("rate", "p99", "requests")
    )
    return [
        *(f"{rate:,.0f}" for rate in rates),
        f"{rates[0] / rates[1]:.1f}×",
        *map(shown_p99, tails, counts),
        f"{same} of {len(sample)}",
    ]


@contextmanager
def repeating(work: Callable[[], object]) -> Iterator[None]:
    stop = threading.Event()

    def repeat() -> None:
        while not stop.is_set():
            work()

    with ThreadPoolExecutor(1) as thread:
        running = thread.submit(repeat)
        try:
            yield
        finally:
            stop.set()
            running.result()


@contextmanager
def training(server: Server) -> Iterator[None]:
    tokens = np.random.default_rng(0).zipf(1.2, (20_000, 50)) % 20_000
    corpus = server.upload("\n".join(" ".join(f"w{token}" for token in line) for line in tokens.tolist()))
    job = server.submit(corpus, epochs=10_000)

    def is_training() -> bool:
        state = server.job(job)
        if state["finished_at"]:
            raise SystemExit(f"The training job ended early: {state}")
        return state["progress"]["stage"] == "train" and state["progress"]["done"] > 0

    server.await_(is_training)
    yield
    is_training()
    server.client.post(f"/jobs/{job}/cancel").raise_for_status()


def beside_other_work(server: Server, load: Load, words: list[str]) -> Iterator[list[str]]:
    batch = json.dumps({"queries": [{"word": word} for word in words[-10_000:]]})

    def post_batch() -> None:
        server.client.post(
            "/similar", content=batch, headers={"content-type": "application/json"}
        ).raise_for_status()

    def download() -> None:
        with server.client.stream("GET", "/models/default/export?format=word2vec-text") as response:
            for _ in response.raise_for_status().iter_raw():
                pass

    others = {
        "nothing": nullcontext(),
        f"batches of {len(words[-10_000:]):,}": repeating(post_batch),
        "exports as text": repeating(download),
        "training on every core": training(server),
    }
    for name, other in others.items():
        with other:
            figures = load.run(1)
        p99 = shown_p99(figures["p99"], figures["requests"])
        yield [name, f"{figures['p50']:.2f}", p99, f"{figures['worst']:.2f}"]


def memory(server: Server, processes: int) -> list[str]:
    """What the API processes hold of the model's files, once each has scanned it."""

    def maps() -> list[list]:
        found = []
        for process in server.descendants():
            with suppress(psutil.NoSuchProcess):
                found.append([entry for entry in process.memory_maps() if "/models/" in entry.path])
        return [entries for entries in found if entries]

    def scanned() -> bool:
        codes = [entry for entries in maps() for entry in entries if "search_codes" in entry.path]
        return sum(entry.rss > 0.99 * entry.size for entry in codes) == processes

    server.await_(scanned)
    entries = [entry for entries in maps() for entry in entries]
    return [f"{sum(getattr(entry, kind) for entry in entries) / MIB:,.1f}" for kind in ("rss", "pss")]


def measure(
    name: str, folder: Path, options: argparse.Namespace
) -> tuple[list[str], list[list[str]], list[str]]:
    label, model = load_set(name, folder / "model")
    words = shuffled_words(model)
    in_gensim(model).save(str(folder / "peer"), separately=["vectors"])
    with serve(folder, options.processes) as server:
        import_model(server, model)
        with serve_gensim(folder, options.processes) as peer:
            rates = beside_gensim(server.url, peer, words, folder, options)
        load = Load(server.url, words[::-1], folder, options.seconds)
        delays = [[label, *row] for row in beside_other_work(server, load, words[::-1])]
    with serve(folder, 1) as server:
        one = memory(server, 1)
    with serve(folder, 4) as server:
        four = memory(server, 4)
    return [label, *rates], delays, [label, one[1], *four]


def import_model(server: Server, model: Model) -> None:
    body = export(model, "word2vec-binary").chunks
    job = server.finished(server.client.post("/jobs/import", content=body).raise_for_status().json()["id"])
    if job["status"] != "succeeded":
        raise SystemExit(f"The import failed: {job}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_sets_argument(parser, ["73000x100", "400000x50"])
    parser.add_argument("--processes", type=int, default=1, help="API processes on each side")
    parser.add_argument("--seconds", type=int, default=2, help="of each run of wrk")
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    results = []
    for name in options.sets:
        with tempfile.TemporaryDirectory() as folder:
            results.append(measure(name, Path(folder), options))
    rates, delays, memories = zip(*results, strict=True)
    header = [
        "wordwell, req/s",
        "gensim, req/s",
        "ratio",
        "wordwell p99, ms",
        "gensim p99, ms",
        "same scores",
    ]
    print_table([f"vectors ({CLIENTS} clients)", *header], rates)
    print_table(["vectors (1 client)", "beside", "p50, ms", "p99, ms", "worst, ms"], chain(*delays))
    print_table(
        ["vectors (MiB of the model held)", "1 process, PSS", "4, RSS summed", "4, PSS summed"], memories
    )


if __name__ == "__main__":
    main()
