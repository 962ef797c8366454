"""All the corpora of a job as one stream of blocks."""

from collections.abc import Generator, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from wordwell.errors import WordwellError
from wordwell.limits import Limits
from wordwell.text.blocks import list_blocks, record_blocks
from wordwell.text.files.charsets import BLOCK_BYTES
from wordwell.text.files.containers import Upload
from wordwell.text.files.source import Source
from wordwell.text.formats.documents import Document, read_documents
from wordwell.text.readings import Readings
from wordwell.text.tokens import words
from wordwell.text.tokens.pipeline import Pipeline


@dataclass(frozen=True)
class Block:
    data: bytes
    is_sequences: bool = False
    listed: bool = False
    position: int = 0
    """How many bytes of the uploads have been read."""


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
    return replace(blocks[-1], data=b"".join(block.data for block in blocks))


def _blocks_by_file(sources: Sequence[Source], limits: Limits, readings: Readings) -> Iterator[Block]:
    done = 0
    for source in sources:
        facts: dict[str, Any] = {}
        files = 0
        with Upload(source, limits) as upload:
            for document in read_documents(upload):
                if document.table:
                    raise mixed_kinds(document, source)
                for data in document.blocks:
                    yield Block(data, document.format == "sequences", document.listed, done + upload.position)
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


def token_list_blocks(
    sentences: Iterable[Sequence[str]], pipeline: Pipeline, limits: Limits
) -> Generator[Block]:
    """Sentences that a Python caller has split. With the whitespace tokenizer, none is split again."""
    lists: Iterable[list[str]] = map(_as_strings, sentences)
    if pipeline.tokenizer != "whitespace":
        yield from map(Block, record_blocks(map(" ".join, lists), limits))
        return
    if pipeline.lowercase:
        lists = (list(map(words.lower, tokens)) for tokens in lists)
    yield from (Block(data, listed=True) for data in list_blocks(lists))


def _as_strings(tokens: Sequence[str]) -> list[str]:
    if isinstance(tokens, str | bytes):
        raise WordwellError(
            "invalid_request",
            f"Each sentence must be a list of tokens, and one is the string {tokens[:40]!r}. "
            "Split it first, or give the path of a file.",
        )
    return list(map(str, tokens))
