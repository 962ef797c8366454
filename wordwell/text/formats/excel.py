"""The sheets of an Excel workbook as CSV text, so that they are read as any table is."""

import csv
import io
import zipfile
from collections.abc import Iterator
from itertools import islice
from typing import IO, Any

from python_calamine import CalamineError, CalamineWorkbook

from wordwell.errors import WordwellError
from wordwell.text.files.containers import Upload
from wordwell.text.memory import check_memory

_BLOCK_ROWS = 4096
_MEMORY_PER_XML_BYTE = 2  # a sheet is held whole, in cells that are about as large as their XML


def sheets_as_csv(file: IO[bytes], name: str, upload: Upload) -> Iterator[tuple[str, Iterator[str]]]:
    """The largest sheet and all that begin with the same row, each with its name. The rest are skipped."""
    try:
        unpacked = sum(entry.file_size for entry in zipfile.ZipFile(file).infolist())
        upload.check_size(unpacked)
        check_memory(_MEMORY_PER_XML_BYTE * unpacked, f"The workbook {name}", "Save it as CSV", upload.limits)
        file.seek(0)
        book = CalamineWorkbook.from_filelike(file)
        every = (book.get_sheet_by_name(title, load_merged_cells=False) for title in book.sheet_names)
        sheets = [sheet for sheet in every if sheet.start]
    except (CalamineError, zipfile.BadZipFile) as error:
        raise WordwellError(
            "bad_file", f"{name} cannot be read as a workbook ({error}). Save it again, or as CSV."
        ) from None
    largest = max(sheets, key=lambda sheet: sheet.height, default=None)
    for sheet in sheets:
        label = name if len(sheets) == 1 else f"{name}, sheet {sheet.name}"
        if largest and sheet.to_python(nrows=1) == largest.to_python(nrows=1):
            yield label, _as_csv(sheet.iter_rows())
        else:
            upload.skipped.append(label)


def _as_csv(rows: Iterator[list[Any]]) -> Iterator[str]:
    while some := list(islice(rows, _BLOCK_ROWS)):
        text = io.StringIO()
        csv.writer(text, lineterminator="\n").writerows(map(_as_shown, row) for row in some)
        yield text.getvalue()


def _as_shown(cell: Any) -> Any:
    """Excel stores every number as a float."""
    return int(cell) if isinstance(cell, float) and cell.is_integer() else cell
