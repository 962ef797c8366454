"""All the corpora of a job as one stream of blocks."""

from collections.abc import Generator, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from wordwell.errors import WordwellError
from wordwell.limits import Limits
from wordwell.schema.corpora import TokenOptions
from wordwell.text.blocks import line_end, list_blocks, record_blocks
from wordwell.text.files.charsets import BLOCK_BYTES
from wordwell.text.files.containers import Upload
from wordwell.text.files.source import Source
from wordwell.text.formats.documents import Document, read_documents
from wordwell.text.omissions import Omissions
from wordwell.text.readings import Readings
from wordwell.text.tokens.languages import lower


class Origin(NamedTuple):
    """Where a stretch of a block comes from."""

    file: str
    line: int
    lines: int


@dataclass(frozen=True)
class Block:
    data: bytes
    is_sequences: bool = False
    listed: bool = False
    position: int = 0
    """How many bytes of the uploads have been read."""
    origins: tuple[Origin, ...] = ()

    def place_of(self, lines_before: int) -> tuple[str, int]:
        """The file and line of one of the block's lines."""
        for origin in self.origins[:-1]:
            if lines_before < origin.lines:
                return origin.file, origin.line + lines_before
            lines_before -= origin.lines
        return self.origins[-1].file, self.origins[-1].line + lines_before


def _numbered(blocks: Iterable[bytes], name: str, is_sequences: bool, listed: bool) -> Iterator[Block]:
    """The blocks of one file, each with its origin."""
    line = 1
    for data in blocks:
        lines = int(np.count_nonzero(np.frombuffer(data, np.uint8) == line_end(listed)[0]))
        yield Block(data, is_sequences, listed, origins=(Origin(name, line, lines),))
        line += lines


def source_blocks(sources: Sequence[Source], limits: Limits, readings: Readings) -> Generator[Block]:
    """The blocks of all the sources, those of small files merged. `readings` hears how each was read."""
    held: list[Block] = []
    size = 0
    for block in _blocks_by_file(sources, limits, readings):
        if held and block.is_sequences != held[0].is_sequences:
            raise WordwellError(
                "invalid_request",
                "Some of the files are item sequences and some are text. Train on one kind at a time, "
                "or upload all with the same format.",
                param="corpus",
            )
        if held and (size >= BLOCK_BYTES // 4 or block.listed != held[0].listed):
            yield _merged(held)
            held, size = [], 0
        held.append(block)
        size += len(block.data)
    if held:
        yield _merged(held)


def _merged(blocks: list[Block]) -> Block:
    origins = tuple(origin for block in blocks for origin in block.origins)
    return replace(blocks[-1], data=b"".join(block.data for block in blocks), origins=origins)


def _blocks_by_file(sources: Sequence[Source], limits: Limits, readings: Readings) -> Iterator[Block]:
    done = 0
    for source in sources:
        facts: dict[str, Any] = {}
        files = 0
        with Upload(source, limits) as upload:
            for document in read_documents(upload):
                if document.table:
                    raise mixed_kinds(document, source)
                for block in _numbered(
                    document.blocks, document.name, document.format == "sequences", document.listed
                ):
                    yield replace(block, position=done + upload.position)
                facts, files = facts or document.facts(), files + 1
        readings.add(upload, facts, files)
        done += source.path.stat().st_size


def mixed_kinds(document: Document, source: Source) -> WordwellError:
    """The refusal of a catalogue as a corpus, or of events beside another kind of file."""
    if document.format == "items":
        cause = (
            f"{source.name} is a catalogue (format=items), which says nothing of what goes together. "
            "Train on events or sequences, and give the catalogue as `items`."
        )
    else:
        cause = "Some of the files are events and some are not. Train on one kind at a time."
    return WordwellError("invalid_request", cause, param="corpus")


@dataclass(frozen=True)
class ItemLists:
    """Token lists that are sequences of item keys, and not sentences."""

    lists: Iterable[Sequence[Any]]

    def __iter__(self) -> Iterator[Sequence[Any]]:
        return iter(self.lists)


def token_list_blocks(
    sentences: Iterable[Sequence[str]],
    options: TokenOptions,
    limits: Limits,
    as_items: bool,
    omissions: Omissions,
) -> Generator[Block]:
    """Sentences that a Python caller has split. Unless the options say so, none is split again."""
    lists: Iterable[list[str]] = (_as_strings(tokens, omissions) for tokens in sentences)
    if not as_items and (options.tokenizer not in (None, "whitespace") or options.terms):
        yield from _numbered(record_blocks(map(" ".join, lists), limits), "the sentences", False, False)
        return
    if options.lowercase:
        lists = ([lower(token, options.language) for token in tokens] for tokens in lists)
    yield from _numbered(list_blocks(lists), "the sentences", as_items, True)


def _as_strings(tokens: Any, omissions: Omissions) -> list[str]:
    omissions.total += 1
    if not isinstance(tokens, Iterable) and str(tokens) in (
        "None",
        "nan",
        "<NA>",
    ):  # an empty cell of a Series
        omissions.add("empty_field", "the sentences", omissions.total)
        return []
    if isinstance(tokens, str | bytes):
        raise WordwellError(
            "invalid_request",
            f"Each sentence must be a list of tokens, and one is the string {tokens[:40]!r}. "
            "Split it first, give the path of a file, or give texts as a pandas Series.",
        )
    if not isinstance(tokens, Iterable):
        raise WordwellError(
            "invalid_request", f"Each sentence must be a list of tokens, and one is {tokens!r:.40}."
        )
    return list(map(str, tokens))
