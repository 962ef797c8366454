"""Item sequences written as text: what separates the keys, and whether a text looks like one."""

import csv
import re
from collections.abc import Iterable, Iterator

from wordwell.options import Separator

_MARKS: dict[Separator, str] = {"tab": "\t", "comma": ",", "semicolon": ";", "bar": "|"}
_SAMPLE_LINES = 2000
# How pandas writes a column of lists into CSV: ['a', 'b'] or [1, 2].
_PRINTED_LIST = re.compile(r"\[(?:['\"\d].*)?\]")
_PRINTED_KEY = re.compile(r"""'([^']*)'|"([^"]*)"|([^,\s]+)""")
_HAS_DIGIT = re.compile(r"\d")


def find_separator(sample: str) -> Separator:
    """A tab, comma, semicolon or bar, between which keys may hold spaces; else a space, for any whitespace.

    Items recur, and a wrong split glues them into new strings. So the right separator is the one under
    which the distinct keys are shortest in all.
    """
    lines = [line.strip() for line in sample.split("\n", _SAMPLE_LINES)[:_SAMPLE_LINES] if line.strip()]
    if lines and all(map(_PRINTED_LIST.fullmatch, lines)):
        return "comma"
    sizes = {
        separator: _size_of_keys(split_keys(lines, separator))
        for separator, mark in _MARKS.items()
        if 4 * sum(mark in line for line in lines) > len(lines)
    }
    if "tab" in sizes:
        # Split at every space, "new york" and "new delhi" share a word; that must not decide against tabs.
        sizes["tab"] /= 3
    sizes["space"] = _size_of_keys(line.split() for line in lines)
    return min(sizes, key=sizes.__getitem__)


def _size_of_keys(sequences: Iterable[list[str]]) -> float:
    return sum(len(key) - key.count(" ") for key in {key for keys in sequences for key in keys})


def split_keys(lines: Iterable[str], separator: Separator) -> Iterator[list[str]]:
    """Each line's keys. As in CSV, quotes let a key hold a comma."""
    mark = _MARKS[separator]
    for line in lines:
        line = line.strip()
        if separator == "comma" and _PRINTED_LIST.fullmatch(line):
            cells = ["".join(forms) for forms in _PRINTED_KEY.findall(line[1:-1])]
        elif '"' in line and separator != "tab":
            flat = line.replace("\n", " ").replace("\r", " ")
            cells = next(csv.reader([flat], delimiter=mark, skipinitialspace=True))
        else:
            cells = line.split(mark)
        yield list(map(str.strip, cells))


def looks_like_items(sentences: list[list[str]]) -> bool:
    """Whether nearly all tokens are codes, as no language's are."""
    tokens = [token for sentence in sentences for token in sentence]
    return sum(1 for token in tokens if _HAS_DIGIT.search(token)) > 0.7 * len(tokens)
