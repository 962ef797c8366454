"""Printing: tables on a terminal, tab-separated rows in a pipe, or JSON. A word is only ever text."""

import json
import re
import sys
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import datetime
from typing import Any

import typer

# Control codes, which a terminal obeys, and the marks that break lines or reorder those around them.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """Unsafe characters are spelt as JSON spells them, so JSON stays valid and means the same."""
    return _UNSAFE.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def tell(line: str = "") -> None:
    """A remark for the person, which a script that reads the output does not get."""
    print(printable(line), file=sys.stderr, flush=True)


def print_json(value: Any) -> None:
    """One line, of plain data or a pydantic model."""
    plain = value if isinstance(value, dict) else value.model_dump(mode="json")
    print(printable(json.dumps(plain, ensure_ascii=False)))


def print_row(row: Iterable[object]) -> None:
    print("\t".join(map(_cell, row)))


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Only a terminal gets the header and aligned columns. No cell is cut, so that ids can be copied."""
    if not sys.stdout.isatty():
        for row in rows:
            print_row(row)
        return
    from rich.cells import cell_len  # scripts do not wait for it

    rows = list(rows)
    numeric = [any(isinstance(row[at], int | float) for row in rows) for at in range(len(header))]
    lines = [list(header), *([_cell(value, "{:,}") for value in row] for row in rows)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    for number, line in enumerate(lines):
        gaps = [" " * (width - cell_len(cell)) for cell, width in zip(line, widths, strict=True)]
        cells = [
            gap + cell if right else cell + gap for cell, gap, right in zip(line, gaps, numeric, strict=True)
        ]
        text = "  ".join(cells).rstrip()
        print(text if number else typer.style(text, bold=True))


def print_records(records: Iterable[Any], fields: Sequence[str], as_json: bool) -> None:
    """Some fields of pydantic models as a table, or all of them as JSON."""
    if as_json:
        for record in records:
            print_json(record)
    else:
        print_table(fields, ([getattr(record, field) for field in fields] for record in records))


def print_facts(facts: Mapping[str, object]) -> None:
    """A name and its value on each line; what is empty is left out."""
    width = max(map(len, facts))
    for name, value in facts.items():
        if text := _cell(value, "{:,}"):
            print(f"{name:{width}}  {text}")


@contextmanager
def warnings_as_notes() -> Iterator[None]:
    with warnings.catch_warnings(record=True, action="always", category=UserWarning) as caught:
        yield
    for warning in caught or ():
        tell(str(warning.message))


def _cell(value: object, whole_number: str = "{}") -> str:
    match value:
        case None:
            return ""
        case bool():
            return "yes" if value else "no"
        case int():
            return whole_number.format(value)
        case float():
            return f"{value:.4f}"
        case list():
            return ", ".join(_cell(each) for each in value)
        case datetime():
            return f"{value.astimezone():%Y-%m-%d %H:%M}"
    return printable(str(value))
