"""Lists as pandas, NumPy, R and databases print them into one cell."""

import ast
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace

from wordwell.errors import WordwellError
from wordwell.text.formats.table import Table, Value

_LIST = re.compile(
    r"""\s*(?:\w+\()?\[(.*)\](?:,\s*dtype=[^)]*)?\)?\s*|\s*c?\((.*)\)\s*|\s*\{(?!\s*["'][^"']*["']:)(.*)\}\s*""",
    re.DOTALL,
)
_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_WRAPPED = rf"(?:np|numpy)\.\w+\(({_QUOTED}|[^()]*)\)|u?({_QUOTED})"
_BETWEEN_COMMAS = re.compile(rf"{_WRAPPED}|([^,\s][^,]*)")
_BETWEEN_SPACES = re.compile(rf"{_WRAPPED}|(\S+)")
_MISSING = {"nan", "NaN", "None", "NULL", "null", "NA", "<NA>", "NaT"}

ListReader = Callable[[str], list[str]]


def list_reader(sample: Iterable[Value]) -> ListReader | None:
    """What gives the items of such a cell, if the sample's cells are printed lists."""
    cells = [cell for cell in sample if isinstance(cell, str) and cell.strip()]
    insides = [_inside(match) for match in map(_LIST.fullmatch, cells) if match]
    commas = any("," in re.sub(_QUOTED, "", inside) for inside in insides)
    keys = _BETWEEN_COMMAS if commas else _BETWEEN_SPACES
    plainly_lists = commas or any(re.match(r"""\s*['"\d-]\S*\s+\S|\s*['"]""", inside) for inside in insides)
    if len(insides) < 0.6 * len(cells) or not plainly_lists:
        return None

    def items(cell: str) -> list[str]:
        if not (match := _LIST.fullmatch(cell)):
            return [] if cell.strip() in _MISSING else [cell.strip()]  # R prints a list of one so
        written = ["".join(forms).strip() for forms in keys.findall(_inside(match))]
        if "..." in written:
            raise WordwellError(
                "bad_file",
                f"The list {cell[:60]!r} was cut short with '...' when it was printed. "
                "Save the table as Parquet or JSON Lines, which keep lists whole.",
            )
        return [_unquoted(key) for key in written if key not in _MISSING]

    return items


def with_lists(table: Table) -> Table:
    """The table with each column of printed lists as lists."""
    readers = {field: reader for field, cells in table.sample.items() if (reader := list_reader(cells))}

    def parsed(field: str, cell: Value) -> Value:
        return readers[field](cell) if isinstance(cell, str) else cell

    def values(field: str) -> Iterator[tuple[int, Value]]:
        cells = table.values(field)
        return ((line, parsed(field, cell)) for line, cell in cells) if field in readers else cells

    sample = dict(table.sample)
    for field in readers:  # a list that was cut short is refused only if its column is read
        sample[field] = [parsed(field, str(cell).replace("...", "")) for cell in sample[field]]
    return replace(table, sample=sample, values=values)


def _inside(match: re.Match[str]) -> str:
    return "".join(filter(None, match.groups()))


def _unquoted(key: str) -> str:
    if not re.fullmatch(_QUOTED, key):
        return key
    if "\\" in key:
        with suppress(SyntaxError, ValueError):
            return ast.literal_eval(key)
    return key[1:-1]
