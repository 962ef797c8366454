"""Finds analogies, rated pairs or word groups in a test file's lines, under whatever title and header."""

import re
from collections import Counter
from collections.abc import Callable

from wordwell.errors import WordwellError
from wordwell.evaluation.cases import Case
from wordwell.evaluation.table import Line, number_in, without_row_numbers
from wordwell.options import TestKind

PREAMBLE_LINES = 10  # of title and header above the first case
PLAINLY_ANALOGIES = 20  # lines of four words; fewer, under no heading, could as well be groups
ANALOGY_HEADER = re.compile(
    r"a b c (d|expected|answer|target)|(word|w)[ _]?(1|a) (word|w)[ _]?(2|b) .*", re.I
)
RATING_HEADER = re.compile(r"score|sim|rating|mean|human|gold", re.I)


def plain_kind(lines: list[Line]) -> TestKind:
    """The kind of test that the lines hold, where it can be no other."""

    def most(fits: Callable[[Line], bool]) -> bool:
        return 2 * sum(map(fits, lines[-1000:])) > len(lines[-1000:])

    if most(lambda line: _named_group(line) is not None):
        return "groups"
    if most(_looks_rated):
        return "pairs"
    if most(lambda line: len(line.cells) == 4 and not any(map(str.isdecimal, line.cells))) and (
        len(lines) >= PLAINLY_ANALOGIES or lines[-1].section is not None
    ):
        return "analogies"
    raise WordwellError(
        "invalid_request",
        "It is not plain what the test file holds. Give kind: analogies (four words a line), pairs (two "
        "words and a score), groups (`name: word word ...`) or sequences (one history a line).",
        param="kind",
    )


def analogy_cases(lines: list[Line]) -> list[Case]:
    lines = without_row_numbers(lines, 4)
    if any(line.section is not None for line in lines[:PREAMBLE_LINES]):
        lines = [line for line in lines if line.section is not None or _is_analogy(line)]
    lines = _body(lines, _is_analogy, "is not an analogy, which is four words: `man king woman queen`.")
    return [Case(line.cells, line.section or "all") for line in lines]


def pair_cases(lines: list[Line]) -> list[Case]:
    lines = without_row_numbers(lines, 3)
    column = _rating_column(lines)

    def is_pair(line: Line) -> bool:
        return len(line.cells) > column and all(line.cells[:2]) and number_in(line.cells[column]) is not None

    lines = _body(
        lines,
        is_pair,
        "is not two words and a score, as in `tiger cat 7.35`. Use tabs between them if a word has spaces.",
    )
    return [Case(line.cells[:2], rating=number_in(line.cells[column]) or 0.0) for line in lines]


def group_cases(lines: list[Line]) -> list[Case]:
    members = list(dict.fromkeys(member for member in _members(lines) if all(member)))
    sizes = Counter(group for group, _ in members)
    cases = [Case((word,), group) for group, word in members if sizes[group] > 1]
    if len({case.label for case in cases}) < 2:
        raise WordwellError(
            "bad_file",
            "The test file needs at least two groups of at least two words. "
            "Write one group a line, as in `fruit: apple pear plum`.",
        )
    return cases


def _body(lines: list[Line], is_case: Callable[[Line], bool], complaint: str) -> list[Line]:
    """The lines from the first case on. All of them must be cases, so that none is dropped unseen."""
    first = next((at for at, line in enumerate(lines[: PREAMBLE_LINES + 1]) if is_case(line)), 0)
    for line in lines[first:]:
        if not is_case(line):
            raise line.refusal(complaint)
    return lines[first:]


def _is_analogy(line: Line) -> bool:
    return len(line.cells) == 4 and all(line.cells) and not ANALOGY_HEADER.fullmatch(" ".join(line.cells))


def _looks_rated(line: Line) -> bool:
    """Item ids are numbers too, so a whole number is a rating only beside two words that are not."""
    numbers = [at for at, cell in enumerate(line.cells) if number_in(cell) is not None]
    if not numbers or numbers[-1] < 2:
        return False
    if not all(line.cells[at].isdecimal() for at in numbers):
        return True
    return len(line.cells) <= 4 and len(line.cells) - len(numbers) == 2


def _rating_column(lines: list[Line]) -> int:
    """The one column of numbers after the words. Of several, the first that the header calls a score."""
    sample = lines[-1000:]
    filled = Counter(
        at for line in sample for at, cell in enumerate(line.cells) if at > 1 and number_in(cell) is not None
    )
    columns = sorted(at for at, count in filled.items() if 2 * count >= len(sample)) or [2]
    if len(columns) == 1:
        return columns[0]
    for line in lines[:PREAMBLE_LINES]:
        for at in columns:
            if at < len(line.cells) and RATING_HEADER.search(line.cells[at]):
                return at
    raise lines[-1].refusal("has several numbers. Keep one, or name its column `score` in a header.")


def _members(lines: list[Line]) -> list[tuple[str, str]]:
    """(group, word), from groups under headings, named lines, a table of two columns, or bare lines."""
    if lines[-1].section is not None:
        return [(line.section, word) for line in lines if line.section is not None for word in line.cells]
    named = [_named_group(line) for line in lines]
    if 2 * sum(map(bool, named)) > len(lines):
        _body(
            lines, lambda line: bool(_named_group(line)), "does not start with its group's name and a colon."
        )
        return [(name, word) for name, words in filter(None, named) for word in words]
    table = without_row_numbers(lines, 2)
    rows = [line.cells for line in table if len(line.cells) == 2]
    if 2 * len(rows) > len(table):
        distinct = [len(set(column)) for column in zip(*rows, strict=True)]
        if min(distinct) < max(distinct):  # the column that repeats names the groups
            _body(table, lambda line: len(line.cells) == 2, "is not a word and its group.")
            names = distinct.index(min(distinct))
            return [(row[names], row[1 - names]) for row in rows]
        if all(" " in words for _, words in rows[1:]):
            return [(name, word) for name, words in rows for word in words.split()]
    return [(f"line {line.number}", word) for line in lines for word in line.cells]


def _named_group(line: Line) -> tuple[str, tuple[str, ...]] | None:
    """The name and the words of `name: word word`."""
    for at, cell in enumerate(line.cells):
        name, colon, first = f"{cell} ".partition(": ")
        if colon:
            rest = line.cells[at + 1 :]
            return " ".join([*line.cells[:at], name]), (first.strip(), *rest) if rest else tuple(
                first.split()
            )
    return None
