"""The rows of a table as events, less those that are blank or returns."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from wordwell.text.events.columns import EventColumns, event_columns
from wordwell.text.events.times import Times
from wordwell.text.files.containers import Upload
from wordwell.text.formats.table import Table, text_column

# How databases, R, pandas and spreadsheets write a missing value.
_BLANKS = ["", "NULL", "null", "\\N", "NA", "N/A", "#N/A", "NaN", "nan", "NaT", "None", "<NA>"]
_LONGEST_BLANK = max(map(len, _BLANKS))
_PREVIEWED_ROWS = 2000
_NOT_ABOVE_ZERO = r"^(?:[-−(].*\d.*|.*\d-|0+(?:[.,]0*)?)$"


class EventRows(NamedTuple):
    """Some events. The first three are Arrow arrays of strings, with null for a user who is not known."""

    groups: Any
    items: Any
    users: Any | None
    times: np.ndarray
    swaps: np.ndarray
    lines: np.ndarray


def first_groups(table: Table, upload: Upload) -> tuple[dict[str, str], list[list[str]]]:
    """For a preview: the columns that are read, and the groups of the first rows as the file has them."""
    columns = event_columns(table, upload.source.options)
    groups: dict[str, dict[str, None]] = {}
    for rows in islice(event_rows(table, columns, upload, Times()), 1):
        for group, item in zip(rows.groups[:_PREVIEWED_ROWS], rows.items, strict=False):
            groups.setdefault(group.as_py(), {})[item.as_py()] = None
    return columns.facts(), list(map(list, groups.values()))


def event_rows(
    table: Table, columns: EventColumns, upload: Upload, times: Times, stop_keys: Iterable[str] = ()
) -> Iterator[EventRows]:
    import pyarrow
    import pyarrow.compute as pc

    blanks = pyarrow.array(_BLANKS)
    stopped = pyarrow.array(stop_keys, "string")
    fields = list(filter(None, [columns.group, columns.item, *columns.time, columns.user, columns.quantity]))
    for batch in table.batches(fields):
        cells = dict(zip(fields, map(text_column, batch.columns), strict=True))
        blank = {field: _are_among(column, blanks) for field, column in cells.items()}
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
        if not len(lines := batch.lines[left]):
            continue
        kept = {field: _kept(column, blank[field], left) for field, column in cells.items()}
        time = swap = np.zeros(len(lines))
        if columns.time:
            written, *clock = (kept[field] for field in columns.time)
            written = pc.binary_join_element_wise(written, clock[0].fill_null(""), " ") if clock else written
            time, swap = times.read(written, lines, table.name)
        yield EventRows(
            kept[columns.group], kept[columns.item], kept.get(columns.user or ""), time, swap, lines
        )


def _are_among(column: Any, values: Any) -> np.ndarray:
    """Ids and times are longer than any spelling of a blank, and their lengths cost less than a look-up."""
    import pyarrow.compute as pc

    if (pc.min(pc.binary_length(column)).as_py() or 0) > _LONGEST_BLANK:
        return np.zeros(len(column), bool)
    return _mask(pc.is_in(column, values))


def _mask(booleans: Any) -> np.ndarray:
    return booleans.to_numpy(zero_copy_only=False)


def _kept(column: Any, blank: np.ndarray, left: np.ndarray) -> Any:
    import pyarrow.compute as pc

    column = pc.if_else(blank, None, column) if blank.any() else column
    return column if left.all() else column.filter(left)
