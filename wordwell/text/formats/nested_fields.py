"""The fields of JSON or Parquet records. Nested ones have dotted names."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from wordwell.limits import MIB
from wordwell.text.formats.table import Value

Numbered = tuple[int, Any]
"""A record, after the number of its line."""

_DEEPEST_FIELD = 8
_SAMPLE_RECORDS, _SAMPLE_CHARACTERS = 200, 16 * MIB


def first_records(records: Iterator[Numbered]) -> list[Numbered]:
    """Enough to choose a field by, and fewer if they are large."""
    sample, size = [], 0
    for record in islice(records, _SAMPLE_RECORDS):
        sample.append(record)
        if (size := size + len(str(record))) > _SAMPLE_CHARACTERS:
            break
    return sample


def sample_columns(records: Iterable[Numbered]) -> dict[str, list[Value]]:
    """The values of each field. A record that is a bare string or list has the one field ""."""
    columns = defaultdict(list)
    for _, record in records:
        for field, value in _fields(record).items():
            columns[field].append(value)
    return dict(columns)


def read_field(records: Iterable[Numbered], field: str) -> Iterator[tuple[int, Value]]:
    """One field's value in each record, with its line."""
    return ((line, field_of(record, field)) for line, record in records)


def field_of(record: Any, field: str) -> Value:
    """Empty where the field is missing."""
    value = record.get(field) if isinstance(record, dict) else None
    return value if isinstance(value, str) else _fields(record).get(field, "")


def _fields(value: Any, name: str = "", depth: int = 0) -> dict[str, Value]:
    if value is None or depth > _DEEPEST_FIELD:
        return {name: ""}
    if isinstance(value, dict):
        parts = (_fields(inner, f"{name}.{key}" if name else key, depth + 1) for key, inner in value.items())
        return {field: inner for part in parts for field, inner in part.items()}
    if not isinstance(value, list):
        return {name: value.decode(errors="replace") if isinstance(value, bytes) else str(value)}
    if set(map(type, value)) <= {str, int}:
        return {name: list(map(str, value))}
    if name.endswith("text") and all(isinstance(_span_text(span), str) for span in value):
        return {name: "".join(map(_span_text, value))}
    lists: dict[str, Any] = defaultdict(list)
    for element in value:
        for field, inner in _fields(element, name, depth + 1).items():
            lists[field] += [inner] if isinstance(inner, str) else inner
    return lists


def _span_text(span: Any) -> Any:
    """Formatted text is a list of spans, each a string or an object with a text of its own."""
    return span.get("text") if isinstance(span, dict) else span
