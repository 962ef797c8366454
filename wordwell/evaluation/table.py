"""A test file's lines as cells, whichever separator it was saved with."""

import csv
import re
from typing import NamedTuple

from wordwell.errors import WordwellError

SEPARATORS = "\t;|,"  # the comma last, since it may be a decimal mark between any of the others
SAMPLE_LINES = 1000
COMMENT = re.compile(r'"?#+(\s|$)|sep=.$')  # `#nlp` is a word; `sep=;` is Excel's note to itself
HEADING = re.compile(r'[\s",;]*:(\s.*|[^\W\d][\w-]*[\s",;]*)$')
NUMBER = re.compile(r"[-+]?(\d+([.,]\d*)?|[.,]\d+)([eE][-+]?\d{1,2})?")


class Line(NamedTuple):
    number: int
    cells: tuple[str, ...]
    section: str | None  # the name in the last line of the form `: name`

    def refusal(self, expected: str) -> WordwellError:
        shown = " | ".join(self.cells)[:80]
        return WordwellError(
            "bad_file", f"Line {self.number} of the test file ({shown!r}) {expected}", line=self.number
        )


def read_lines(text: str) -> list[Line]:
    """Every line that is not empty, a comment or a section's heading."""
    numbered = [(number, line.rstrip()) for number, line in enumerate(text.split("\n"), 1)]
    numbered = [(number, line) for number, line in numbered if line and not COMMENT.match(line.lstrip())]
    separator = _separator([line for _, line in numbered[:SAMPLE_LINES] if not line.startswith(":")])
    lines, section = [], None
    for number, line in numbered:
        if heading := HEADING.match(line):
            section = heading[1].strip(f' "{SEPARATORS}')
            continue
        cells = _cells(line, separator, number)
        if any(cells):
            lines.append(Line(number, cells, section))
    return _without_empty_columns(lines)


def without_row_numbers(lines: list[Line], width: int) -> list[Line]:
    """Drop a first column that only numbers the rows, if `width` columns are left without it."""
    numbers = [line.cells[0] for line in lines if len(line.cells) > width and line.cells[0].isdecimal()]
    if 2 * len(set(numbers)) < len(lines):
        return lines
    return [line._replace(cells=line.cells[1:] or ("",)) for line in lines]


def number_in(cell: str) -> float | None:
    return float(cell.replace(",", ".")) if len(cell) < 100 and NUMBER.fullmatch(cell) else None


def _separator(lines: list[str]) -> str | None:
    return next((mark for mark in SEPARATORS if 2 * sum(mark in line for line in lines) > len(lines)), None)


def _cells(line: str, separator: str | None, number: int) -> tuple[str, ...]:
    if separator is None or separator not in line:
        return tuple(line.split())
    try:
        cells = [
            cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True))
        ]
    except csv.Error as error:
        raise Line(number, (line,), None).refusal(f"cannot be split into cells: {error}.") from None
    while cells and not cells[-1]:
        cells.pop()
    return tuple(cells)


def _without_empty_columns(lines: list[Line]) -> list[Line]:
    if all(all(line.cells) for line in lines):
        return lines
    used = {at for line in lines for at, cell in enumerate(line.cells) if cell}
    return [
        line._replace(cells=tuple(cell for at, cell in enumerate(line.cells) if at in used)) for line in lines
    ]
