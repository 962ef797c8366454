"""The rows of a CSV file whose layout is known."""

import csv
import io
from collections import deque
from collections.abc import Iterator
from itertools import chain

import numpy as np

from wordwell.errors import WordwellError
from wordwell.limits import Limits
from wordwell.text.files.charsets import line_blocks
from wordwell.text.formats.csv_layout import Layout
from wordwell.text.formats.separators import NO_MARK
from wordwell.text.formats.table import Batch, Table, Value

_Row = tuple[int, list[str]]
_SAMPLE_ROWS = 300


def csv_table(blocks: Iterator[str], layout: Layout, name: str, limits: Limits) -> Table:
    reader = _Reader(line_blocks(blocks, name, limits), layout, name, limits)
    first = reader.first_rows()
    sample: dict[str, list[Value]] = {
        field: [row[index] for _, row in first[:_SAMPLE_ROWS]] for index, field in enumerate(layout.names)
    }

    def values(field: str) -> Iterator[tuple[int, Value]]:
        index = layout.names.index(field)
        rows = chain(first, chain.from_iterable(map(reader.rows, reader.blocks)))
        return ((line, row[index]) for line, row in rows)

    def batches(fields: list[str]) -> Iterator[Batch]:
        indices = list(map(layout.names.index, fields))

        def batch_of(rows: list[_Row]) -> list[Batch]:
            return (
                [Batch.of_rows([(line, [row[at] for at in indices]) for line, row in rows])] if rows else []
            )

        yield from batch_of(first)
        for block in reader.blocks:
            batch = reader.regular_rows(block, indices)
            yield from [batch] if batch else batch_of(reader.rows(block))

    return Table("csv", name, sample, values, batches)


def csv_rows(blocks: Iterator[str], layout: Layout, name: str, limits: Limits) -> Iterator[_Row]:
    """Whole rows, which may be longer than the header."""
    reader = _Reader(line_blocks(blocks, name, limits), layout, name, limits, ragged=True)
    return chain.from_iterable(map(reader.rows, reader.blocks))


class _Reader:
    def __init__(
        self, blocks: Iterator[str], layout: Layout, name: str, limits: Limits, ragged: bool = False
    ) -> None:
        self._ragged = ragged
        self._blocks, self._layout, self._name, self._limits = blocks, layout, name, limits
        self._line, self._to_skip = 1, layout.rows_before_data
        self._left_over = ""
        self.blocks = iter(self._next_block, "")

    def _next_block(self) -> str:
        block, self._left_over = self._left_over or next(self._blocks, ""), ""
        return block

    def first_rows(self) -> list[_Row]:
        return next(filter(None, map(self.rows, self.blocks)), [])

    def rows(self, block: str) -> list[_Row]:
        """The block's rows that are not empty, padded to the table's width. The last may take in more."""
        waiting, size, start = deque(io.StringIO(block)), 0, self._line
        own_lines = len(waiting)

        def lines() -> Iterator[str]:
            nonlocal size
            while waiting or size:  # with a size, the reader is asking for the rest of a row
                if not waiting:
                    waiting.extend(io.StringIO(next(self._blocks, "")))
                if not waiting:
                    raise self._malformed("opens a quotation mark that is never closed")
                size += len(waiting[0])
                if size > self._limits.record_bytes:
                    what = f"The row at line {self._line:,} of {self._name}"
                    raise self._limits.exceeded("record_bytes", what, line=self._line)
                yield waiting.popleft()

        rows, width = [], len(self._layout.names)
        reader = csv.reader(lines(), **self._layout.dialect, skipinitialspace=True)
        for row in reader:
            if not any(map(str.strip, row)):
                pass
            elif self._to_skip:
                self._to_skip -= 1
            elif len(row) > width and not self._ragged and any(map(str.strip, row[width:])):
                raise self._malformed(f"has {len(row)} cells where the table has {width}")
            else:
                rows.append((self._line, row + [""] * (width - len(row))))
            size, self._line = 0, start + reader.line_num
            if reader.line_num >= own_lines:
                break
        self._left_over = "".join(waiting)
        return rows

    def regular_rows(self, block: str, indices: list[int]) -> Batch | None:
        """Some columns of a block by Arrow's far faster parser, if each line is one whole row."""
        import pyarrow
        from pyarrow import csv as arrow_csv

        layout = self._layout
        mark, quoting = layout.dialect["delimiter"], layout.dialect["quoting"]
        if mark == NO_MARK or "escapechar" in layout.dialect or self._pads_a_quote(block):
            return None
        names = list(map(str, range(len(layout.names))))
        wanted = {names[index]: pyarrow.string() for index in indices}
        data = (block + "\n").encode()  # the empty last row is lost if a quotation mark is left open
        count = int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord("\n"))) - 1
        try:
            table = arrow_csv.read_csv(
                pyarrow.BufferReader(data),
                arrow_csv.ReadOptions(column_names=names, use_threads=False, block_size=len(data) + 1),
                arrow_csv.ParseOptions(
                    delimiter=mark,
                    quote_char=quoting != csv.QUOTE_NONE and '"',
                    ignore_empty_lines=False,
                ),
                arrow_csv.ConvertOptions(include_columns=list(wanted), column_types=wanted, check_utf8=False),
            )
        except ValueError:
            return None
        if len(table) != count + 1:
            return None
        self._line += count
        columns = [table[names[index]].chunk(0)[:count] for index in indices]
        return Batch(columns, np.arange(self._line - count, self._line))

    def _pads_a_quote(self, block: str) -> bool:
        """Whether a quoted cell starts after spaces. Arrow would take its quotation marks for text."""
        dialect, stop = self._layout.dialect, 0
        while (found := block.find(' "', stop)) >= 0:
            start, stop = block.rfind("\n", 0, found) + 1, block.find("\n", found) + 1 or len(block)
            ours, arrows = (
                list(map(str.strip, next(csv.reader([block[start:stop]], **dialect, skipinitialspace=skips))))
                for skips in (True, False)
            )
            if ours != arrows:
                return True
        return False

    def _malformed(self, fault: str) -> WordwellError:
        return WordwellError(
            "bad_file",
            f"Line {self._line:,} of {self._name} {fault}. "
            "Mend its quoting, or upload the file with format=text.",
            line=self._line,
        )
