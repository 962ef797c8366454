"""What CSV, JSON, Parquet and Excel files all are to a reader: named columns."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from wordwell.schema.corpora import CorpusFormat

Value = str | list[str]
"""A record's text in one field, or its list of keys."""


class Batch(NamedTuple):
    """Some rows, as one Arrow array for each column."""

    columns: list[Any]
    lines: np.ndarray

    @classmethod
    def of_rows(cls, rows: Sequence[tuple[int, Sequence[str]]]) -> Self:
        import pyarrow

        lines, cells = zip(*rows, strict=True)
        # JSON can spell half of a surrogate pair.
        columns = ([cell.encode(errors="replace") for cell in column] for column in zip(*cells, strict=True))
        return cls([pyarrow.array(column, pyarrow.string()) for column in columns], np.array(lines))


@dataclass(frozen=True)
class Table:
    """It can be read once, in one of two ways."""

    format: CorpusFormat
    name: str
    sample: dict[str, list[Value]]
    """The first values of each column."""
    values: Callable[[str], Iterator[tuple[int, Value]]]
    """One column, each value after the number of its line."""
    batches: Callable[[list[str]], Iterator[Batch]]


def as_text(value: Value) -> str:
    return value if isinstance(value, str) else ", ".join(value)


def text_column(column: Any) -> Any:
    """An Arrow column of any type as trimmed text, with "" for what is missing."""
    import pyarrow
    import pyarrow.compute as pc

    if column.type.num_fields:
        column = pyarrow.array([", ".join(map(str, cell or ())) for cell in column.to_pylist()], "string")
    elif pyarrow.types.is_floating(column.type):  # pandas makes floats of whole numbers beside a blank
        column = pc.if_else(pc.is_nan(column), None, column)
        with suppress(pyarrow.ArrowInvalid):
            column = column.cast("int64")
    elif isinstance(column.type, pyarrow.UuidType):
        column = pyarrow.array([cell and str(cell) for cell in column.to_pylist()], "string")
    is_text = not pyarrow.types.is_primitive(column.type)
    column = column.cast("string").fill_null("")
    return pc.ascii_trim_whitespace(column) if is_text else column
