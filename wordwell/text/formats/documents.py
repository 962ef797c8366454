"""Each file of an upload as a document: its format and field are found, and its text is read in blocks."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, repeat
from typing import Any

from wordwell.errors import WordwellError
from wordwell.schema.corpora import CorpusFormat, Separator
from wordwell.text.blocks import batches, list_blocks, record_blocks, text_blocks
from wordwell.text.events.columns import plainly_events
from wordwell.text.files.charsets import Decoder, whole_lines
from wordwell.text.files.containers import EXCEL, PARQUET, Upload, is_readable, seekable, unreadable
from wordwell.text.formats import mediawiki, misreading
from wordwell.text.formats.csv_layout import Layout, find_layout
from wordwell.text.formats.csv_rows import csv_rows, csv_table
from wordwell.text.formats.excel import sheets_as_csv
from wordwell.text.formats.fields import ask_for_field, choose_field, is_prose
from wordwell.text.formats.json_lines import json_table, looks_like_json
from wordwell.text.formats.parquet import parquet_table
from wordwell.text.formats.printed_lists import list_reader, with_lists
from wordwell.text.formats.sequences import (
    are_baskets,
    first_lines,
    is_all_quoted,
    item_columns,
    key_separator,
    notes_at_top,
    split_keys,
)
from wordwell.text.formats.table import Table, Value
from wordwell.text.formats.wrapping import is_wrapped, unwrap
from wordwell.text.read_ahead import read_ahead

_SAMPLE_CHARACTERS = 1 << 18
_NAMED_AS_TABLE = re.compile(r"\.[ct]sv(?:\.(?:gz|bz2|xz|zst))?$", re.IGNORECASE)
_NAMED_AS_TEXT = re.compile(r"\.(?:txt|md)$", re.IGNORECASE)
_FILES_CHECKED = 20  # of an archive, for signs of a misreading


@dataclass(frozen=True)
class Document:
    format: CorpusFormat
    blocks: Iterator[bytes]
    listed: bool = False
    """The blocks hold lists of keys, and not text with whitespace."""
    field: str | None = None
    separator: Separator | None = None
    wrapped: bool = False
    name: str = ""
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
    for number, member in enumerate(upload):
        if not is_readable(member):
            raise unreadable(member)
        reader = _Reader(member.name, upload, checks=number < _FILES_CHECKED)
        if member.media_type == EXCEL:
            with seekable(member.stream) as file:
                for name, text in sheets_as_csv(file, member.name, upload):
                    yield from _Reader(name, upload, is_sheet=True).decoded(text)
        elif member.media_type == PARQUET or (options.format == "parquet" and not upload.is_archive):
            with seekable(member.stream) as file:
                if (table := parquet_table(file, member.name, upload.check_size)).sample:
                    yield replace(reader.tabular(table), name=member.name)
        else:
            decoder = Decoder(member, options.encoding)
            yield from (replace(document, decoder=decoder) for document in reader.decoded(iter(decoder)))


class _Reader:
    def __init__(self, name: str, upload: Upload, checks: bool = True, is_sheet: bool = False) -> None:
        self._name, self._upload, self._checks = name, upload, checks
        self._options, self._limits = upload.source.options, upload.limits
        self._items = self._options.format == "sequences"
        self._named_as_table = is_sheet or bool(_NAMED_AS_TABLE.search(name))

    def decoded(self, blocks: Iterator[str]) -> Iterator[Document]:
        sample = first = next(blocks, "")
        if len(first) > _SAMPLE_CHARACTERS:
            sample = first[: first.rfind("\n", 0, _SAMPLE_CHARACTERS) + 1 or _SAMPLE_CHARACTERS]
        if first:
            yield replace(self._by_format(sample, chain([first], blocks)), name=self._name)

    def _by_format(self, sample: str, blocks: Iterator[str]) -> Document:
        name, limits, field = self._name, self._limits, self._options.field
        asked = "text" if self._options.wrapped else self._options.format
        if asked == "text":
            return self._text(sample, blocks)
        if asked == "mediawiki" or (not asked and mediawiki.is_dump(sample)):
            articles = mediawiki.article_texts(
                read_ahead(block for block in blocks), name, limits, self._upload.omissions
            )
            return Document("mediawiki", text_blocks(map("".join, batches(articles)), limits))
        if asked == "jsonl" or (asked not in ("csv", "parquet") and looks_like_json(sample)):
            return self.tabular(json_table(whole_lines(blocks, name, limits), name, limits))
        if not asked and mediawiki.is_xml(sample):
            raise WordwellError(
                "unsupported_format",
                f"{name} is HTML or XML. Take its text out first, or upload it with format=text "
                "to train on all that stands between its tags.",
            )
        # Among thousands of short texts in an archive, some will line up like a table by chance.
        in_archive = self._upload.is_archive
        if not (asked or field) and in_archive and _NAMED_AS_TEXT.search(name) and "\t" not in sample:
            return self._text(sample, blocks)
        expected = asked in ("csv", "events", "items") or (field is not None and not in_archive)
        named = self._named_as_table and not self._items
        layout = find_layout(sample, field or self._options.item, expected or named)
        if layout and not expected and (columns := item_columns(layout, self._items)):
            return self._sequences(sample, blocks, layout, columns)
        # Sequences of one length line up like a table, so only a header makes them one.
        headed = layout and layout.has_usual_header and (layout.is_even or not self._items)
        if not (expected or headed) and (self._items or (not in_archive and are_baskets(sample))):
            return self._sequences(sample, blocks)
        return self.tabular(csv_table(blocks, layout, name, limits)) if layout else self._text(sample, blocks)

    def _text(self, sample: str, blocks: Iterator[str]) -> Document:
        if self._checks and not (self._options.format or self._options.wrapped):
            self._upload.warn(misreading.frame_warnings(sample, self._name, not self._upload.is_archive))
        if self._checks:
            self._upload.warn(misreading.split_warnings(sample, self._name))
        wrapped = is_wrapped(sample) if self._options.wrapped is None else self._options.wrapped
        return Document(
            "text", text_blocks(unwrap(blocks) if wrapped else blocks, self._limits), wrapped=wrapped
        )

    def _sequences(
        self, sample: str, blocks: Iterator[str], layout: Layout | None = None, columns: slice | None = None
    ) -> Document:
        """One a line. Under a header, only some columns are keys."""
        if layout and columns:
            whole = csv_rows(blocks, layout, self._name, self._limits)
            keys = ((line, list(map(str.strip, row[columns]))) for line, row in whole)
            return Document("sequences", list_blocks(self._on_their_lines(keys)), True)
        start = notes_at_top(sample)
        sample, blocks = (
            sample[start:],
            chain(["\n" * sample.count("\n", 0, start) + next(blocks)[start:]], blocks),
        )
        lines = whole_lines(blocks, self._name, self._limits)
        if not self._options.separator and (items_of := list_reader(first_lines(sample))):
            return Document("sequences", list_blocks(map(items_of, lines)), True)
        document = self._written_keys(sample, text_blocks(blocks, self._limits), lines)
        if self._checks and not self._options.separator:
            rows = [
                list(filter(None, keys))
                for keys in split_keys(first_lines(sample)[:300], document.separator or "space")
            ]
            if misreading.is_event_log(rows):
                raise ask_for_field(
                    f"{self._name} seems to have one event a row, and not one sequence a line. If that is "
                    "wrong, set separator. If it is right, set format=events and name the item and time too.",
                    [str(number + 1) for number in range(len(rows[0]))],
                    "group",
                )
            self._upload.warn(misreading.id_warnings(list(filter(None, rows)), self._name))
        return document

    def tabular(self, table: Table) -> Document:
        asked, field = self._options.format, self._options.field
        if not any(table.sample.values()):
            return Document(table.format, iter(()))
        if asked in ("events", "items"):
            return Document(asked, iter(()), table=table)
        table = with_lists(table)
        if asked in (None, "sequences") and not field and plainly_events(table, self._items):
            return Document("events", iter(()), table=table)
        field = choose_field(table.sample, field, self._name, self._items)
        sample, values = table.sample[field], self._on_their_lines(table.values(field))
        lists = ([value] if isinstance(value, str) else value for value in values)
        # A list of short strings is a sequence of keys; a list of longer ones is text.
        if any(isinstance(value, list) for value in sample) and (self._items or not is_prose(sample)):
            return Document("sequences", list_blocks(lists), True, field)
        texts, head = chain.from_iterable(lists), "\n".join(map(str, sample))
        if self._items:
            return replace(self._written_keys(head, record_blocks(texts, self._limits), texts), field=field)
        self._upload.warn(misreading.split_warnings(head, self._name))
        return Document(table.format, record_blocks(texts, self._limits), field=field)

    def _on_their_lines(self, values: Iterable[tuple[int, Value]]) -> Iterator[Value]:
        """The values, with empty ones between them so that each keeps its line. Blank ones are counted."""
        omissions, written = self._upload.omissions, 0
        for line, value in values:
            omissions.total += 1
            if not value or (isinstance(value, str) and value.isspace()):
                omissions.add("empty_field", self._name, line)
                continue
            yield from repeat("", line - 1 - written)
            yield value
            written = max(line, written + 1)

    def _written_keys(self, sample: str, as_blocks: Iterator[bytes], as_lines: Iterable[str]) -> Document:
        """Sequences written as text, given in two lazy forms of which one is read."""
        separator = self._options.separator or key_separator(sample)
        if separator == "space" and not is_all_quoted(sample):
            return Document("sequences", as_blocks, separator=separator)
        return Document("sequences", list_blocks(split_keys(as_lines, separator)), True, separator=separator)
