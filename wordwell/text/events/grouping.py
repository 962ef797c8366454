"""Events into groups, by DuckDB, which sorts on disk what does not fit its share of memory."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from wordwell.errors import WordwellError
from wordwell.limits import GIB, MIB, Limits
from wordwell.machine import usable_cores
from wordwell.progress import Monitor
from wordwell.text.blocks import KEY_END, LIST_END

_ENGINE_BYTES = GIB
_THREAD_BYTES = 128 * MIB  # the least with which one of the engine's threads can sort on disk
_BATCH_ROWS = 1 << 17
_TICK_SECONDS = 0.1

_GROUPS = """
    CREATE TABLE groups AS
    SELECT grp, usr, varied, spread,
        (row_number() OVER (ORDER BY first NULLS FIRST, try_cast(grp AS BIGINT), grp))::INTEGER AS number
    FROM (
        SELECT grp, min(usr) AS usr, min({time}) AS first,
            min(hash(item)) < max(hash(item)) AS varied, min({time}) < max({time}) AS spread
        FROM events GROUP BY grp
    )
"""
_SORTED = """
    SELECT number, {time} AS moment, item, line FROM events JOIN groups USING (grp)
    ORDER BY number, {order} item
"""
_USERS = """
    SELECT (CASE WHEN usr IS NULL THEN -1 ELSE dense_rank() OVER (ORDER BY usr) - 1 END)::INTEGER AS usr
    FROM groups ORDER BY number
"""


class Groups:
    """`add` the events, `arrange` them, and then read. No query holds any text of the user's."""

    def __init__(self, engine: Any, monitor: Monitor, on_repeats: Callable[[np.ndarray], None]) -> None:
        self._engine, self._monitor, self._on_repeats = engine, monitor, on_repeats
        self.timed = self.ordered = False
        self._time = "time"
        engine.execute(
            "CREATE TABLE events (grp TEXT, item TEXT, usr TEXT, time DOUBLE, swap INTEGER, line BIGINT)"
        )

    def add(self, batch: Any) -> None:
        self._engine.from_arrow(batch).insert_into("events")

    def arrange(self, timed: bool, day_first: bool) -> None:
        self._time = "time + swap" if day_first else "time"
        self._run(_GROUPS.format(time=self._time))
        share = self._run("SELECT avg(spread::INTEGER) FROM groups WHERE varied").fetchall()[0][0]
        self.timed, self.ordered = timed, (share or 0) > 0.5

    def users(self) -> np.ndarray:
        return self._run(_USERS).fetchnumpy()["usr"]

    def blocks(self) -> Iterator[bytes]:
        """The groups as lists of keys. The lines that repeat another go to `on_repeats`."""
        import pyarrow
        import pyarrow.compute as pc

        time, order = (f"coalesce({self._time}, '-inf')", "moment,") if self.ordered else ("0", "")
        last = None
        for batch in self._run(_SORTED.format(time=time, order=order), streamed=True):
            if last is None:
                yield KEY_END.join([batch["item"][0].as_py().encode(), b""])
            both = batch if last is None else pyarrow.concat_batches([last, batch])
            before, rows, last = both[:-1], both[1:], both[-1:]
            same = {name: pc.equal(rows[name], before[name]) for name in ("number", "moment", "item")}
            repeats = pc.and_(pc.and_(same["number"], same["moment"]), same["item"])
            self._on_repeats(pc.max_element_wise(rows["line"], before["line"]).filter(repeats).to_numpy())
            marks = pc.if_else(same["number"], KEY_END, LIST_END)
            keys = pc.binary_join_element_wise(marks, rows["item"].cast("binary"), b"")
            keys = keys.filter(pc.invert(repeats))
            yield (
                pc.binary_join(pyarrow.ListArray.from_arrays([0, len(keys)], keys), b"")[0].as_py() + KEY_END
            )
        yield LIST_END

    def _run(self, query: str, streamed: bool = False) -> Any:
        """On a thread of its own, so that the job can be cancelled meanwhile."""

        def run() -> Any:
            if not streamed:
                return self._engine.execute(query)
            batches = filter(len, self._engine.sql(query).to_arrow_reader(_BATCH_ROWS))
            return chain(list(islice(batches, 1)), batches)  # the first waits for the sort

        with ThreadPoolExecutor(1, "group-events") as thread:
            running = thread.submit(run)
            try:
                while not wait([running], _TICK_SECONDS).done:
                    self._monitor.advance()
            except BaseException:
                self._engine.interrupt()
                raise
        return running.result()


@contextmanager
def engine(folder: Path | None, limits: Limits) -> Iterator[Any]:
    """A database that can open no file and load no extension. It spills into `folder`."""
    import duckdb  # starts threads, which a worker must not have before it forks

    memory = max(_THREAD_BYTES, min(_ENGINE_BYTES, limits.job_memory // 2))
    with TemporaryDirectory(prefix="wordwell-", dir=folder) as spill:
        settings: dict[str, Any] = {
            "temp_directory": spill,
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
                f"The events cannot be grouped in {memory // MIB:,} MiB of memory and the free disk space. "
                "Send fewer, free some disk, or raise WORDWELL_MAX_JOB_MEMORY_BYTES.",
            ) from None
