"""One line of a file as cells, for item sequences and test files alike."""

import csv
import re
import sys

from wordwell.schema.corpora import Separator

csv.field_size_limit(sys.maxsize)  # the module has one limit for the process; `record_bytes` is ours

# The comma comes last, since it may be a decimal mark between any of the others.
MARKS: dict[Separator, str] = {"tab": "\t", "semicolon": ";", "bar": "|", "comma": ","}
# A comment, Excel's note of its separator, or Markdown's code fence. `#nlp` is a word.
NOTE = re.compile(r'\s*(?:"?#+(?:\s|$)|sep=.$|```\w*$)')


def split_cells(line: str, mark: str) -> list[str]:
    """As in CSV, quotes let a cell hold the mark. Spaces around a cell are not part of it."""
    if '"' not in line:
        return list(map(str.strip, line.split(mark)))
    flat = line.replace("\n", " ").replace("\r", " ")
    return list(map(str.strip, next(csv.reader([flat], delimiter=mark, skipinitialspace=True))))
