"""Finds analogies, rated pairs or word groups in a test file's lines, under whatever title and header."""

import re
from collections import Counter
from collections.abc import Callable

from wordwell.errors import WordwellError
from wordwell.evaluation.cases import Case
from wordwell.evaluation.table import PREAMBLE_LINES, Line, number_in, under_header, without_row_numbers
from wordwell.schema.options import TestKind
from wordwell.text.tokens.words import normalize

PLAINLY_ANALOGIES = 3  # lines of four words; fewer, under no heading, could as well be groups
FIRST, SECOND, THIRD, FOURTH = (f"(word|w)[ _]?[{names}]" for names in ("1a", "2b", "3c", "4d"))
ANALOGY_HEADINGS = (f"a|{FIRST}", f"b|{SECOND}", f"c|{THIRD}", f"d|{FOURTH}|expected|answer|target")
GROUP_HEADINGS = ("word|term|item", "group|category|class|cluster|label|topic")
NOT_A_MEMBER = "is not a word and its group."
FAILED_NUMBER = re.compile(r"[-+#~<>]|\d+[.,]|(n/?a|nan|inf|infinity|null|none)$", re.I)
RATING_HEADER = re.compile(r"score|sim|rating|mean|human|gold", re.I)


def plain_kind(lines: list[Line]) -> TestKind:
    """The kind of test that the lines hold, where it can be no other."""

    def most(fits: Callable[[Line], bool]) -> bool:
        return 2 * sum(map(fits, lines[-1000:])) > len(lines[-1000:])

    if most(lambda line: _named_group(line) is not None):
        return "groups"
    if most(_looks_rated):
        return "pairs"
    if under_header(lines, *GROUP_HEADINGS):
        return "groups"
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
    complaint = "is not an analogy, which is four words: `man king woman queen`."
    if header := under_header(lines, *ANALOGY_HEADINGS):
        lines = _named_columns(*header, complaint)
    else:
        lines = without_row_numbers(lines, 4)
        if lines[0].section is None and len(lines) > 1 and lines[1].section is not None:
            lines = lines[1:]  # one line above the first heading is a title, even if it has four words
        lines = _body(lines, _is_analogy, complaint, lambda line: line.section is not None)
    return [Case(line.cells, line.section or "all") for line in lines]


def pair_cases(lines: list[Line]) -> list[Case]:
    if header := under_header(lines, FIRST, SECOND):
        columns, lines = header
        start = 1 if 0 not in columns and without_row_numbers(lines, 3) is not lines else 0
        others = [at for at in range(start, max(len(line.cells) for line in lines)) if at not in columns]
        lines = [line.only([*columns, *others]) for line in lines]
    else:
        lines = without_row_numbers(lines, 3)
    column = _rating_column(lines)

    def words(line: Line) -> tuple[str, ...]:
        return (*line.cells[:column], *line.cells[column + 1 :])[:2]

    def rating(line: Line) -> str:
        return line.cells[column] if len(line.cells) > max(2, column) else ""

    def lacks_score(line: Line) -> bool:
        if rating(line) or len(line.cells) != 2:
            return bool(FAILED_NUMBER.match(rating(line)))
        is_title = re.search(r"[\d:]", "".join(line.cells)) or not (line.separated or line.cells[0].islower())
        return not (is_title or re.fullmatch(FIRST, line.cells[0], re.I))

    headers = [line.number for line in lines[:PREAMBLE_LINES] if RATING_HEADER.search(rating(line))]
    lines = _body(
        lines,
        lambda line: all(words(line)) and number_in(rating(line)) is not None,
        "is not two words and a score, as in `tiger cat 7.35`. Use tabs between them if a word has spaces.",
        lambda line: line.number > headers[-1] if headers else lacks_score(line),
    )
    return [Case(words(line), rating=number_in(rating(line)) or 0.0) for line in lines]


