"""Item sequences written as text: what separates the keys, and whether a text looks like one."""

import re
from collections.abc import Iterable, Iterator
from itertools import takewhile

from wordwell.schema.corpora import Separator
from wordwell.text.formats.cells import MARKS, NOTE, split_cells

KEY_MARKS: dict[Separator, str] = {**MARKS, "space": " "}

_SAMPLE_LINES, _MOST_NOTES = 2000, 10
# How pandas writes a column of lists into CSV: ['a', 'b'] or [1, 2].
_PRINTED_LIST = re.compile(r"\[(?:['\"\d].*)?\]")
_PRINTED_KEY = re.compile(r"""'([^']*)'|"([^"]*)"|([^,\s]+)""")
_ALL_QUOTED = re.compile(r'(?:"(?:[^"]|"")*+"(?:[ \t]+|$))++')
_HAS_DIGIT = re.compile(r"\d")


def notes_at_top(sample: str) -> int:
    """How many characters of comments open the text. Further down, `#` is a key like any other."""
    lines = takewhile(NOTE.match, sample.split("\n", _MOST_NOTES)[:-1])
    return sum(len(line) + 1 for line in lines)


def find_separator(sample: str) -> Separator:
    """A tab, comma, semicolon or bar, between which keys may hold spaces; else a space, for any whitespace.

    Items recur, and a wrong split glues them into new strings. So the right separator is the one under
    which the distinct keys are shortest in all.
    """
    lines = _first_lines(sample)
    if lines and all(map(_PRINTED_LIST.fullmatch, lines)):
        return "comma"
    sizes = {
        separator: _size_of_keys(split_keys(lines, separator))
        for separator, mark in MARKS.items()
        if 4 * sum(mark in line for line in lines) > len(lines)
    }
    if "tab" in sizes:
        # Split at every space, "new york" and "new delhi" share a word; that must not decide against tabs.
        sizes["tab"] /= 3
    sizes["space"] = _size_of_keys(line.split() for line in lines)
    return min(sizes, key=sizes.__getitem__)


def is_all_quoted(sample: str) -> bool:
    """Whether every key stands in quotes, as R writes them. Then even keys between spaces may hold spaces."""
    return all(map(_ALL_QUOTED.fullmatch, _first_lines(sample)))


def _first_lines(sample: str) -> list[str]:
    return [line.strip() for line in sample.split("\n", _SAMPLE_LINES)[:_SAMPLE_LINES] if line.strip()]


def _size_of_keys(sequences: Iterable[list[str]]) -> float:
    return sum(len(key) - key.count(" ") for key in {key for keys in sequences for key in keys})


def split_keys(lines: Iterable[str], separator: Separator) -> Iterator[list[str]]:
    """Each line's keys."""
    mark = KEY_MARKS[separator]
    for line in lines:
        line = line.strip()
        if separator == "comma" and _PRINTED_LIST.fullmatch(line):
            yield ["".join(forms).strip() for forms in _PRINTED_KEY.findall(line[1:-1])]
        elif separator == "tab" and not _ALL_QUOTED.fullmatch(line):  # most TSV files have no quoting
            yield list(map(str.strip, line.split(mark)))
        else:
            yield split_cells(line, mark)


def looks_like_items(sentences: list[list[str]]) -> bool:
    """Whether nearly all tokens are codes, as no language's are."""
    tokens = [token for sentence in sentences for token in sentence]
    return sum(1 for token in tokens if _HAS_DIGIT.search(token)) > 0.7 * len(tokens)
