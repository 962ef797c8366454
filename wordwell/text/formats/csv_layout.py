"""Whether a text is a table, and where its header and its rows begin."""

import re
from collections import Counter
from dataclasses import dataclass
from typing import Any

from wordwell.text.formats.separators import (
    MARKS,
    NO_MARK,
    TITLE_ROWS,
    USUAL_HEADING,
    dialect,
    filled,
    find_separator,
    sample_rows,
)

_NUMBER = re.compile(r"[-+]?\d[\d.,:/ TZ+-]*")  # or a time


@dataclass(frozen=True)
class Layout:
    dialect: dict[str, Any]
    names: list[str]
    """The header's cells, or the columns' numbers from 1."""
    rows_before_data: int
    sample: list[list[str]]
    has_usual_header: bool

    @property
    def is_even(self) -> bool:
        return all(len(row) == len(self.names) for row in self.sample[:-1])  # the sample may end mid-row


def find_layout(sample: str, field: str | None, expected: bool) -> Layout | None:
    """The table that the sample's lines form. If one is `expected`, a single column will do."""
    if separator := find_separator(sample):
        rows = sample_rows(sample, MARKS[separator])
        if (start := _first_row(rows, field, expected)) is not None:
            return _describe(dialect(MARKS[separator], sample), rows, start, field)
    if expected and (rows := sample_rows(sample, NO_MARK)):
        return _describe(dialect(NO_MARK, sample), rows, 0, field)
    return None


def _first_row(rows: list[list[str]], field: str | None, expected: bool) -> int | None:
    """The row below any titles, if the rows are a table."""
    width = Counter(len(row) for row in rows).most_common(1)[0][0]
    top = rows[:TITLE_ROWS]
    # A title that a spreadsheet has padded with delimiters fills fewer cells than the header does.
    starts = [start for start, row in enumerate(top) if len(row) == width and filled(row) > 1]
    full = [start for start in starts if 2 * filled(rows[start]) > width]
    spaced = any(cell.startswith(" ") for cell in top[0])
    for start in [*full, *starts, *([0] if filled(top[0]) > 1 and not spaced else [])]:
        if _is_usual_header(rows, start, field):
            return start
    if not starts or _is_usual_header(rows, 0, field):
        return None
    body = rows[(full or starts)[0] :]
    even = sum(len(row) == width for row in body) / len(body)
    spaced_as_prose = 2 * sum(any(cell.startswith(" ") for cell in row[1:]) for row in body) > len(body)
    ends_in_delimiter = 2 * sum(filled(row) < 2 for row in body) > len(body)  # as lines of verse do
    unexpected = even >= 0.9 and len(body) > 1 and not (spaced_as_prose or ends_in_delimiter)
    return (full or starts)[0] if (even >= 0.7 if expected else unexpected) else None


def _describe(dialect: dict[str, Any], rows: list[list[str]], start: int, field: str | None) -> Layout:
    first, rest = rows[start], rows[start + 1 :]
    usual = _is_usual_header(rows, start, field)
    if not usual and not _could_be_header(first, rest):
        return Layout(dialect, [str(number + 1) for number in range(len(first))], start, rows[start:], False)
    names: dict[str, None] = {}
    for number, cell in enumerate(map(str.strip, first), 1):
        names[f"{cell}{number}" if not cell or cell in names else cell] = None
    return Layout(dialect, list(names), start + 1, rest, usual)


def _is_usual_header(rows: list[list[str]], index: int, field: str | None) -> bool:
    cells = [cell.strip().lower() for cell in rows[index]]
    if field and not field.isdigit() and field.strip().lower() in cells:
        return True
    usual = {cell for cell in rows[index] if USUAL_HEADING.fullmatch(cell.strip())}
    # An item or a label may be called "order" too, but then it is met in other rows.
    recurs = any(usual.issubset(row) for row in rows if row != rows[index])
    return bool(usual) and not recurs and all(map(_could_be_heading, cells))


def _could_be_header(row: list[str], rest: list[list[str]]) -> bool:
    """Its cells are short or are questions, or one stands above a column of numbers and is none."""
    columns = [[other[at].strip() for other in rest if at < len(other)] for at in range(len(row))]
    cells = [cell.strip() for cell in row]
    if any(cell and cell in column for cell, column in zip(cells, columns, strict=True)):
        return False
    for cell, column in zip(cells, columns, strict=True):
        if len(column) > 2 and cell and not _NUMBER.match(cell) and all(map(_NUMBER.fullmatch, column)):
            return True
    asks = len(row) > 1 and not any(below.endswith("?") for column in columns for below in column)
    longest = 4 if len(row) > 1 else 1
    return all(_could_be_heading(cell, longest) or (asks and cell.endswith("?")) for cell in cells)


def _could_be_heading(cell: str, most_words: int = 4) -> bool:
    short = len(cell) <= 40 and len(cell.split()) <= most_words
    return short and not _NUMBER.fullmatch(cell) and not cell.endswith(tuple(".!?。"))
