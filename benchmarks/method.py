"""The method that all benchmarks share: alternate the contestants, take medians, print a table."""

import platform
import statistics
import time
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import TypeVar

from wordwell.machine import usable_cores

T = TypeVar("T")


def timed(work: Callable[[], T]) -> tuple[float, T]:
    began = time.perf_counter()
    result = work()
    return time.perf_counter() - began, result


def alternate(contestants: Mapping[str, Callable[[], float]], repeats: int) -> dict[str, float]:
    """Each contestant's median figure, taking turns so that a slow spell of the machine hits all alike."""
    rounds = [{name: run() for name, run in contestants.items()} for _ in range(repeats)]
    return {name: statistics.median(figures[name] for figures in rounds) for name in contestants}


def hardware() -> str:
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    names = [line.partition(": ")[2] for line in lines if line.startswith("model name")]
    return f"{names[0] if names else platform.machine()}, {usable_cores()} cores"


def print_table(header: Iterable[str], rows: Iterable[Iterable[object]]) -> None:
    """A Markdown table, each row printed as soon as it is measured."""
    header = list(header)
    print(f"\n{hardware()}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
