"""Lists and queries over HTTP with 10,000 jobs and 1,000 models stored, beside the same with ten of each.

python -m benchmarks.catalog [--jobs 10000] [--models 1000] [--s3]

--s3 keeps both stores in a SeaweedFS server that it starts, and needs `weed` on PATH.
"""

import argparse
import os
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from benchmarks.method import alternate, print_table, timed
from tests.service.stocking import add_finished_job, add_model
from tests.system.processes import S3Server, Server
from wordwell.service.core import Service
from wordwell.service.logs import configure_logs
from wordwell.service.settings import Settings

PATHS = [
    "/jobs?limit=10",
    "/models?limit=10",
    "/aliases?limit=10",
    "/jobs/{job}",
    "/models/model-0",
    "/similar?word=cat&model=model-0",
    "/ready",
    "/metrics",
]


def stock(settings: Settings, jobs: int, models: int) -> str:
    """Each model has an alias, and a job of its own. Returns the oldest job's id."""
    service = Service(settings)
    oldest = service.models.get(add_model(service, "model-0")).job
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda number: add_model(service, f"model-{number}"), range(1, models)))
        list(pool.map(lambda _: add_finished_job(service), range(jobs - models)))
    return oldest


def milliseconds(server: Server, path: str) -> float:
    return 1000 * timed(lambda: server.client.get(path).raise_for_status())[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--jobs", type=int, default=10_000)
    parser.add_argument("--models", type=int, default=1000)
    parser.add_argument("--repeats", type=int, default=101)
    parser.add_argument("--s3", action="store_true")
    arguments = parser.parse_args()
    configure_logs("warning")
    sizes = {"ten": (10, 10), "many": (arguments.jobs, arguments.models)}
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        s3 = stack.enter_context(S3Server(folder / "s3")) if arguments.s3 else None
        variables = s3.variables if s3 else {}
        os.environ.update(variables)
        stores = {}
        for name, size in sizes.items():
            place = {
                "data_dir": folder / name,
                "storage_url": s3.new_url() if s3 else (folder / name / "store").as_uri(),
            }
            job = stock(Settings(**place, redis_url=None), *size)
            stores[name] = (
                stack.enter_context(Server(folder / name, environment=variables, **place)).await_ok(),
                job,
            )

        def row(path: str) -> list[str]:
            contestants = {
                name: partial(milliseconds, server, path.format(job=job))
                for name, (server, job) in stores.items()
            }
            ten, many = alternate(contestants, arguments.repeats).values()
            return [f"`GET {path}`", f"{ten:.2f}", f"{many:.2f}", f"{many / ten:.2f}"]

        many = f"{arguments.jobs:,} jobs, {arguments.models:,} models"
        print_table([f"median ms, {'S3' if s3 else 'folder'}", "ten of each", many, "ratio"], map(row, PATHS))


if __name__ == "__main__":
    main()
