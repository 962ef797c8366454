"""A test file's lines as cells, whichever separator it was saved with."""

import re
from typing import NamedTuple

from wordwell.errors import WordwellError
from wordwell.text.formats.separators import MARKS, NOTE, find_separator, split_cells
from wordwell.text.tokens.words import normalize

SEPARATORS = "".join(MARKS.values())
PREAMBLE_LINES = 10  # of title and header above the first case
SAMPLE_LINES = 1000
HEADING = re.compile(r'[\s",;]*:(\s.*|[^\W\d][\w-]*[\s",;]*)$')
NUMBER = re.compile(r"[-+]?(\d+([.,]\d*)?|[.,]\d+)([eE][-+]?\d{1,2})?")


class Line(NamedTuple):
    number: int
    cells: tuple[str, ...]
    section: str | None  # the name in the last line of the form `: name`
    separated: bool = False  # by the file's mark, and not at spaces as a title is

    def only(self, columns: list[int]) -> "Line":
        return self._replace(cells=tuple(self.cells[at] if at < len(self.cells) else "" for at in columns))

    def refusal(self, expected: str) -> WordwellError:
        shown = " | ".join(self.cells)[:80]
        return WordwellError(
            "bad_file", f"Line {self.number} of the test file ({shown!r}) {expected}", line=self.number
        )


def read_lines(text: str) -> list[Line]:
    """Every line that is not empty, a comment or a section's heading."""
    text = text.replace("\0", " ")  # fixed-width exports pad with it
    numbered = [(number, line.rstrip()) for number, line in enumerate(text.split("\n"), 1)]
    numbered = [(number, line) for number, line in numbered if line and not NOTE.match(line)]
    separator = _separator([line for _, line in numbered[:SAMPLE_LINES] if not line.startswith(":")])
    lines, section = [], None
    for number, line in numbered:
        if heading := HEADING.match(line):
            section = heading[1].strip(f' "{SEPARATORS}')
            continue
        cells = _cells(line, separator, number)
        if any(cells):
            lines.append(Line(number, cells, section, separator is not None and separator in line))
    return _without_empty_columns(_without_index(lines))


def without_row_numbers(lines: list[Line], width: int) -> list[Line]:
    """Drop a first column that only numbers the rows, if `width` columns are left without it."""
    numbers = [line.cells[0] for line in lines if len(line.cells) > width and line.cells[0].isdecimal()]
    if 2 * len(set(numbers)) < len(lines):
        return lines
    return [line._replace(cells=line.cells[1:] or ("",)) for line in lines]


def under_header(lines: list[Line], *headings: str) -> tuple[list[int], list[Line]] | None:
    """If a header has a cell to match each pattern: their columns, and the lines from that header on."""
    for at, line in enumerate(lines[:PREAMBLE_LINES]):
        matches = (
            [column for column, cell in enumerate(line.cells) if re.fullmatch(heading, cell, re.I)]
            for heading in headings
        )
        columns = [found[0] for found in matches if found]
        if len(columns) == len(headings):
            if not (rows := lines[at + 1 :]):
                raise line.refusal("is a header with nothing under it. Add one case a line.")
            # R gives its row numbers no heading, so the header does not line up.
            lines_up = any(len(row.cells) <= len(line.cells) for row in rows)
            return (columns, lines[at:]) if lines_up else None
        if line.section is not None:
            break
    return None


def number_in(cell: str) -> float | None:
    cell = normalize(cell)  # full-width digits
    return float(cell.replace(",", ".")) if len(cell) < 100 and NUMBER.fullmatch(cell) else None


def _separator(lines: list[str]) -> str | None:
    """The file's mark, if most lines have it. Quotation marks are left out, as one may be unclosed."""
    separator = find_separator("\n".join(lines).replace('"', ""), SAMPLE_LINES)
    mark = MARKS[separator] if separator else None
    return mark if mark and 2 * sum(mark in line for line in lines) > len(lines) else None


def _without_index(lines: list[Line]) -> list[Line]:
    """pandas numbers the rows under a blank heading, even those that are empty."""
    for at, header in enumerate(lines[:PREAMBLE_LINES]):
        rows = lines[at + 1 :]
        if not header.cells[0] and rows and all(row.cells[0].isdecimal() for row in rows):
            rest = [line._replace(cells=line.cells[1:]) for line in [header, *rows]]
            return lines[:at] + [line for line in rest if line.cells]
    return lines


def _cells(line: str, separator: str | None, number: int) -> tuple[str, ...]:
    if separator and line.count('"') % 2 and re.search(f'(^|[{separator}]) *"[^"{separator}]+$', line):
        raise Line(number, (line,), None).refusal(
            "opens a quotation mark and does not close it. Mend the line."
        )
    if separator is None or separator not in line:
        return tuple(line.split())
    cells = split_cells(line, separator)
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
