"""Every feature through every interface that offers it, on a small input and one ten times the usual size.

python -m benchmarks.interfaces DATA [--features read "query similar"] [--interfaces http cli]

DATA holds corpora/ and eval/. Memory is the highest sampled sum of resident sizes: of the service's
processes for `http` and `page`, of the command for `cli`, and of a child that is warm already for `python`.
A job's kernels are compiled at their very first use, so run it twice after they change.
"""

import argparse
import dataclasses
import multiprocessing
import os
import shutil
import subprocess
import sys
import tempfile
import threading
import traceback
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import psutil
from playwright.sync_api import BrowserContext, sync_playwright

from benchmarks.interface_features import Feature, features, import_over_http
from benchmarks.interface_inputs import BYTES_A_RECORD, Inputs, cut_inputs
from benchmarks.method import print_table, timed
from tests.system.processes import WORDWELL, Server, clean_environment

INTERFACES = ("http", "cli", "python", "page")
SIZES = (300_000, 30_000_000)  # a tenth of a usual upload, and ten times one
SAMPLE_SECONDS = 0.05
FIRST_QUERY = "import sys, wordwell; wordwell.load(sys.argv[1]).similar(sys.argv[2])"

Row = tuple[str, str]  # a feature and an interface


class Cost(NamedTuple):
    seconds: float
    memory: int


def resident_bytes(process: psutil.Process) -> int:
    return process.memory_info().rss


def watched(
    pid: int, seconds_of: Callable[[], float], size_of: Callable[[psutil.Process], int] = resident_bytes
) -> Cost:
    """Sample the memory of a process and its descendants while `seconds_of` runs."""
    root, done, sizes = psutil.Process(pid), threading.Event(), [0]

    def sample() -> None:
        while True:
            with suppress(psutil.NoSuchProcess):
                sizes.append(sum(map(size_of, [root, *root.children(recursive=True)])))
            if done.wait(SAMPLE_SECONDS):
                return

    sampler = threading.Thread(target=sample)
    sampler.start()
    try:
        seconds = seconds_of()
    finally:
        done.set()
        sampler.join()
    return Cost(seconds, max(sizes))


def time_in_child(inputs: Inputs, name: str) -> float:
    return timed(next(feature.python for feature in features(inputs) if feature.name == name))[0]


