"""The rows of a table as events, less those that are blank or returns."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from wordwell.text.events.columns import EventColumns
from wordwell.text.events.times import Times
from wordwell.text.files.containers import Upload
from wordwell.text.formats.table import Table, text_column

# How databases, R, pandas and spreadsheets write a missing value.
_BLANKS = ["", "NULL", "null", "\\N", "NA", "N/A", "#N/A", "NaN", "nan", "NaT", "None", "<NA>"]
_NOT_ABOVE_ZERO = r"^(?:[-−(].*\d.*|.*\d-|0+(?:[.,]0*)?)$"


def event_batches(
    table: Table, columns: EventColumns, upload: Upload, times: Times, stop_keys: Iterable[str] = ()
) -> Iterator[Any]:
    """Arrow tables of `grp`, `item`, `usr`, `time`, `swap` (see `Times.read`) and `line`."""
    import pyarrow
    import pyarrow.compute as pc

    blanks = pyarrow.array(_BLANKS)
    stopped = pyarrow.array(stop_keys, "string")
    fields = list(filter(None, [columns.group, columns.item, *columns.time, columns.user, columns.quantity]))
    for batch in table.batches(fields):
        cells = dict(zip(fields, map(text_column, batch.columns), strict=True))
        blank = {field: _mask(pc.is_in(column, blanks)) for field, column in cells.items()}
        left = ~np.logical_and.reduce(list(blank.values()))  # an empty row is no record
        upload.omissions.total += int(left.sum())
        faults = {
            "blank_group": blank[columns.group],
            "blank_item": blank[columns.item],
            "long_item": pc.binary_length(cells[columns.item]).to_numpy() > upload.limits.token_bytes,
        }
        if columns.quantity:
            amounts = cells[columns.quantity].dictionary_encode()
            is_return = _mask(pc.match_substring_regex(amounts.dictionary, _NOT_ABOVE_ZERO))
            faults["return"] = is_return[amounts.indices.to_numpy()]
        faults["repeated"] = _mask(
            pc.equal(cells[columns.item], columns.item)
        )  # the header, where exports were joined
        if len(stopped):
            faults["stop_word"] = _mask(pc.is_in(cells[columns.item], stopped))
        for reason, rows in faults.items():
            if len(lines := batch.lines[rows & left]):
                upload.omissions.add(reason, table.name, int(lines[0]), len(lines))
                left &= ~rows
        kept = {field: _kept(column, blank[field], left) for field, column in cells.items()}
        lines = batch.lines[left]
        time = swap = np.zeros(len(lines))
        if columns.time and len(lines):
            written, *clock = (kept[field] for field in columns.time)
            written = pc.binary_join_element_wise(written, clock[0].fill_null(""), " ") if clock else written
            time, swap = times.read(written, lines, table.name)
        yield pyarrow.table(
            {
                "grp": kept[columns.group],
                "item": kept[columns.item],
                "usr": kept[columns.user] if columns.user else pyarrow.nulls(len(lines), "string"),
                "time": pyarrow.array(time, from_pandas=True),
                "swap": swap.astype(np.int32),
                "line": lines,
            }
        )


def _mask(booleans: Any) -> np.ndarray:
    return booleans.to_numpy(zero_copy_only=False)


def _kept(column: Any, blank: np.ndarray, left: np.ndarray) -> Any:
    import pyarrow.compute as pc

    column = pc.if_else(blank, None, column) if blank.any() else column
    return column if left.all() else column.filter(left)
