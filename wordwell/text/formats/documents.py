"""Each file of an upload as a document: its format and field are found, and its text is read in blocks."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, tee
from typing import IO, Any

from wordwell.errors import WordwellError
from wordwell.limits import Limits
from wordwell.schema.corpora import CorpusFormat, ReadOptions, Separator
from wordwell.text.blocks import list_blocks, record_blocks, text_blocks
from wordwell.text.files.charsets import Decoder, whole_lines
from wordwell.text.files.containers import PARQUET, Upload, is_readable, seekable, unreadable
from wordwell.text.formats import nested_fields
from wordwell.text.formats.fields import Value, choose_field, is_prose
from wordwell.text.formats.json_lines import json_records, looks_like_json
from wordwell.text.formats.parquet import parquet_records
from wordwell.text.formats.sequences import find_separator, is_all_quoted, notes_at_top, split_keys
from wordwell.text.formats.tables import Table, find_table, read_column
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
        if member.media_type == PARQUET or (options.format == "parquet" and not upload.is_archive):
            with seekable(member.stream) as file:
                yield from reader.parquet(file, upload.check_size)
        else:
            yield from reader.decoded(Decoder(member, options.encoding))


@dataclass(frozen=True)
class _Reader:
    name: str
    options: ReadOptions
    limits: Limits
    in_archive: bool

    @property
    def items(self) -> bool:
        return self.options.format == "sequences"

    def parquet(self, file: IO[bytes], check_size: Callable[[int], None]) -> Iterator[Document]:
        read = partial(parquet_records, file, self.name, check_size)
        if columns := nested_fields.sample_columns(nested_fields.first_records(read())):
            field = choose_field(columns, self.options.field, self.name, self.items)
            yield self._field("parquet", field, columns[field], nested_fields.read_field(read(field), field))

    def decoded(self, decoder: Decoder) -> Iterator[Document]:
        blocks = iter(decoder)
        first = next(blocks, "")
        if not first:
            return
        sample = first
        if len(first) > _SAMPLE_CHARACTERS:
            sample = first[: first.rfind("\n", 0, _SAMPLE_CHARACTERS) + 1 or _SAMPLE_CHARACTERS]
        yield replace(self._by_format(sample, chain([first], blocks)), decoder=decoder)

    def _by_format(self, sample: str, blocks: Iterator[str]) -> Document:
        field, wrapped = self.options.field, self.options.wrapped
        asked = "text" if wrapped else self.options.format
        lines = whole_lines(blocks, self.name, self.limits)
        if asked == "jsonl" or (asked in (None, "sequences") and looks_like_json(sample)):
            return self._json(lines)
        if asked is None and _OPENS_MARKUP.match(sample):
            raise WordwellError(
                "unsupported_format",
                f"{self.name} is HTML or XML. Take its text out first, or upload it with format=text "
                "to train on it with its markup.",
            )
        # Among thousands of short texts in an archive, some will line up like a table by chance.
        one_of_many_texts = self.in_archive and bool(_NAMED_AS_TEXT.search(self.name)) and "\t" not in sample
        if asked != "text" and (asked or field or not one_of_many_texts):
            named = not self.items and bool(_NAMED_AS_TABLE.search(self.name))
            expected = asked == "csv" or named or (field is not None and not self.in_archive)
            table = find_table(sample, field, expected)
            # Sequences of one length line up like a table, so only a header makes them one.
            if table and (expected or (table.has_usual_header and table.is_even) or not self.items):
                return self._table(table, lines)
        if not self.items:
            wrapped = is_wrapped(sample) if wrapped is None else wrapped
            return Document(
                "text", text_blocks(unwrap(blocks) if wrapped else blocks, self.limits), wrapped=wrapped
            )
        start = notes_at_top(sample)
        blocks = chain([next(blocks)[start:]], blocks)
        lines = whole_lines(blocks, self.name, self.limits)
        return self._written_keys(sample[start:], text_blocks(blocks, self.limits), lines)

    def _json(self, lines: Iterator[str]) -> Document:
        rest = json_records(lines, self.name, self.limits)
        sample = nested_fields.first_records(rest)
        columns = nested_fields.sample_columns(sample) or {"": []}
        field = choose_field(columns, self.options.field, self.name, self.items)
        return self._field(
            "jsonl", field, columns[field], nested_fields.read_field(chain(sample, rest), field)
        )

    def _table(self, table: Table, lines: Iterator[str]) -> Document:
        if not table.sample:  # there is only a header, unless the first row is longer than the sample
            lines, ahead = tee(lines)
            if next(read_column(ahead, table, table.names[0], self.name, self.limits), None) is None:
                return Document("csv", iter(()))
        columns = table.columns()
        field = choose_field(columns, self.options.field, self.name, self.items)
        return self._field(
            "csv", field, columns[field], read_column(lines, table, field, self.name, self.limits)
        )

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