class Bench(ExitStack):
    """A service of its own that is stocked with the inputs, and a method for each interface."""

    def stock(self, inputs: Inputs) -> Cost:
        """Gives the cost of starting the service again, with its models in place."""
        self.server = self.enter_context(Server(inputs / "server")).await_ok()
        self.inputs = dataclasses.replace(inputs, url=self.server.url)
        (inputs / "tiny").write_text("a 1 0\nb 0 1\n")
        import_over_http(self.server.client, inputs / "npz", alias="default")
        import_over_http(self.server.client, inputs / "earlier.npz", alias="earlier")
        import_over_http(self.server.client, inputs / "shop.npz", alias="shop")
        for _ in range(max(1, inputs.size // BYTES_A_RECORD)):
            self.server.upload("some words")
            import_over_http(self.server.client, inputs / "tiny")
        self.server.stop()
        self.server.start()
        return watched(self.server.process.pid, lambda: timed(self.server.await_ok)[0])

    def http(self, feature: Feature) -> Cost:
        return watched(self.server.process.pid, lambda: timed(lambda: feature.http(self.server.client))[0])

    def cli(self, feature: Feature) -> Cost:
        return self.program([*WORDWELL, *feature.cli], feature.stdin)

    def python(self, feature: Feature) -> Cost:
        pid = self._child.submit(os.getpid).result()
        return watched(pid, lambda: self._child.submit(time_in_child, self.inputs, feature.name).result())

    def page(self, feature: Feature) -> Cost:
        """In a new tab, so loading the page is part of it."""
        with self._browser.new_page() as tab:
            return watched(self.server.process.pid, lambda: timed(lambda: feature.page(tab))[0])

    def program(self, command: list[object], stdin: Path | None = None) -> Cost:
        with Path(stdin or os.devnull).open("rb") as lines:
            process = subprocess.Popen(
                list(map(str, command)),
                env=clean_environment(url=self.server.url),
                stdin=lines,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
                text=True,
            )

        def seconds_of() -> float:
            seconds, (_, remarks) = timed(process.communicate)
            if process.returncode:
                raise RuntimeError(remarks)
            return seconds

        return watched(process.pid, seconds_of)

    @cached_property
    def _child(self) -> ProcessPoolExecutor:
        return self.enter_context(ProcessPoolExecutor(1, multiprocessing.get_context("spawn")))

    @cached_property
    def _browser(self) -> BrowserContext:
        chromium = self.enter_context(sync_playwright()).chromium
        browser = chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-background-networking"]
        )
        context = self.enter_context(browser).new_context(base_url=self.server.url)
        context.set_default_timeout(120_000)
        return context


def measure(inputs: Inputs, wanted: Callable[[str, str], bool]) -> Iterator[tuple[Row, Cost | None]]:
    with Bench() as bench:
        start = bench.stock(inputs)
        if wanted("start service", "http"):
            yield ("start service", "http"), start
        if wanted("start, load and ask", "python"):
            command = [sys.executable, "-c", FIRST_QUERY, inputs / "model", inputs.words[0]]
            yield ("start, load and ask", "python"), bench.program(command)
        for feature in features(bench.inputs):
            for interface in INTERFACES:
                if getattr(feature, interface) and wanted(feature.name, interface):
                    print(f"{inputs.size:,} bytes: {feature.name}, {interface}", file=sys.stderr)
                    yield (feature.name, interface), _attempt(bench, feature, interface)


def _attempt(bench: Bench, feature: Feature, interface: str) -> Cost | None:
    """None for a failure, which must not cost the rest of the table."""
    run = getattr(bench, interface)
    try:
        if interface == "python" or (interface == "http" and not feature.is_job):
            run(feature)  # a process that lives on loads kernels and dictionaries at first use
        return run(feature)
    except Exception:
        traceback.print_exc()
        return None


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument(
        "--features", nargs="+", default=[""], help="only those whose names hold one of these"
    )
    parser.add_argument("--interfaces", nargs="+", choices=INTERFACES, default=INTERFACES)
    parser.add_argument("--bytes", type=int, nargs="+", default=SIZES, help="of each text; 20,000 or more")
    arguments = parser.parse_args()

    def wanted(feature: str, interface: str) -> bool:
        return interface in arguments.interfaces and any(part in feature for part in arguments.features)

    with tempfile.TemporaryDirectory() as folder:
        runs = [
            dict(measure(cut_inputs(arguments.data, Path(folder, str(size)), size), wanted))
            for size in arguments.bytes
        ]
    names = dict.fromkeys(name for name, _ in runs[0])
    timed_ones = [each for each in INTERFACES if each in arguments.interfaces]
    sized_ones = [each for each in timed_ones if each != "page"]
    print_table(
        ["feature", *(f"{each}, s" for each in timed_ones), *(f"{each}, MB" for each in sized_ones)],
        (
            [
                name,
                *(_cell(runs, (name, each), lambda cost: f"{cost.seconds:.2g}") for each in timed_ones),
                *(_cell(runs, (name, each), lambda cost: f"{cost.memory / 1e6:.0f}") for each in sized_ones),
            ]
            for name in names
        ),
    )
    sys.exit(any(None in run.values() for run in runs))


def _cell(runs: list[dict[Row, Cost | None]], row: Row, show: Callable[[Cost], str]) -> str:
    """The figure at each size, or nothing if the interface lacks the feature."""
    return " / ".join(show(cost) if (cost := run[row]) else "failed" for run in runs if row in run)


if __name__ == "__main__":
    main()
