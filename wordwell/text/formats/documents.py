"""Each file of an upload as a document: its format and field are found, and its text is read in blocks."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

from wordwell.errors import WordwellError
from wordwell.limits import Limits
from wordwell.schema.corpora import CorpusFormat, ReadOptions, Separator
from wordwell.text.blocks import list_blocks, record_blocks, text_blocks
from wordwell.text.events.columns import plainly_events
from wordwell.text.files.charsets import Decoder, whole_lines
from wordwell.text.files.containers import EXCEL, PARQUET, Upload, is_readable, seekable, unreadable
from wordwell.text.formats.csv_layout import find_layout
from wordwell.text.formats.csv_rows import csv_table
from wordwell.text.formats.excel import sheets_as_csv
from wordwell.text.formats.fields import choose_field, is_prose
from wordwell.text.formats.json_lines import json_table, looks_like_json
from wordwell.text.formats.parquet import parquet_table
from wordwell.text.formats.sequences import find_separator, is_all_quoted, notes_at_top, split_keys
from wordwell.text.formats.table import Table, Value
from wordwell.text.formats.wrapping import is_wrapped, unwrap

_SAMPLE_CHARACTERS = 1 << 18
_NAMED_AS_TABLE = re.compile(r"\.[ct]sv(?:\.(?:gz|bz2|xz|zst))?$", re.IGNORECASE)
_NAMED_AS_TEXT = re.compile(r"\.(?:txt|md)$", re.IGNORECASE)
_OPENS_MARKUP = re.compile(r"\s*<(?:!doctype html|html[\s>]|\?xml\s)", re.IGNORECASE)


@dataclass(frozen=True)
class Document:
    format: CorpusFormat
    blocks: Iterator[bytes]
    listed: bool = False
    """The blocks hold lists of keys, and not text with whitespace."""
    field: str | None = None
    separator: Separator | None = None
    wrapped: bool = False
    decoder: Decoder | None = None
    table: Table | None = None
    """Of events or a catalogue, which have no blocks."""

    def facts(self) -> dict[str, Any]:
        """How the file has been read so far."""
        return {
            "format": self.format,
            "field": self.field or None,
            "encoding": self.decoder.encoding if self.decoder else None,
            "separator": self.separator,
            "wrapped": self.wrapped,
        }


def read_documents(upload: Upload) -> Iterator[Document]:
    """The upload's files that are not empty. Each must be read before the next is asked for."""
    options = upload.source.options
    for member in upload:
        if not is_readable(member):
            raise unreadable(member)
        reader = _Reader(member.name, options, upload.limits, upload.is_archive)
        if member.media_type == EXCEL:
            with seekable(member.stream) as file:
                for name, text in sheets_as_csv(file, member.name, upload):
                    yield from replace(reader, name=name, is_sheet=True).decoded(text)
        elif member.media_type == PARQUET or (options.format == "parquet" and not upload.is_archive):
            with seekable(member.stream) as file:
                if (table := parquet_table(file, member.name, upload.check_size)).sample:
                    yield reader.tabular(table)
        else:
            decoder = Decoder(member, options.encoding)
            yield from (replace(document, decoder=decoder) for document in reader.decoded(iter(decoder)))


@dataclass(frozen=True)
class _Reader:
    name: str
    options: ReadOptions
    limits: Limits
    in_archive: bool
    is_sheet: bool = False

    @property
    def items(self) -> bool:
        return self.options.format == "sequences"

    def decoded(self, blocks: Iterator[str]) -> Iterator[Document]:
        first = next(blocks, "")
        if not first:
            return
        sample = first
        if len(first) > _SAMPLE_CHARACTERS:
            sample = first[: first.rfind("\n", 0, _SAMPLE_CHARACTERS) + 1 or _SAMPLE_CHARACTERS]
        yield self._by_format(sample, chain([first], blocks))

    def _by_format(self, sample: str, blocks: Iterator[str]) -> Document:
        field, wrapped = self.options.field, self.options.wrapped
        asked = "text" if wrapped else self.options.format
        lines = whole_lines(blocks, self.name, self.limits)
        if asked == "jsonl" or (asked not in ("text", "csv", "parquet") and looks_like_json(sample)):
            return self.tabular(json_table(lines, self.name, self.limits))
        if asked is None and _OPENS_MARKUP.match(sample):
            raise WordwellError(
                "unsupported_format",
                f"{self.name} is HTML or XML. Take its text out first, or upload it with format=text "
                "to train on it with its markup.",
            )
        # Among thousands of short texts in an archive, some will line up like a table by chance.
        one_of_many_texts = self.in_archive and bool(_NAMED_AS_TEXT.search(self.name)) and "\t" not in sample
        if asked != "text" and (asked or field or not one_of_many_texts):
            named = not self.items and (self.is_sheet or bool(_NAMED_AS_TABLE.search(self.name)))
            expected = (
                asked in ("csv", "events", "items") or named or (field is not None and not self.in_archive)
            )
            layout = find_layout(sample, field or self.options.item, expected)
            # Sequences of one length line up like a table, so only a header makes them one.
            if layout and (expected or (layout.has_usual_header and layout.is_even) or not self.items):
                return self.tabular(csv_table(blocks, layout, self.name, self.limits))
        if not self.items:
            wrapped = is_wrapped(sample) if wrapped is None else wrapped
            return Document(
                "text", text_blocks(unwrap(blocks) if wrapped else blocks, self.limits), wrapped=wrapped
            )
        start = notes_at_top(sample)
        blocks = chain([next(blocks)[start:]], blocks)
        lines = whole_lines(blocks, self.name, self.limits)
        return self._written_keys(sample[start:], text_blocks(blocks, self.limits), lines)

    def tabular(self, table: Table) -> Document:
        asked = self.options.format
        if not any(table.sample.values()):
            return Document(table.format, iter(()))
        if asked in ("events", "items"):
            return Document(asked, iter(()), table=table)
        if not asked and not self.options.field and plainly_events(table):
            return Document("events", iter(()), table=table)
        field = choose_field(table.sample, self.options.field, self.name, self.items)
        values = (value for _, value in table.values(field))
        return self._field(table.format, field, table.sample[field], values)

    def _field(
        self, format: CorpusFormat, field: str, sample: list[Value], values: Iterable[Value]
    ) -> Document:
        """A list of short strings is a sequence of keys; a list of longer ones is text."""
        lists = ([value] if isinstance(value, str) else value for value in values)
        if any(isinstance(value, list) for value in sample) and (self.items or not is_prose(sample)):
            return Document("sequences", list_blocks(lists), True, field)
        texts = chain.from_iterable(lists)
        if not self.items:
            return Document(format, record_blocks(texts, self.limits), field=field)
        keys = self._written_keys("\n".join(map(str, sample)), record_blocks(texts, self.limits), texts)
        return replace(keys, field=field)

    def _written_keys(self, sample: str, as_blocks: Iterator[bytes], as_lines: Iterable[str]) -> Document:
        """Sequences written as text, given in two lazy forms of which one is read."""
        separator = self.options.separator or find_separator(sample)
        if separator == "space" and not is_all_quoted(sample):
            return Document("sequences", as_blocks, separator=separator)
        return Document("sequences", list_blocks(split_keys(as_lines, separator)), True, separator=separator)
