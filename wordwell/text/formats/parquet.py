"""Parquet files as records, unpacked a few rows at a time."""

from collections.abc import Callable, Iterator
from typing import IO, Any

import numpy as np

from wordwell.errors import WordwellError
from wordwell.limits import MIB
from wordwell.text.formats.nested_fields import first_records, read_field, sample_columns
from wordwell.text.formats.table import Batch, Table, Value

_BATCH_ROWS, _BATCH_BYTES = 1024, 16 * MIB
# A row group states its size, but not how that is spread over its rows. In a large one, any may be huge.
_LARGE_GROUP_BYTES, _CAUTIOUS_ROWS = 256 * MIB, 32
_COLUMN_BATCH_ROWS = 1 << 17  # for columns that never become Python objects
_VALUE_BYTES = 8  # a number, or a string's offset


def parquet_table(file: IO[bytes], name: str, check_size: Callable[[int], None]) -> Table:
    """A seekable file as a table. Past its first rows, only the columns that are asked for are read."""

    def values(field: str) -> Iterator[tuple[int, Value]]:
        return read_field(enumerate(parquet_records(file, name, check_size, field), 1), field)

    def batches(fields: list[str]) -> Iterator[Batch]:
        first = 1
        for batch in _batches(file, name, check_size, fields, _COLUMN_BATCH_ROWS):
            yield Batch([_nested(batch, field) for field in fields], np.arange(first, first + len(batch)))
            first += len(batch)

    sample = sample_columns(first_records(enumerate(parquet_records(file, name, check_size))))
    return Table("parquet", name, sample, values, batches)


def parquet_records(
    file: IO[bytes], name: str, check_size: Callable[[int], None], field: str | None = None
) -> Iterator[Any]:
    """The rows of a seekable file: whole, or only the column that holds `field`."""
    for batch in _batches(file, name, check_size, None if field is None else [field], _BATCH_ROWS):
        columns = dict(zip(batch.schema.names, map(_python_values, batch.columns), strict=True))
        yield from (dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True))


def _python_values(column: Any) -> list[Any]:
    try:
        return column.to_pylist()
    except (OverflowError, ValueError):  # Python has no such date
        if column.type.num_fields == 0 or not hasattr(column, "field"):
            return [None] * len(column)
        parts = zip(*map(_python_values, column.flatten()), strict=True)
        return [dict(zip(column.type.names, part, strict=True)) for part in parts]


def _nested(batch: Any, field: str) -> Any:
    import pyarrow

    table = pyarrow.table(batch)
    while field not in table.column_names and (flat := table.flatten()).schema != table.schema:
        table = flat
    return table[field].combine_chunks()


def _batches(
    file: IO[bytes], name: str, check_size: Callable[[int], None], fields: list[str] | None, usual_rows: int
) -> Iterator[Any]:
    import pyarrow

    try:
        table = _open(file)
        groups = map(table.metadata.row_group, range(table.num_row_groups))
        check_size(sum(group.total_byte_size for group in groups))
        unpacked, rows = 0, 1  # it unpacks to more than the stated sizes where a column repeats its values
        columns = _columns_of(table, fields)
        for group in range(table.num_row_groups):
            most = _most_rows(file, table, group, columns, usual_rows)
            for packed in table.reader.iter_batches(min(rows, most), [group], columns, use_threads=False):
                batch = _with_plain_columns(packed)
                unpacked += batch.nbytes
                check_size(unpacked)
                fitting = len(batch) * _BATCH_BYTES // (batch.nbytes + 1)
                rows = max(1, min(fitting, 2 * rows, most))
                table.reader.set_batch_size(rows)
                yield batch
    except (pyarrow.ArrowException, OSError, ValueError) as error:
        raise WordwellError(
            "bad_file", f"{name} cannot be read as Parquet ({error}). Write it and upload it again."
        ) from None


def _open(file: IO[bytes], **options: Any) -> Any:
    from pyarrow.parquet import ParquetFile

    return ParquetFile(file, buffer_size=MIB, pre_buffer=False, **options)


def _columns_of(table: Any, fields: list[str] | None) -> list[int]:
    """The stored columns under the top-level ones that hold `fields`."""
    return [
        column
        for column, (top, *_) in enumerate(table.reader.column_paths)
        if fields is None or any(field == top or field.startswith(f"{top}.") for field in fields)
    ]


def _most_rows(file: IO[bytes], table: Any, group: int, columns: list[int], usual_rows: int) -> int:
    """How many of a group's rows may be unpacked at once, however small those before them were."""
    stated = table.metadata.row_group(group)
    repeated = 0  # bytes that any row may take from dictionaries, which the stated size counts once
    uneven = 0  # bytes that may all lie in a few rows
    for column in columns:
        chunk = stated.column(column)
        uneven += chunk.total_uncompressed_size + _VALUE_BYTES * chunk.num_values
        if chunk.physical_type != "BYTE_ARRAY" or not chunk.num_values:
            continue
        if any("DICTIONARY" in encoding for encoding in chunk.encodings):
            longest = _longest_entry(file, table, group, column)
            repeated += longest * chunk.num_values // max(1, stated.num_rows)
            uneven += longest * (chunk.num_values - stated.num_rows)  # the later elements of lists
        if "DELTA_BYTE_ARRAY" in chunk.encodings:  # each value may repeat all of the one before
            uneven += chunk.total_uncompressed_size * chunk.num_values
    most = _CAUTIOUS_ROWS if uneven > _LARGE_GROUP_BYTES else usual_rows
    return max(1, min(most, _BATCH_BYTES // (repeated + 1)))


def _longest_entry(file: IO[bytes], table: Any, group: int, column: int) -> int:
    """The longest string in a column's dictionary, which comes whole with its first value."""
    import pyarrow.compute

    coded = _open(file, metadata=table.metadata, read_dictionary=[column], arrow_extensions_enabled=False)
    for batch in coded.reader.iter_batches(1, [group], [column], use_threads=False):
        values = batch.column(0)
        while values.type.num_fields:
            values = values.field(0) if pyarrow.types.is_struct(values.type) else values.values
        if not pyarrow.types.is_dictionary(values.type):  # decimals are stored as bytes too
            break
        if len(values):
            return pyarrow.compute.max(pyarrow.compute.binary_length(values.dictionary)).as_py() or 0
        coded.reader.set_batch_size(_CAUTIOUS_ROWS)  # only empty lists so far
    return 0


def _with_plain_columns(batch: Any) -> Any:
    """A categorical column brings its whole dictionary with each batch, which is not the size of its rows."""
    from pyarrow.types import is_dictionary

    for at, column in enumerate(batch.columns):
        if is_dictionary(column.type):
            batch = batch.set_column(at, batch.schema.names[at], column.dictionary_decode())
    return batch
