"""Prometheus metrics: requests summed over a host's API processes, and jobs as the queue knows them."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from prometheus_client import CollectorRegistry, Histogram, Metric, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily
from prometheus_client.multiprocess import MultiProcessCollector
from prometheus_client.registry import Collector

from wordwell.schema.records import Figures

REQUEST_SECONDS = Histogram(
    "wordwell_request_seconds",
    "Time from a request's head to the end of its answer.",
    ["method", "route", "status"],
    buckets=(0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5, 30, 300),
    registry=None,
)


@cache
def request_seconds(method: str, route: str, status: int) -> Histogram:
    """`route` is a pattern, never a path, so that callers cannot add series without bound."""
    return REQUEST_SECONDS.labels(method, route, status)


def exposition(figures: Figures | None) -> bytes:
    registry = CollectorRegistry()
    if "PROMETHEUS_MULTIPROC_DIR" in os.environ:
        MultiProcessCollector(registry)
    else:
        registry.register(REQUEST_SECONDS)
    if figures:
        registry.register(_JobMetrics(figures))
    return generate_latest(registry)


@dataclass(eq=False)
class _JobMetrics(Collector):
    figures: Figures

    def collect(self) -> Iterator[Metric]:
        figures = self.figures
        yield GaugeMetricFamily("wordwell_queue_depth", "Jobs that wait for a worker.", figures.queued)
        yield GaugeMetricFamily("wordwell_jobs_running", "Jobs that a worker has.", figures.running)
        yield GaugeMetricFamily("wordwell_workers", "Live workers.", figures.workers)
        yield GaugeMetricFamily(
            "wordwell_training_tokens_per_second", "Summed over running jobs.", figures.tokens_per_second
        )
        yield CounterMetricFamily(
            "wordwell_job_interruptions", "Attempts that ended with no outcome.", figures.interruptions
        )
        ages = GaugeMetricFamily(
            "wordwell_alias_age_seconds", "Since the alias last moved.", labels=["alias"]
        )
        for name, seconds in figures.alias_ages.items():
            ages.add_metric([name], seconds)
        yield ages
        yield _counter("jobs_finished", "Jobs that have ended.", ["kind", "status"], figures.finished)
        yield _counter("job_failures", "Failed jobs.", ["code"], figures.failures)
        yield _counter("job_stage_seconds", "Time that finished jobs took.", ["stage"], figures.stage_seconds)


def _counter(name: str, help: str, labels: list[str], counts: dict) -> Metric:
    family = CounterMetricFamily(f"wordwell_{name}", help, labels=labels)
    for key, count in counts.items():
        family.add_metric([key] if isinstance(key, str) else key, count)
    return family
