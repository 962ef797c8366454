"""Which mark separates the cells of a file's lines: for tables, item sequences and test files alike."""

import csv
import io
import re
import sys
from collections import Counter
from itertools import islice
from typing import Any

from wordwell.schema.corpora import Separator

csv.field_size_limit(sys.maxsize)  # the module has one limit for the process; `record_bytes` is ours

# The comma comes last, since it may be a decimal mark between any of the others.
MARKS: dict[Separator, str] = {"tab": "\t", "semicolon": ";", "bar": "|", "comma": ","}
NO_MARK = "\0"  # for a single column, whose commas are part of its text
# A comment, Excel's note of its separator, or Markdown's code fence. `#nlp` is a word.
NOTE = re.compile(r'\s*(?:"?#+(?:\s|$)|sep=.$|```\w*$)')
USUAL_HEADING = re.compile(
    r"text|sentence|content|body|title|label|category|id|index|sku|time(?:stamp)?|date"
    r"|(?:session|user|customer|order|basket|invoice|transaction|playlist|item|product|sequence)s?"
    r"(?:[ _]?(?:id|no)s?)?",
    re.IGNORECASE,
)
TITLE_ROWS = 10

_QUOTED_CELL = r'(?<![^\n{0}])"(?:[^"]|"")*+"(?![^\n{0}])'


def find_separator(sample: str, rows: int = 300) -> Separator | None:
    """The mark that splits the most rows, and into the same number of cells. A header settles it."""

    def score(separator: Separator) -> tuple[bool, float]:
        table = sample_rows(sample, MARKS[separator], rows)
        widths = Counter(len(row) for row in table if len(row) > 1)
        top = (cell.strip() for row in table[:TITLE_ROWS] if len(row) > 1 for cell in row)
        fitting = widths.total() + max(widths.values(), default=0)
        headed = 2 * widths.total() > len(table) and any(map(USUAL_HEADING.fullmatch, top))
        return headed, fitting / max(1, len(table))

    scores = {separator: score(separator) for separator, mark in MARKS.items() if mark in sample}
    return max((name for name in scores if scores[name][1]), key=scores.__getitem__, default=None)


def sample_rows(sample: str, mark: str, rows: int = 300) -> list[list[str]]:
    """The first rows that are not empty."""
    return list(islice(filter(filled, csv.reader(io.StringIO(sample), **dialect(mark, sample))), rows))


def filled(row: list[str]) -> int:
    return sum(map(bool, map(str.strip, row)))


def dialect(mark: str, sample: str) -> dict[str, Any]:
    """The keywords for `csv.reader`."""
    if '"' in sample and re.search(rf'[^\\]\\"[^"\n{mark}]', sample) and not re.search(r'\w""|""\w', sample):
        return {"delimiter": mark, "quoting": csv.QUOTE_MINIMAL, "escapechar": "\\"}
    quoted = mark not in ("\t", NO_MARK) or ('"' in sample and _has_quoted_cells(mark, sample))
    return {"delimiter": mark, "quoting": csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE}


def _has_quoted_cells(mark: str, sample: str) -> bool:
    """Most TSV files have no quoting, and a quotation mark that opens a cell is part of its text."""
    opened = sum(cell.startswith('"') for cell in sample.replace("\n", mark).split(mark))
    quoted = re.findall(_QUOTED_CELL.format(mark), sample)
    tabs = max(
        1, Counter(line.count("\t") for line in sample.split("\n", 300)[:-1] or [""]).most_common(1)[0][0]
    )
    holds_rows = any(line.count("\t") == tabs for cell in quoted for line in cell.split("\n")[1:])
    return bool(quoted) and len(quoted) >= 0.9 * opened - 1 and not holds_rows


def split_cells(line: str, mark: str) -> list[str]:
    """As in CSV, quotes let a cell hold the mark. Spaces around a cell are not part of it."""
    if '"' not in line:
        return list(map(str.strip, line.split(mark)))
    flat = line.replace("\n", " ").replace("\r", " ")
    return list(map(str.strip, next(csv.reader([flat], delimiter=mark, skipinitialspace=True))))
