"""Reading the tables of events of a job, or the head of one for a preview."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from wordwell.errors import WordwellError
from wordwell.limits import Limits
from wordwell.progress import Monitor
from wordwell.text.corpora import mixed_kinds
from wordwell.text.events.columns import event_columns
from wordwell.text.events.grouping import Groups, engine
from wordwell.text.events.rows import event_batches
from wordwell.text.events.times import Times
from wordwell.text.files.containers import Upload
from wordwell.text.files.source import Source
from wordwell.text.formats.documents import read_documents
from wordwell.text.formats.table import Table
from wordwell.text.read_ahead import read_ahead
from wordwell.text.readings import Readings

_LINE_BITS = 40  # above them, a line's number holds that of its table
_INSERTED_ROWS, _PREVIEWED_ROWS = 1 << 17, 2000


def holds_events(source: Source, limits: Limits) -> bool:
    if source.options.format not in (None, "sequences") or source.options.field:
        return source.options.format == "events"
    with Upload(source, limits) as upload:
        return any(document.format == "events" for document in islice(read_documents(upload), 1))


@contextmanager
def grouped_events(
    sources: Sequence[Source],
    stop_keys: frozenset[str],
    folder: Path,
    monitor: Monitor,
    limits: Limits,
    readings: Readings,
) -> Iterator[Groups]:
    """The events of all the sources together. The engine's files in `folder` go at the end."""
    log = _Log(stop_keys, limits, readings)
    with engine(folder, limits) as database:
        groups = Groups(database, monitor, log.note_repeats)
        size = sum(source.path.stat().st_size for source in sources)
        with monitor.stage("read", size, "bytes"), closing(read_ahead(log.batches(sources))) as batches:
            for batch, read in batches:
                groups.add(batch)
                monitor.advance(read)
            log.check()
            groups.arrange(True in log.timed, log.times.day_comes_first())
        yield groups


def first_groups(table: Table, upload: Upload) -> tuple[dict[str, str], list[list[str]]]:
    """The columns that are read, and the groups of the first rows, as they stand in the file."""
    columns = event_columns(table, upload.source.options)
    groups: dict[str, dict[str, None]] = {}
    rows = (
        row
        for batch in event_batches(table, columns, upload, Times())
        for row in batch[:_PREVIEWED_ROWS].to_pylist()
    )
    for row in islice(rows, _PREVIEWED_ROWS):
        groups.setdefault(row["grp"], {})[row["item"]] = None
    return columns.facts(), list(map(list, groups.values()))


class _Log:
    def __init__(self, stop_keys: frozenset[str], limits: Limits, readings: Readings) -> None:
        self._stop_keys, self._limits, self._readings = stop_keys, limits, readings
        self._tables: list[tuple[Upload, str]] = []
        self._rows = 0
        self.times = Times()
        self.timed: set[bool] = set()

    def batches(self, sources: Sequence[Source]) -> Generator[tuple[Any, int]]:
        """Arrow tables that are large enough to be worth a query, each with the bytes read for it."""
        import pyarrow

        for source in sources:
            held, rows, position = [], 0, 0
            with Upload(source, self._limits) as upload:
                for batch in self._batches_of(upload):
                    held.append(batch)
                    if (rows := rows + len(batch)) >= _INSERTED_ROWS:
                        yield pyarrow.concat_tables(held), max(0, upload.position - position)
                        held, rows, position = [], 0, max(position, upload.position)
            if held:
                yield pyarrow.concat_tables(held), source.path.stat().st_size - position

    def _batches_of(self, upload: Upload) -> Iterator[Any]:
        facts: dict[str, Any] = {}
        files = 0
        for document in read_documents(upload):
            if document.format != "events" or not document.table:
                if document.table or any(map(bytes.strip, document.blocks)):
                    raise mixed_kinds(document, upload.source)
                continue
            columns = event_columns(document.table, upload.source.options)
            self.timed.add(bool(columns.time))
            first_line = len(self._tables) << _LINE_BITS
            self._tables.append((upload, document.table.name))
            for batch in event_batches(document.table, columns, upload, self.times, self._stop_keys):
                self._rows += len(batch)
                yield batch.drop_columns("line").append_column(
                    "line", [batch["line"].to_numpy() + first_line]
                )
            facts, files = facts or {**document.facts(), "columns": columns.facts()}, files + 1
        self._readings.add(upload, facts, files)

    def check(self) -> None:
        if not self._rows:
            raise WordwellError(
                "no_vocabulary", "Every event is blank or a return. Check the columns group and item."
            )
        if len(self.timed) > 1:
            raise WordwellError(
                "invalid_request",
                "Some of the tables have a time and some have none. Name its column with time in each, "
                "or set time to nothing in all.",
                param="time",
            )

    def note_repeats(self, lines: np.ndarray) -> None:
        for number in np.unique(lines >> _LINE_BITS).tolist():
            own = lines[lines >> _LINE_BITS == number] - (number << _LINE_BITS)
            upload, name = self._tables[number]
            upload.omissions.add("repeated", name, int(own.min()), len(own))
