"""A quick look at the head of an upload: how it will be read, or why it cannot be."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

from wordwell.errors import WordwellError
from wordwell.limits import MIB, Limits
from wordwell.schema.corpora import Preview, TokenOptions
from wordwell.text.blocks import line_end, pieces
from wordwell.text.catalogue import first_items
from wordwell.text.events.rows import first_groups
from wordwell.text.files.containers import Upload
from wordwell.text.files.source import Source
from wordwell.text.formats.documents import Document, read_documents
from wordwell.text.tokens.languages import SAMPLE_BYTES
from wordwell.text.tokens.pipeline import Pipeline

_SENTENCES, _TOKENS_A_SENTENCE, _SENTENCE_BYTES = 5, 50, 4096
_MOST_FILES, _MOST_BLOCKS, _MOST_LINES = 20, 16, 20_000
_MOST_HEADINGS = 100
_PACKED_BYTES_TRIED = MIB
_ITEMS_HINT = (
    "These look like item ids, but will be lower-cased and split as words. "
    "To keep them exactly, upload the file with format=sequences."
)
_NO_BREAK_HINT = "Some keys hold a no-break space. If it should separate them, replace it with a plain one."


def preview(source: Source, limits: Limits) -> Preview:
    """Raises for what cannot be trained on, as far as the head of the file shows it."""
    files = _try_unpacking(source, limits)
    facts: dict[str, Any] | None = None
    sentences: list[list[str]] = []
    with Upload(source, limits) as upload:
        for document in read_documents(upload):
            columns, found = _head(document, upload)
            sentences += (
                tokens[:_TOKENS_A_SENTENCE] for tokens in islice(found, _SENTENCES - len(sentences))
            )
            if sentences and not facts:
                headings = list(islice(document.table.sample, _MOST_HEADINGS)) if document.table else []
                facts = {**document.facts(), "columns": columns, "headings": headings}
            if len(sentences) == _SENTENCES or (sentences and upload.position > _PACKED_BYTES_TRIED):
                break
    if not facts:
        raise WordwellError(
            "no_vocabulary",
            f"{source.name} is empty, has only a header, or holds no word. Upload a file with text; "
            "if its symbols are the keys, use format=sequences.",
        )
    return Preview(
        **facts, **files, sentences=sentences, hint=_hint(facts, sentences), warnings=upload.warnings
    )


def _head(document: Document, upload: Upload) -> tuple[dict[str, str], Iterable[list[str]]]:
    """The columns that are read, and the first sentences, groups of events or rows of a catalogue."""
    if not document.table:
        return {}, _sentences(document, upload.limits)
    first = first_groups if document.format == "events" else first_items
    return first(document.table, upload)


def _hint(facts: dict[str, Any], sentences: list[list[str]]) -> str | None:
    if facts["columns"]:
        return None
    if facts["format"] != "sequences":
        tokens = [token for sentence in sentences for token in sentence]
        codes = sum(any(map(str.isdecimal, token)) for token in tokens)
        return _ITEMS_HINT if codes > 0.7 * len(tokens) else None
    glued = facts["separator"] == "space" and any("\xa0" in key for keys in sentences for key in keys)
    return _NO_BREAK_HINT if glued else None


def _try_unpacking(source: Source, limits: Limits) -> dict[str, Any]:
    """List the first files, and unpack enough for an archive bomb to go past the limits."""
    names = []
    with Upload(source, limits) as upload:
        for member in islice(upload, _MOST_FILES):
            names.append(member.name)
            if upload.compression == "zip":  # its sizes are declared, and have been checked
                continue
            while upload.compression and upload.position < _PACKED_BYTES_TRIED and member.stream.read(MIB):
                pass
            if upload.position >= _PACKED_BYTES_TRIED:
                break
    files = names if upload.is_archive else []
    return {"compression": upload.compression, "files": files, "skipped": upload.skipped[:_MOST_FILES]}


def _line_heads(blocks: Iterable[bytes], end: bytes, size: int) -> Iterator[bytes]:
    """The first bytes of each line of the first blocks."""
    rest = b""
    for block in islice(blocks, _MOST_BLOCKS):
        *lines, rest = (rest + block).split(end)
        yield from (line[:size] for line in lines if line)
        rest = rest[:size]
    yield rest[:size]


def _sentences(document: Document, limits: Limits) -> Iterator[list[str]]:
    first = next(document.blocks, b"")
    pipeline = Pipeline.for_text(TokenOptions(), first[:SAMPLE_BYTES].decode(errors="ignore"))
    size = _SENTENCE_BYTES + limits.token_bytes
    heads = _line_heads(chain([first], document.blocks), line_end(document.listed), size)
    for head in islice(heads, _MOST_LINES):
        if document.format == "sequences":
            tokens = [key.decode(errors="ignore") for key in pieces(head, document.listed)]
        else:
            tokens = pipeline.tokenize(head.decode(errors="ignore"), bool)
        if shown := [token for token in tokens if len(token.encode()) <= limits.token_bytes]:
            yield shown
