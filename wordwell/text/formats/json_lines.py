"""JSON Lines as records. A file that is one array, or is indented, is read too."""

import contextlib
import io
import json
import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, islice
from typing import Any

from wordwell.errors import WordwellError
from wordwell.limits import Limits
from wordwell.text.formats.nested_fields import Numbered, field_of, first_records, read_field, sample_columns
from wordwell.text.formats.table import Batch, Table, as_text

# Numbers stay as they are written: the keys 1.10 and 1.1 are two items.
_JSON = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None, strict=False)
_OPENS_OBJECT = re.compile(r'\s*(?:\[\s*)?\{\s*"(?:[^"\\\n]|\\.)*+"\s*:|\s*\[\s*\[\s*["\d]')
_OPENS_DOCUMENT = re.compile(r"\s*(?:\[\s*[\[{]|[\[{]\s*$)")
_SPACE = re.compile(r"\s*")
_BATCH_ROWS = 1 << 14
_NOTES = ("#", "//", "```")


def looks_like_json(sample: str) -> bool:
    head = [
        line for line in sample.lstrip().split("\n", 50)[:50] if line.strip() and not line.startswith(_NOTES)
    ]
    if _OPENS_OBJECT.match("\n".join(head)) or 2 * sum(
        bool(_OPENS_OBJECT.match(line)) for line in head
    ) > len(head):
        return True
    first_line = head[0] if head else ""
    with contextlib.suppress(ValueError, RecursionError):
        # "[1]" alone may as well be a footnote, or a page number.
        return (
            first_line.startswith("[")
            and ("," in first_line or '"' in first_line)
            and bool(_JSON.decode(first_line))
        )
    return False


def json_table(lines: Iterator[str], name: str, limits: Limits) -> Table:
    rest = _records(lines, name, limits)
    sample = first_records(rest)
    if len(sample) == 1 and (rows := _frame_rows(sample[0][1])):
        rest = chain(enumerate(rows, 1), rest)
        sample = first_records(rest)
    records = chain(sample, rest)

    def batches(fields: list[str]) -> Iterator[Batch]:
        rows = ((line, [as_text(field_of(record, field)) for field in fields]) for line, record in records)
        while some := list(islice(rows, _BATCH_ROWS)):
            yield Batch.of_rows(some)

    return Table("jsonl", name, sample_columns(sample) or {"": []}, partial(read_field, records), batches)


def _frame_rows(whole: Any) -> list[Any]:
    """The rows of a whole table in one object, in the ways that pandas writes one."""
    if not isinstance(whole, dict) or not whole:
        return []
    if whole.keys() - {"index"} == {"columns", "data"} and all(
        isinstance(each, list) for each in whole.values()
    ):
        names = list(map(str, whole["columns"]))
        return [dict(zip(names, row, strict=False)) for row in whole["data"] if isinstance(row, list)]
    if not all(isinstance(inner, dict) for inner in whole.values()):
        return []
    labels = next(iter(whole.values()))
    if all(map(str.isdecimal, whole)):
        return list(whole.values())
    alike = len(whole) > 1 and all(column.keys() == labels.keys() for column in whole.values())
    if not (all(map(str.isdecimal, labels)) or alike):
        return []
    if alike and len(whole) > len(labels) and not all(map(str.isdecimal, labels)):  # records by their ids
        return list(whole.values())
    return [{name: column.get(label) for name, column in whole.items()} for label in labels]


def _records(lines: Iterator[str], name: str, limits: Limits) -> Iterator[Numbered]:
    """The value on each line. A file that is one array, or is indented, is read whole within the limit."""
    first = True
    for number, line in enumerate(lines, 1):
        if line.isspace() or line.startswith(_NOTES):
            continue
        try:
            if first and _OPENS_DOCUMENT.match(line):
                yield from _document_records(chain([line], lines), number, name, limits)
            else:
                yield number, _JSON.decode(line)
        except (ValueError, RecursionError) as error:
            if first and isinstance(error, json.JSONDecodeError):
                number += error.doc.count("\n", 0, min(error.pos, len(error.doc.rstrip())))
            fault = getattr(error, "msg", "nested too deeply")
            raise WordwellError(
                "bad_file",
                f"Line {number:,} of {name} is not valid JSON ({fault}). "
                "Mend it, or upload the file with format=text.",
                line=number,
            ) from None
        first = False


def _document_records(
    lines: Iterable[str], line_number: int, name: str, limits: Limits
) -> Iterator[Numbered]:
    """Each record bears the line on which the value that holds it begins."""
    text = io.StringIO()
    for line in lines:
        text.write(line)
        if text.tell() > limits.record_bytes:
            raise limits.exceeded("record_bytes", f"{name}, which is JSON but not one record a line,")
    document = text.getvalue()
    position = len(document) - len(document.lstrip())
    while position < len(document):
        start = position
        value, position = _JSON.raw_decode(document, position)
        position = _SPACE.match(document, position).end()  # type: ignore[union-attr]
        yield from ((line_number, record) for record in (value if isinstance(value, list) else [value]))
        line_number += document.count("\n", start, position)