def group_cases(lines: list[Line]) -> list[Case]:
    names: dict[str, str] = {}  # each group goes by its first spelling
    members = dict.fromkeys(
        (names.setdefault(_folded(group), group), word) for group, word in _members(lines) if group and word
    )
    sizes = Counter(group for group, _ in members)
    cases = [Case((word,), group) for group, word in members if sizes[group] > 1]
    if len({case.label for case in cases}) < 2:
        raise WordwellError(
            "bad_file",
            "The test file needs at least two groups of at least two words. "
            "Write one group a line, as in `fruit: apple pear plum`.",
        )
    return cases


def _body(
    lines: list[Line],
    is_case: Callable[[Line], bool],
    complaint: str,
    is_meant_as_case: Callable[[Line], bool] = lambda _: False,
) -> list[Line]:
    """The lines under the title and header. All of them must be cases, so that none is dropped unseen."""
    top = enumerate(lines[: PREAMBLE_LINES + 1])
    first = next((at for at, line in top if is_case(line) or is_meant_as_case(line)), 0)
    for line in lines[first:]:
        if not is_case(line):
            raise line.refusal(complaint)
    return lines[first:]


def _named_columns(columns: list[int], lines: list[Line], complaint: str) -> list[Line]:
    """The rows under a header, with those columns only."""
    header, *rows = lines
    for row in rows:
        if len(row.cells) > len(header.cells) or not all(row.only(columns).cells):
            raise row.refusal(complaint)
    return [row.only(columns) for row in rows]


def _is_analogy(line: Line) -> bool:
    return len(line.cells) == 4 and all(line.cells)


def _looks_rated(line: Line) -> bool:
    """Item ids are numbers too, so a whole number is a rating only beside two words that are not."""
    numbers = [at for at, cell in enumerate(line.cells) if number_in(cell) is not None]
    if not numbers or len(line.cells) < 3:
        return False
    if not all(line.cells[at].isdecimal() for at in numbers):
        return True
    return len(line.cells) <= 4 and len(line.cells) - len(numbers) == 2


def _rating_column(lines: list[Line]) -> int:
    """The one column of numbers. Of several, the first that the header calls a score."""
    sample = lines[-1000:]
    filled = Counter(
        at for line in sample for at, cell in enumerate(line.cells) if number_in(cell) is not None
    )
    columns = sorted(at for at, count in filled.items() if 2 * count >= len(sample))
    columns = [at for at in columns if at > 1] or columns or [2]  # the two words may be item ids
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
    if header := under_header(lines, *GROUP_HEADINGS):
        (_, group), (_, *below) = header
        # If no name recurs, the top line is itself a group, of words such as `term` and `class`.
        if len({_folded(*line.only([group]).cells) for line in below}) < len(below):
            return [(row.cells[1], row.cells[0]) for row in _named_columns(*header, NOT_A_MEMBER)]
    named = [_named_group(line) for line in lines]
    if 2 * sum(map(bool, named)) > len(lines):
        _body(
            lines, lambda line: bool(_named_group(line)), "does not start with its group's name and a colon."
        )
        return [(name, word) for name, words in filter(None, named) for word in words]
    table = without_row_numbers(lines, 2)
    rows = [line.cells for line in table if len(line.cells) == 2]
    if 2 * len(rows) > len(table):
        distinct = [len(set(map(_folded, column))) for column in zip(*rows, strict=True)]
        if min(distinct) < max(distinct):  # the column that repeats names the groups
            _body(table, lambda line: len(line.cells) == 2, NOT_A_MEMBER)
            names = distinct.index(min(distinct))
            return [(row[names], row[1 - names]) for row in rows]
        if all(" " in words for _, words in rows[1:]):
            return [(name, word) for name, words in rows for word in words.split()]
    return [(f"line {line.number}", word) for line in lines for word in line.cells]


def _folded(name: str) -> str:
    """`Fruit` and `fruit.` are one group."""
    return normalize(name).casefold().rstrip(".")


def _named_group(line: Line) -> tuple[str, list[str]] | None:
    """The name and the words of `name: word word`."""
    for at, cell in enumerate(line.cells):
        name, colon, first = f"{cell} ".replace("：", ": ").partition(": ")
        if colon:
            words = list(filter(None, [first.strip(), *line.cells[at + 1 :]]))
            return " ".join([*line.cells[:at], name]), words[0].split() if len(words) == 1 else words
    return None
