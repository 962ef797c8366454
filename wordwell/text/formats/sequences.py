"""Item sequences written as text, one a line: whether a mark or any whitespace separates their keys."""

import re
from collections.abc import Iterable, Iterator
from itertools import takewhile

from wordwell.schema.corpora import Separator
from wordwell.text.formats.csv_layout import Layout
from wordwell.text.formats.separators import MARKS, NOTE, filled, find_separator, split_cells

_KEY_MARKS: dict[Separator, str] = {**MARKS, "space": " "}
_SAMPLE_LINES, _MOST_NOTES = 2000, 10
_ALL_QUOTED = re.compile(r'(?:"(?:[^"]|"")*+"(?:[ \t]+|$))++')
_ITEM_HEADING = re.compile(r"(?:item|product|sku|article|track)s?[ _]?\d*", re.IGNORECASE)
_NUMBERED_HEADING = re.compile(rf"\d+|(?=.*\d){_ITEM_HEADING.pattern}", re.IGNORECASE)  # or none was written
_FEWEST_BASKETS = 20


def notes_at_top(sample: str) -> int:
    """How many characters of comments open the text. Further down, `#` is a key like any other."""
    lines = takewhile(NOTE.match, sample.split("\n", _MOST_NOTES)[:-1])
    return sum(len(line) + 1 for line in lines)


def key_separator(sample: str) -> Separator:
    """The sample's mark, between which keys may hold spaces; or else a space, for any whitespace.

    Items recur, and a wrong split glues them into new strings. So the right one of the two is that under
    which the distinct keys are shortest in all.
    """
    lines = first_lines(sample)
    if not (separator := find_separator("\n".join(lines), _SAMPLE_LINES)):
        return "space"
    # Split at every space, "new york" and "new delhi" share a word; that must not decide against tabs.
    allowance = 3 if separator == "tab" else 1
    marked, spaced = _size_of_keys(split_keys(lines, separator)), _size_of_keys(map(str.split, lines))
    return separator if marked <= allowance * spaced else "space"


def is_all_quoted(sample: str) -> bool:
    """Whether every key stands in quotes, as R writes them. Then even keys between spaces may hold spaces."""
    return all(map(_ALL_QUOTED.fullmatch, first_lines(sample)))


def are_baskets(sample: str) -> bool:
    """Whether lines that came with no format are lists of a few names that recur, as prose never is."""
    lines = first_lines(sample)[:300]
    if len(lines) < _FEWEST_BASKETS or not (separator := find_separator("\n".join(lines))):
        return False
    baskets = [list(filter(None, keys)) for keys in split_keys(lines, separator)]
    keys = [key for basket in baskets for key in basket]
    are_names = all(len(key.split()) <= 8 and not key.endswith(tuple(".!?。")) for key in keys)
    in_lists = len(keys) > 1.8 * len(baskets) and len(set(map(len, baskets))) > 2
    return are_names and in_lists and 2 * len(set(keys)) < len(keys)


def item_columns(layout: Layout, of_items: bool) -> slice | None:
    """Under a header, the columns of a row's keys: `order,item1,item2`, or a last one that runs on."""
    names = layout.names
    first = next((at for at, name in enumerate(names) if _ITEM_HEADING.fullmatch(name)), len(names))
    if len(names) - first > 1 and all(map(_NUMBERED_HEADING.fullmatch, names[first + 1 :])):
        has_more = any(filled(row[first + 1 :]) for row in layout.sample)  # or each row ends in a delimiter
        return slice(first, None) if has_more else None
    runs_on = 4 * sum(filled(row[len(names) :]) > 0 for row in layout.sample) > len(layout.sample)
    if runs_on and layout.has_usual_header and (of_items or first == len(names) - 1):
        return slice(len(names) - 1, None)
    return None


def first_lines(sample: str) -> list[str]:
    return [line.strip() for line in sample.split("\n", _SAMPLE_LINES)[:_SAMPLE_LINES] if line.strip()]


def _size_of_keys(sequences: Iterable[list[str]]) -> float:
    return sum(len(key) - key.count(" ") for key in {key for keys in sequences for key in keys})


def split_keys(lines: Iterable[str], separator: Separator) -> Iterator[list[str]]:
    """Each line's keys."""
    mark = _KEY_MARKS[separator]
    for line in lines:
        line = line.strip()
        if separator == "tab" and not _ALL_QUOTED.fullmatch(line):  # most TSV files have no quoting
            yield list(map(str.strip, line.split(mark)))
        else:
            yield split_cells(line, mark)
