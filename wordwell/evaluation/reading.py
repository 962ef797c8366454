"""Reads a test file, in any encoding or compression that a corpus may have."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import AnyStr

from wordwell.errors import WordwellError
from wordwell.evaluation.cases import HISTORY, TestSet, next_item_test
from wordwell.evaluation.labelled_texts import read_labelled_texts
from wordwell.evaluation.parsing import analogy_cases, group_cases, pair_cases, plain_kind
from wordwell.evaluation.table import read_lines
from wordwell.limits import Limits
from wordwell.schema.corpora import ReadOptions
from wordwell.schema.evaluation import TestReading
from wordwell.schema.options import TestKind
from wordwell.text.blocks import line_end, pieces
from wordwell.text.files.charsets import Decoder
from wordwell.text.files.containers import Upload, unreadable
from wordwell.text.files.source import Source
from wordwell.text.formats.documents import read_documents

NAME = "the test file"
EMPTY = "The test file is empty, or has only a header. Send one analogy, pair, group or history a line."
PARSERS = {"analogies": analogy_cases, "pairs": pair_cases, "groups": group_cases}


def read_test(
    path: Path, kind: TestKind | None, limits: Limits, options: ReadOptions | None = None
) -> TestSet:
    """With no `kind`, it is found from the content where that is plain. `options` are as for a corpus."""
    label = options.label if isinstance(options, TestReading) else None
    if kind == "texts" or (label and not kind):
        table = ReadOptions(name=NAME, format="items", encoding=options.encoding if options else None)
        return read_labelled_texts(Source(path, table), options.field if options else None, label, limits)
    if options and options.separator:
        kind = kind or "sequences"
    format = "sequences" if kind == "sequences" else None
    options = (options or ReadOptions()).model_copy(update={"name": NAME, "format": format})
    source = Source(path, options)
    if kind == "sequences":
        return _sequences(source, limits)
    with Upload(source, limits) as upload:
        lines = read_lines("".join(_bounded(_texts(upload), "\n", limits)))
    if not lines:
        raise WordwellError("bad_file", EMPTY)
    kind = kind or plain_kind(lines)
    return TestSet(kind, tuple(PARSERS[kind](lines)))


def _texts(upload: Upload) -> Iterator[str]:
    for member in upload:
        if not member.media_type.startswith("text/"):
            raise unreadable(member)
        yield from Decoder(member, upload.source.options.encoding)
        yield "\n"


def _sequences(source: Source, limits: Limits) -> TestSet:
    """The file is read as a corpus of sequences is, so its cases are the same for every model."""
    endings, separator, empty = [], None, True
    with Upload(source, limits) as upload:
        for document in read_documents(upload):
            if document.table:
                raise WordwellError(
                    "bad_file", "The test file has one event a row. Write one history a line."
                )
            end = line_end(document.listed)
            for line in b"".join(_bounded(document.blocks, end, limits)).split(end):
                keys = pieces(line, document.listed)
                empty = empty and not keys
                if len(keys) > 1:
                    endings.append([key.decode() for key in keys[-1 - HISTORY :]])
            separator = separator or document.separator
    if empty:
        raise WordwellError("bad_file", EMPTY)
    if not (test := next_item_test(endings)).cases:
        raise WordwellError(
            "bad_file",
            "The test file has no history that ends in two different items. Write one history a line, "
            "and set separator if its keys were not split rightly.",
        )
    return replace(test, separator=separator)


def _bounded(blocks: Iterable[AnyStr], end: AnyStr, limits: Limits) -> Iterator[AnyStr]:
    """A test is held in memory, so its limits apply to what it unpacks to."""
    size = lines = 0
    for block in blocks:
        size, lines = size + len(block), lines + block.count(end)
        if size > limits.body_bytes:
            raise limits.exceeded("body_bytes", "The size of the test file")
        if lines > limits.k:
            raise limits.exceeded("k", "The number of lines in the test file")
        yield block
