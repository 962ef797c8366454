"""Parquet files as records, unpacked a few rows at a time."""

from collections.abc import Callable, Iterator
from typing import IO, Any

from wordwell.errors import WordwellError
from wordwell.limits import MIB

_BATCH_ROWS, _BATCH_BYTES = 1024, 16 * MIB
# A row group states its size, but not how that is spread over its rows. In a large one, any may be huge.
_LARGE_GROUP_BYTES, _CAUTIOUS_ROWS = 256 * MIB, 32
_VALUE_BYTES = 8  # a number, or a string's offset


def parquet_records(
    file: IO[bytes], name: str, check_size: Callable[[int], None], field: str | None = None
) -> Iterator[Any]:
    """The rows of a seekable file: whole, or only the column that holds `field`."""
    try:
        import pyarrow
    except ImportError:
        raise WordwellError(
            "unsupported_format",
            f"{name} is a Parquet file. To read those, run: pip install 'wordwell[parquet]'",
        ) from None
    try:
        table = _open(file)
        groups = map(table.metadata.row_group, range(table.num_row_groups))
        check_size(sum(group.total_byte_size for group in groups))
        unpacked, rows = 0, 1  # it unpacks to more than the stated sizes where a column repeats its values
        columns = _columns_of(table, field)
        for group in range(table.num_row_groups):
            most = _most_rows(file, table, group, columns)
            for packed in table.reader.iter_batches(min(rows, most), [group], columns, use_threads=False):
                batch = _with_plain_columns(packed)
                unpacked += batch.nbytes
                check_size(unpacked)
                fitting = len(batch) * _BATCH_BYTES // (batch.nbytes + 1)
                rows = max(1, min(fitting, 2 * rows, most))
                table.reader.set_batch_size(rows)
                yield from batch.to_pylist()
    except (pyarrow.ArrowException, OSError, ValueError) as error:
        raise WordwellError(
            "bad_file", f"{name} cannot be read as Parquet ({error}). Write it and upload it again."
        ) from None


def _open(file: IO[bytes], **options: Any) -> Any:
    from pyarrow.parquet import ParquetFile

    return ParquetFile(file, buffer_size=MIB, pre_buffer=False, **options)


def _columns_of(table: Any, field: str | None) -> list[int]:
    """The stored columns under the top-level one that holds `field`."""
    return [
        column
        for column, (top, *_) in enumerate(table.reader.column_paths)
        if field is None or field == top or field.startswith(f"{top}.")
    ]


def _most_rows(file: IO[bytes], table: Any, group: int, columns: list[int]) -> int:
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
    most = _CAUTIOUS_ROWS if uneven > _LARGE_GROUP_BYTES else _BATCH_ROWS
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
