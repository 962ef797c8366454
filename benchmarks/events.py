"""Grouping a table of events: our whole reading, beside DuckDB and Polars doing the grouping alone.

python -m benchmarks.events --rows 100000000

The table is made up: orders of about eight lines, in random row order. Each run has a new process. The
engines read the file themselves, check nothing, and write the sorted rows as Parquet.
"""

import argparse
import multiprocessing
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pyarrow
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet

from benchmarks.method import print_table, timed
from benchmarks.reading import MB, peak_memory, read

CHUNK_ROWS = 1 << 20


def chunks(rows: int, prefix: str) -> Iterator[pyarrow.Table]:
    random = np.random.default_rng(0)
    for start in range(0, rows, CHUNK_ROWS):
        orders = random.integers(max(1, rows // 8), size=min(CHUNK_ROWS, rows - start))
        ids = pyarrow.array(orders + 10**8)
        items = pyarrow.array(random.zipf(1.2, len(orders)) % 200_000).cast("string")
        yield pyarrow.table(
            {
                "order_id": pc.binary_join_element_wise(prefix, ids.cast("string"), "") if prefix else ids,
                "sku": pc.binary_join_element_wise("S", items, ""),
                "time": pyarrow.array(1_600_000_000 + orders * 7919 % 10**8, pyarrow.timestamp("s")),
                "user_id": orders * 31 % max(1, rows // 100),
            }
        )


def write_table(path: Path, rows: int, prefix: str = "") -> None:
    schema = next(chunks(1, prefix)).schema
    if path.suffix == ".csv":
        writer = pyarrow.csv.CSVWriter(
            path, schema, write_options=pyarrow.csv.WriteOptions(quoting_style="none")
        )
    else:
        writer = pyarrow.parquet.ParquetWriter(path, schema)
    with writer:
        for chunk in chunks(rows, prefix):
            writer.write_table(chunk)


def wordwell(path: Path) -> None:
    read(path, "events")


def duckdb(path: Path) -> None:
    import duckdb

    with duckdb.connect(config={"memory_limit": "1GiB", "temp_directory": f"{path}.spill"}) as database:
        database.execute("SET enable_progress_bar = false")
        (database.read_csv if path.suffix == ".csv" else database.read_parquet)(str(path)).create("events")
        database.sql(
            "SELECT order_id, sku FROM events "
            "JOIN (SELECT order_id, min(time) AS first FROM events GROUP BY 1) "
            "USING (order_id) ORDER BY first, order_id, sku"
        ).write_parquet(f"{path}.sorted")


def polars(path: Path) -> None:
    import polars

    events = (
        polars.scan_csv(path, try_parse_dates=True) if path.suffix == ".csv" else polars.scan_parquet(path)
    )
    firsts = events.group_by("order_id").agg(first=polars.col("time").min())
    joined = events.join(firsts, on="order_id").sort("first", "order_id", "sku")
    joined.select("order_id", "sku").sink_parquet(f"{path}.sorted", engine="streaming")


def measured(group: Callable[[Path], None], path: Path, warm_up: Path) -> tuple[float, int]:
    group(warm_up)
    return peak_memory(lambda: timed(lambda: group(path))[0])


def results(arguments: argparse.Namespace, folder: Path) -> Iterator[list[object]]:
    for ending in arguments.formats:
        path, warm_up = folder / f"events.{ending}", folder / f"warm-up.{ending}"
        write_table(path, arguments.rows, arguments.prefix)
        write_table(warm_up, 1000)
        for name in arguments.engines:
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
                seconds, memory = pool.submit(measured, ENGINES[name], path, warm_up).result()
            rate = arguments.rows / seconds / 1e6
            yield [
                ending,
                name,
                f"{arguments.rows:,}",
                f"{seconds:.1f}",
                f"{rate:.2f}M",
                f"{memory / MB:,.0f}",
            ]
        path.unlink()


ENGINES = {engine.__name__: engine for engine in (wordwell, duckdb, polars)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=10_000_000)
    parser.add_argument("--prefix", default="", help="text before each order's number, such as INV-")
    parser.add_argument("--formats", nargs="+", choices=["csv", "parquet"], default=["csv", "parquet"])
    parser.add_argument("--engines", nargs="+", choices=ENGINES, default=list(ENGINES))
    with tempfile.TemporaryDirectory() as folder:
        header = ["file", "by", "rows", "seconds", "rows a second", "private memory added, MB"]
        print_table(header, results(parser.parse_args(), Path(folder)))


if __name__ == "__main__":
    main()
