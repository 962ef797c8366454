"""Bringing each group's rows together, by DuckDB, which sorts on disk what does not fit in its memory."""

from collections.abc import Callable, Generator, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from wordwell.errors import WordwellError
from wordwell.limits import GIB, MIB, Limits
from wordwell.machine import usable_cores

_ENGINE_BYTES = GIB
_THREAD_BYTES = 128 * MIB  # the least with which one of the engine's threads can sort on disk
_BATCH_ROWS = 1 << 17
_MOST_DIGITS = 17
_TICK_SECONDS = 0.1


def sorted_by_group(
    batches: Iterator[Any], schema: Any, folder: Path, limits: Limits, tick: Callable[[], None]
) -> Generator[Any]:
    """Arrow batches in the order of their first column, `grp`. `tick` may raise to stop the work.

    Ids that are numbers come first, as integers, which sort at twice the speed. The rest wait in a file.
    """
    import pyarrow
    import pyarrow.compute as pc

    def numbers(names: Any) -> Iterator[Any]:
        for batch in batches:
            lengths = pc.binary_length(batch["grp"])
            is_number = pc.and_(pc.ascii_is_decimal(batch["grp"]), pc.less_equal(lengths, _MOST_DIGITS))
            if is_number.false_count:
                names.write_batch(batch.filter(pc.invert(is_number)))
                batch, lengths = batch.filter(is_number), lengths.filter(is_number)
            # The length tells 007 from 7.
            keys = batch["grp"].cast("int64").to_numpy() * (_MOST_DIGITS + 1) + lengths.to_numpy()
            yield batch.set_column(0, "grp", pyarrow.array(keys))

    with TemporaryDirectory(prefix="wordwell-", dir=folder) as scratch:
        with pyarrow.OSFile(f"{scratch}/names", "wb") as file, pyarrow.ipc.new_stream(file, schema) as names:
            numbered = schema.set(0, pyarrow.field("grp", "int64"))
            yield from _sorted(numbers(names), numbered, Path(scratch), limits, tick)
        with pyarrow.OSFile(f"{scratch}/names") as file:
            yield from _sorted(pyarrow.ipc.open_stream(file), schema, Path(scratch), limits, tick)


def _sorted(
    batches: Iterator[Any], schema: Any, folder: Path, limits: Limits, tick: Callable[[], None]
) -> Generator[Any]:
    import pyarrow

    failures: list[BaseException] = []

    def pulled() -> Iterator[Any]:
        try:
            for batch in batches:
                if failures:
                    return
                yield batch
        except Exception as error:  # the engine would make it one of its own
            failures.append(error)
            raise

    with engine(folder, limits) as database, ThreadPoolExecutor(1, "sort-events") as thread:

        def result() -> Iterator[Any]:
            events = database.from_arrow(pyarrow.RecordBatchReader.from_batches(schema, pulled()))
            yield from events.order("grp").to_arrow_reader(_BATCH_ROWS)

        rows = result()
        coming = thread.submit(next, rows, None)
        try:
            while True:
                tick()
                if wait([coming], _TICK_SECONDS).done:
                    if (batch := coming.result()) is None:
                        return
                    coming = thread.submit(next, rows, None)
                    yield batch
        except BaseException as error:
            failures.append(error)
            database.interrupt()
            raise failures[0] from None


@contextmanager
def engine(folder: Path, limits: Limits) -> Iterator[Any]:
    """A database that can open no file and load no extension. It spills into `folder`."""
    import duckdb  # starts threads, which a worker must not have before it forks

    memory = max(_THREAD_BYTES, min(_ENGINE_BYTES, limits.job_memory // 2))
    settings: dict[str, Any] = {
        "temp_directory": str(folder / "spill"),
        "memory_limit": f"{memory}B",
        "threads": min(usable_cores(), memory // _THREAD_BYTES),
        "autoinstall_known_extensions": False,
        "autoload_known_extensions": False,
        "python_enable_replacements": False,
    }
    try:
        with duckdb.connect(config=settings) as database:
            database.execute("SET enable_external_access = false; SET enable_progress_bar = false")
            yield database
    except duckdb.OutOfMemoryException:
        raise WordwellError(
            "not_enough_memory",
            f"The events cannot be sorted in {memory // MIB:,} MiB of memory and the free disk space. "
            "Send fewer, free some disk, or raise WORDWELL_MAX_JOB_MEMORY_BYTES.",
        ) from None
