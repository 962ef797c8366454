"""JSON Lines and Parquet, as records whose nested fields have dotted names."""

import contextlib
import io
import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import IO, Any

from wordwell.errors import WordwellError
from wordwell.limits import MIB, Limits
from wordwell.text.fields import Value

# Numbers stay as they are written: the keys 1.10 and 1.1 are two items.
_JSON = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None, strict=False)
_OPENS_OBJECT = re.compile(r'\s*(?:\[\s*)?\{\s*"(?:[^"\\\n]|\\.)*+"\s*:|\s*\[\s*\[\s*["\d]')
_OPENS_DOCUMENT = re.compile(r"\s*(?:\[\s*[\[{]|[\[{]\s*$)")
_SPACE = re.compile(r"\s*")
_NOTES = ("#", "//", "```")
_DEEPEST_FIELD = 8
_PARQUET_BATCH_ROWS, _PARQUET_BATCH_BYTES = 1024, 16 * MIB
_SAMPLE_RECORDS, _SAMPLE_CHARACTERS = 200, 16 * MIB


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


def json_records(lines: Iterator[str], name: str, limits: Limits) -> Iterator[Any]:
    """The value on each line. A file that is one array, or is indented, is read whole within the limit."""
    first = True
    for number, line in enumerate(lines, 1):
        if line.isspace() or line.startswith(_NOTES):
            continue
        try:
            if first and _OPENS_DOCUMENT.match(line):
                yield from _document_records(chain([line], lines), name, limits)
            else:
                yield _JSON.decode(line)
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


def _document_records(lines: Iterable[str], name: str, limits: Limits) -> Iterator[Any]:
    text = io.StringIO()
    for line in lines:
        text.write(line)
        if text.tell() > limits.record_bytes:
            raise limits.exceeded("record_bytes", f"{name}, which is JSON but not one record a line,")
    document = text.getvalue()
    position = len(document) - len(document.lstrip())
    while position < len(document):
        value, position = _JSON.raw_decode(document, position)
        position = _SPACE.match(document, position).end()  # type: ignore[union-attr]
        yield from value if isinstance(value, list) else [value]


def parquet_records(
    file: IO[bytes], name: str, check_size: Callable[[int], None], field: str | None = None
) -> Iterator[Any]:
    """The rows of a seekable file: whole, or only the column that holds `field`."""
    try:
        import pyarrow.parquet
    except ImportError:
        raise WordwellError(
            "unsupported_format",
            f"{name} is a Parquet file. To read those, run: pip install 'wordwell[parquet]'",
        ) from None
    try:
        table = pyarrow.parquet.ParquetFile(file, buffer_size=MIB, pre_buffer=False)
        columns = [
            column
            for column in table.schema_arrow.names
            if field is None or field == column or field.startswith(f"{column}.")
        ]
        groups = map(table.metadata.row_group, range(table.num_row_groups))
        check_size(sum(group.total_byte_size for group in groups))
        unpacked = 0  # more than the stated sizes, where a column repeats its values
        for batch in table.iter_batches(1, columns=columns, use_threads=False):
            unpacked += batch.nbytes
            check_size(unpacked)
            # Nothing in the file says how large its rows are once unpacked, so each batch sizes the next.
            fitting = len(batch) * _PARQUET_BATCH_BYTES // (batch.nbytes + 1)
            table.reader.set_batch_size(max(1, min(fitting, 2 * len(batch), _PARQUET_BATCH_ROWS)))
            yield from batch.to_pylist()
    except (pyarrow.ArrowException, OSError, ValueError) as error:
        raise WordwellError(
            "bad_file", f"{name} cannot be read as Parquet ({error}). Write it and upload it again."
        ) from None


def first_records(records: Iterator[Any]) -> list[Any]:
    """Enough to choose a field by, and fewer if they are large."""
    sample, size = [], 0
    for record in islice(records, _SAMPLE_RECORDS):
        sample.append(record)
        if (size := size + len(str(record))) > _SAMPLE_CHARACTERS:
            break
    return sample


def sample_columns(records: Iterable[Any]) -> dict[str, list[Value]]:
    """The values of each field. A record that is a bare string or list has the one field ""."""
    columns = defaultdict(list)
    for record in records:
        for field, value in _fields(record).items():
            columns[field].append(value)
    return dict(columns)


def read_field(records: Iterable[Any], field: str) -> Iterator[Value]:
    """One field's value in each record; "" where it is missing."""
    for record in records:
        value = record.get(field) if isinstance(record, dict) else None
        yield value if isinstance(value, str) else _fields(record).get(field, "")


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
    lists: dict[str, Any] = defaultdict(list)
    for element in value:
        for field, inner in _fields(element, name, depth + 1).items():
            lists[field] += [inner] if isinstance(inner, str) else inner
    return lists
