"""A catalogue: one item a row, with its title and attributes."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from wordwell.errors import WordwellError
from wordwell.limits import Limits
from wordwell.text.events.columns import headed_as, required_column
from wordwell.text.files.containers import Upload
from wordwell.text.files.source import Source
from wordwell.text.formats.documents import read_documents
from wordwell.text.formats.table import Table, text_column
from wordwell.text.memory import check_memory

_CELL_BYTES = 64  # a Python string and its place in a list, less its characters
_PREVIEWED_ROWS = 20


@dataclass(frozen=True)
class Catalogue:
    keys: list[str]
    """Distinct, and as written. Of rows with the same key, the first is kept."""
    columns: dict[str, list[str]]
    """Every other column by its heading, with "" for a blank cell."""
    title: str | None
    """The heading of the titles, if that is plain."""


def read_catalogue(source: Source, limits: Limits) -> Catalogue:
    if source.options.format not in (None, "items"):
        raise WordwellError(
            "invalid_request", f"{source.name} is no catalogue. Upload one with format=items.", param="items"
        )
    source = Source(source.path, source.options.model_copy(update={"format": "items"}))
    keys: dict[str, None] = {}
    columns: dict[str, list[str]] = {}
    title, size = None, 0
    with Upload(source, limits) as upload:
        for table in (document.table for document in read_documents(upload) if document.table):
            item, others, its_title = _columns(table, upload)
            title = title or its_title
            filled = [columns.setdefault(heading, [""] * len(keys)) for heading in others]
            for key, *cells in _rows(table, [item, *others]):
                if key not in keys:
                    keys[key] = None
                    for column, cell in zip(filled, cells, strict=True):
                        column.append(cell)
                    size += sum(map(len, cells)) + _CELL_BYTES * (len(cells) + 2)
                    if len(keys) % 4096 == 0:
                        check_memory(size, "The catalogue", "Leave out its long columns", limits)
            for column in columns.values():
                column += [""] * (len(keys) - len(column))
    if not keys:
        raise WordwellError("bad_file", f"{source.name} lists no item. Write one item a row.", param="items")
    return Catalogue(list(keys), columns, title)


def first_items(table: Table, upload: Upload) -> tuple[dict[str, str], list[list[str]]]:
    """For a preview: the columns of the key and the title, and the first rows, each with its key first."""
    item, others, title = _columns(table, upload)
    rows = [[cell[:200] for cell in row] for row in islice(_rows(table, [item, *others]), _PREVIEWED_ROWS)]
    return {"item": item} | ({"title": title} if title else {}), rows


def _columns(table: Table, upload: Upload) -> tuple[str, list[str], str | None]:
    asked = upload.source.options.item
    if not asked and not (set(headed_as(table, "item")) - set(headed_as(table, "title"))):
        asked = next((heading for heading in table.sample if heading.lower() in ("id", "key", "code")), None)
    item = required_column(table, "item", asked)
    titles = [heading for heading in headed_as(table, "title") if heading != item]
    return item, [heading for heading in table.sample if heading != item], next(iter(titles), None)


def _rows(table: Table, fields: list[str]) -> Iterator[tuple[str, ...]]:
    """Those with a key, which is the first of the fields."""
    for batch in table.batches(fields):
        rows = zip(*(text_column(column).to_pylist() for column in batch.columns), strict=True)
        yield from (row for row in rows if row[0])
