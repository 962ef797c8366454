"""All the tables of events of a job as one log, read into groups of item ids."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from itertools import islice
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

import numpy as np

from wordwell.errors import WordwellError
from wordwell.limits import Limits
from wordwell.progress import Monitor
from wordwell.text.blocks import KEY_END, LIST_END
from wordwell.text.corpora import mixed_kinds
from wordwell.text.events.columns import event_columns
from wordwell.text.events.grouping import EVENT, Groups
from wordwell.text.events.rows import EventRows, event_rows
from wordwell.text.events.sorting import sorted_by_group
from wordwell.text.events.times import Times
from wordwell.text.files.containers import Upload
from wordwell.text.files.source import Source
from wordwell.text.formats.documents import read_documents
from wordwell.text.memory import check_distinct
from wordwell.text.read_ahead import read_ahead
from wordwell.text.readings import Readings
from wordwell.text.tokens.interning import IN_LISTS, Interner

_LINE_BITS = 40  # above them, a line's number holds that of its table


def holds_events(source: Source, limits: Limits) -> bool:
    if source.options.format not in (None, "sequences") or source.options.field:
        return source.options.format == "events"
    with Upload(source, limits) as upload:
        return any(document.format == "events" for document in islice(read_documents(upload), 1))


class EventLog:
    """`read` it, and then go through its `sentences`. The items are numbered by `items`."""

    def __init__(
        self, items: Interner, stop_keys: frozenset[str], limits: Limits, readings: Readings
    ) -> None:
        self._items, self._stop_keys, self._limits, self._readings = items, stop_keys, limits, readings
        self._users, self._times = Interner(), Times()
        self._tables: list[tuple[Upload, str]] = []
        self._timed: set[bool] = set()
        self._bytes_read = 0

    @property
    def timed(self) -> bool:
        return True in self._timed

    def read(self, sources: Sequence[Source], folder: Path, monitor: Monitor) -> Groups:
        import pyarrow

        told = 0

        def tick() -> None:
            nonlocal told
            before, told = told, max(told, self._bytes_read)
            monitor.advance(told - before)

        numbers = [(name, pyarrow.from_numpy_dtype(EVENT[name])) for name in EVENT.names or ()]
        schema = pyarrow.schema([("grp", "string"), *numbers])
        size = sum(source.path.stat().st_size for source in sources)
        with monitor.stage("read", size, "bytes"), closing(read_ahead(self._rows(sources))) as rows:
            batches = (pyarrow.record_batch(self._numbered(some), schema) for some in rows)
            in_order = sorted_by_group(batches, schema, folder, self._limits, tick)
            with closing(in_order), TemporaryFile(dir=folder) as file:
                groups = Groups(in_order, file, self._limits)
            self._check(groups)
            groups.arrange(_ranks(self._users), self._times.day_comes_first(), tick)
        return groups

    def sentences(self, groups: Groups, monitor: Monitor) -> Generator[np.ndarray]:
        for ids in groups.sentences(_ranks(self._items), self._note_repeats):
            monitor.advance()
            yield ids

    def _rows(self, sources: Sequence[Source]) -> Generator[EventRows]:
        for source in sources:
            done = self._bytes_read
            with Upload(source, self._limits) as upload:
                for rows in self._rows_of(upload):
                    self._bytes_read = done + upload.position
                    yield rows
            self._bytes_read = done + source.path.stat().st_size

    def _rows_of(self, upload: Upload) -> Iterator[EventRows]:
        facts: dict[str, Any] = {}
        files = 0
        for document in read_documents(upload):
            if document.format != "events" or not document.table:
                if document.table or any(map(bytes.strip, document.blocks)):
                    raise mixed_kinds(document, upload.source)
                continue
            columns = event_columns(document.table, upload.source.options)
            self._timed.add(bool(columns.time))
            first_line = len(self._tables) << _LINE_BITS
            self._tables.append((upload, document.table.name))
            for rows in event_rows(document.table, columns, upload, self._times, self._stop_keys):
                yield rows._replace(lines=rows.lines + first_line)
            facts, files = facts or {**document.facts(), "columns": columns.facts()}, files + 1
        self._readings.add(upload, facts, files)

    def _numbered(self, rows: EventRows) -> dict[str, Any]:
        users = np.full(len(rows.lines), -1, np.int32)
        if rows.users is not None:
            users[rows.users.is_valid().to_numpy(zero_copy_only=False)] = _ids(
                rows.users.drop_null(), self._users
            )
        items = _ids(rows.items, self._items)
        count, size = (
            self._items.count + self._users.count,
            self._items.stored_bytes + self._users.stored_bytes,
        )
        check_distinct(count, size, "items and users", self._limits)
        times = np.where(np.isnan(rows.times), -np.inf, rows.times)
        swaps = rows.swaps.astype(np.int32)
        return {
            "grp": rows.groups,
            "time": times,
            "line": rows.lines,
            "item": items,
            "usr": users,
            "swap": swaps,
        }

    def _check(self, groups: Groups) -> None:
        if not len(groups.users):
            raise WordwellError(
                "no_vocabulary", "Every event is blank or a return. Check the columns group and item."
            )
        if len(self._timed) > 1:
            raise WordwellError(
                "invalid_request",
                "Some of the tables have a time and some have none. Name its column with time in each, "
                "or set time to nothing in all.",
                param="time",
            )

    def _note_repeats(self, lines: np.ndarray) -> None:
        for number in np.unique(lines >> _LINE_BITS).tolist():
            own = lines[lines >> _LINE_BITS == number] - (number << _LINE_BITS)
            upload, name = self._tables[number]
            upload.omissions.add("repeated", name, int(own.min()), len(own))


def _ids(keys: Any, interner: Interner) -> np.ndarray:
    """Of an Arrow array of strings, none of which is empty."""
    import pyarrow
    import pyarrow.compute as pc

    joined = pc.binary_join(pyarrow.ListArray.from_arrays([0, len(keys)], keys.cast("binary")), KEY_END)
    return interner.scan(joined[0].as_py() + KEY_END, IN_LISTS)


def _ranks(interner: Interner) -> np.ndarray:
    """Each key's place among all, in the order of their code points."""
    import pyarrow
    import pyarrow.compute as pc

    keys = pc.split_pattern(pyarrow.array([interner.since(0)], "large_binary"), LIST_END).values[:-1]
    return pc.rank(keys).to_numpy().astype(np.int32) - 1
