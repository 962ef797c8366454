"""CSV and TSV as people save them: any usual delimiter, a header or none, titles above it."""

import csv
import io
import re
from collections import Counter
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

from wordwell.text.formats.cells import MARKS
from wordwell.text.formats.table import Value

_NO_DELIMITER = "\0"  # for a single column, whose commas are part of its text
_USUAL_HEADING = re.compile(
    r"text|sentence|content|body|title|label|category|id|index"
    r"|(?:session|user|customer|order|basket|invoice|playlist|item|product|sequence)s?(?:[ _]?(?:id|no)s?)?",
    re.IGNORECASE,
)
_NUMBER = re.compile(r"[-+]?[\d.,:/ -]+")
_QUOTED_CELL = r'(?<![^\n{0}])"(?:[^"]|"")*+"(?![^\n{0}])'
_SAMPLE_ROWS, _MOST_TITLE_ROWS = 300, 10


@dataclass(frozen=True)
class Layout:
    delimiter: str
    names: list[str]
    """The header's cells, or the columns' numbers from 1."""
    rows_before_data: int
    sample: list[list[str]]
    has_usual_header: bool
    quoting: Any = csv.QUOTE_MINIMAL

    @property
    def is_even(self) -> bool:
        return all(len(row) == len(self.names) for row in self.sample[:-1])  # the sample may end mid-row

    def columns(self) -> dict[str, list[Value]]:
        return {
            name: [row[index] for row in self.sample if index < len(row)]
            for index, name in enumerate(self.names)
        }


def find_layout(sample: str, field: str | None, expected: bool) -> Layout | None:
    """The table that the sample's lines form. If one is `expected`, a single column will do."""
    tables = [table for mark in MARKS.values() if (table := _table_with(mark, sample, field, expected))]
    if not tables and expected and (rows := _sample_rows(sample, _NO_DELIMITER)):
        tables = [_describe(_NO_DELIMITER, rows, 0, field)]
    if not tables:
        return None
    best = max(tables, key=lambda table: (table.has_usual_header, table.delimiter == "\t", len(table.names)))
    return replace(best, quoting=_quoting(best.delimiter, sample))


def _table_with(delimiter: str, sample: str, field: str | None, expected: bool) -> Layout | None:
    if delimiter not in sample or not (rows := _sample_rows(sample, delimiter)):
        return None
    width = Counter(len(row) for row in rows).most_common(1)[0][0]
    top = rows[:_MOST_TITLE_ROWS]
    for start, row in enumerate(top):
        spaced = any(cell.startswith(" ") for cell in row)
        fits = _filled(row) > 1 and (len(row) == width or not (start or spaced))
        if fits and _is_usual_header(rows, start, field):
            return _describe(delimiter, rows, start, field)
    starts = [start for start, row in enumerate(top) if len(row) == width and _filled(row) > 1]
    if not starts or _is_usual_header(rows, 0, field):
        return None
    # A title that a spreadsheet has padded with delimiters fills fewer cells than the header does.
    start = next((start for start in starts if 2 * _filled(rows[start]) > width), starts[0])
    body = rows[start:]
    even = sum(len(row) == width for row in body) / len(body)
    if expected:
        return _describe(delimiter, rows, start, field) if even >= 0.7 else None
    spaced_as_prose = 2 * sum(any(cell.startswith(" ") for cell in row[1:]) for row in body) > len(body)
    ends_in_delimiter = 2 * sum(_filled(row) < 2 for row in body) > len(body)  # as lines of verse do
    if even < 0.9 or len(body) < 2 or spaced_as_prose or ends_in_delimiter:
        return None
    return _describe(delimiter, rows, start, field)


def _describe(delimiter: str, rows: list[list[str]], start: int, field: str | None) -> Layout:
    first, rest = rows[start], rows[start + 1 :]
    usual = _is_usual_header(rows, start, field)
    if not usual and not _could_be_header(first, rest):
        return Layout(
            delimiter, [str(number + 1) for number in range(len(first))], start, rows[start:], False
        )
    names: dict[str, None] = {}
    for number, cell in enumerate(map(str.strip, first), 1):
        names[f"{cell}{number}" if not cell or cell in names else cell] = None
    return Layout(delimiter, list(names), start + 1, rest, usual)


def _is_usual_header(rows: list[list[str]], index: int, field: str | None) -> bool:
    cells = [cell.strip().lower() for cell in rows[index]]
    if field and not field.isdigit() and field.strip().lower() in cells:
        return True
    usual = {cell for cell in rows[index] if _USUAL_HEADING.fullmatch(cell.strip())}
    # An item or a label may be called "order" too, but then it is met in other rows.
    recurs = any(usual.issubset(row) for row in rows if row != rows[index])
    return bool(usual) and not recurs and all(map(_could_be_heading, cells))


def _could_be_header(row: list[str], rest: list[list[str]]) -> bool:
    recurs = any(cell and cell == below for other in rest for cell, below in zip(row, other, strict=False))
    longest = 4 if len(row) > 1 else 1
    return not recurs and all(_could_be_heading(cell.strip(), longest) for cell in row)


def _could_be_heading(cell: str, most_words: int = 4) -> bool:
    short = len(cell) <= 40 and len(cell.split()) <= most_words
    return short and not _NUMBER.fullmatch(cell) and not cell.endswith(tuple(".!?。"))


def _filled(row: list[str]) -> int:
    return sum(map(bool, map(str.strip, row)))


def _sample_rows(sample: str, delimiter: str) -> list[list[str]]:
    rows = csv.reader(io.StringIO(sample), delimiter=delimiter, quoting=_quoting(delimiter, sample))
    return list(islice(filter(_filled, rows), _SAMPLE_ROWS))


def _quoting(delimiter: str, sample: str) -> Any:
    """Most TSV files have no quoting, and a quotation mark that opens a cell is part of its text."""
    if delimiter in ("\t", _NO_DELIMITER):
        opened = sum(cell.startswith('"') for cell in sample.replace("\n", delimiter).split(delimiter))
        quoted = len(re.findall(_QUOTED_CELL.format(delimiter), sample))
        if not quoted or quoted < 0.9 * opened - 1:
            return csv.QUOTE_NONE
    return csv.QUOTE_MINIMAL
