"""Writes a model in the formats of other tools, as a stream of bytes."""

import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from wordwell.errors import WordwellError
from wordwell.schema.exports import SYNONYM_WORDS, ExportFormat, ExportOptions
from wordwell.text.tokens.pipeline import PHRASE_JOINER
from wordwell.vectors.formats.decimals import SPACE, TAB, format_rows
from wordwell.vectors.formats.npz import npz_members
from wordwell.vectors.formats.zip_stream import Member, zip_stream
from wordwell.vectors.model import Model

BLOCK_NUMBERS = 1 << 17  # formatted at a time: about a megabyte of text
SYNONYM_BLOCK = 256  # words searched at a time

# What would end a key early, in the files that are split at spaces and in those that are split at lines.
_ENDS_FIELD = re.compile(r"[\x00-\x20]")
_ENDS_CELL = re.compile(r"[\x00-\x1f]|^[\s\ufeff]+$")  # JavaScript's trim() takes U+FEFF too
_FORMULA = re.compile(r'\s*(?:"|[-+=@](?![\d.]*$))')


@dataclass(frozen=True)
class Export:
    """The file's bytes, which can be read once, and a sentence for each way it differs from the model."""

    chunks: Iterator[bytes]
    notes: list[str]

    def __iter__(self) -> Iterator[bytes]:
        return self

    def __next__(self) -> bytes:
        return next(self.chunks)


def export(model: Model, format: ExportFormat, options: ExportOptions | None = None) -> Export:
    """Only the keys are read before this returns; the vectors are read as the chunks are."""
    options = options or ExportOptions()
    if format == "npz":
        if options.words:
            raise WordwellError(
                "invalid_request", "An npz holds the whole model. Leave words out.", param="words"
            )
        return Export(zip_stream(npz_members(model)), [])
    rows = np.flatnonzero(model.trained)[: options.words]
    notes = []
    if untrained := len(model.trained) - np.count_nonzero(model.trained):
        notes.append(f"Keys that got no training are left out: {untrained:,}.")
    if format == "synonyms":
        if not options.words and len(rows) > SYNONYM_WORDS:
            notes.append(
                f"Only the first {SYNONYM_WORDS:,} of {len(rows):,} words are used. Set words for more."
            )
            rows = rows[:SYNONYM_WORDS]
        return Export(_synonyms(model, rows, options.k, options.min_score), notes)
    renamed = _renamed(model, rows, format)
    if renamed:
        row, name = next(iter(renamed.items()))
        notes.append(
            f"Keys that this format cannot hold are renamed: {len(renamed):,}, such as "
            f"{model.vocabulary[row][:40]!a} to {name[:50]!a}. The npz format keeps every key as it is."
        )
    header = f"{len(rows)} {model.manifest.dim}\n".encode()
    match format:
        case "word2vec-binary":
            chunks: Iterator[bytes] = itertools.chain([header], _rows(model, rows, renamed, binary=True))
        case "word2vec-text":
            chunks = itertools.chain([header], _rows(model, rows, renamed, binary=False))
        case "glove":
            chunks = _rows(model, rows, renamed, binary=False)
        case "projector":
            vectors = (_lines(format_rows(model.vectors[part], TAB)) for part in _parts(model, rows))
            chunks = zip_stream(
                [Member("vectors.tsv", vectors), Member("metadata.tsv", _metadata(model, rows, renamed))]
            )
    return Export(chunks, notes)


def _renamed(model: Model, rows: np.ndarray, format: ExportFormat) -> dict[int, str]:
    """New names for keys that the format would misread. None is another key's, so two keys never merge."""
    for_table = format == "projector"
    unfit = _ENDS_CELL if for_table else _ENDS_FIELD
    renamed: dict[int, str] = {}
    taken: set[str] = set()
    attempts: dict[str, Iterator[int]] = {}
    for part in _parts(model, rows):
        for row, key in zip(part.tolist(), model.vocabulary.keys_of(part.tolist()), strict=True):
            stem = unfit.sub("_", key)
            if for_table and _FORMULA.match(stem):
                stem = f"'{stem}"  # a spreadsheet then takes it as text
            if stem != key:
                name = stem
                while name in taken or name in model.vocabulary:
                    name = f"{stem}_{next(attempts.setdefault(stem, itertools.count(2)))}"
                renamed[row] = name
                taken.add(name)
    return renamed


def _parts(model: Model, rows: np.ndarray) -> Iterator[np.ndarray]:
    step = max(1, BLOCK_NUMBERS // model.manifest.dim)
    return (rows[start : start + step] for start in range(0, len(rows), step))


def _names(model: Model, part: np.ndarray, renamed: dict[int, str]) -> list[bytes]:
    rows = part.tolist()
    return [name.encode() for name in map(renamed.get, rows, model.vocabulary.keys_of(rows))]


def _lines(lines: list[bytes]) -> bytes:
    return b"\n".join([*lines, b""])


def _rows(model: Model, rows: np.ndarray, renamed: dict[int, str], binary: bool) -> Iterator[bytes]:
    for part in _parts(model, rows):
        vectors = model.vectors[part]
        if binary:
            numbers = vectors.astype("<f4", copy=False).view(f"V{vectors[0].nbytes}").ravel().tolist()
        else:
            numbers = format_rows(vectors, SPACE)
        yield _lines(list(map(b" ".join, zip(_names(model, part, renamed), numbers, strict=True))))


def _metadata(model: Model, rows: np.ndarray, renamed: dict[int, str]) -> Iterator[bytes]:
    """The projector wants a header over two columns, and none over one."""
    if model.counts is not None:
        yield b"word\tcount\n"
    for part in _parts(model, rows):
        names = _names(model, part, renamed)
        if model.counts is not None:
            names = [b"%b\t%d" % cells for cells in zip(names, model.counts[part].tolist(), strict=True)]
        yield _lines(names)


def _synonyms(model: Model, rows: np.ndarray, k: int, min_score: float) -> Iterator[bytes]:
    """One-way rules, `word => word, near, ...`: being among the nearest is neither mutual nor transitive."""
    yield f"# Up to {k} nearest words with a cosine of {min_score} or more. Review before use.\n".encode()
    index = model.index.among(np.ones(rows.max(initial=0) + 1, bool))
    for start in range(0, len(rows), SYNONYM_BLOCK):
        part = rows[start : start + SYNONYM_BLOCK]
        near = index.nearest(model.vectors[part], k, part[:, None], min_score).rows
        rules = []
        for row, found in zip(part, near, strict=True):
            terms = [_term(model, key) for key in model.vocabulary.keys_of([row, *found[found >= 0]])]
            distinct = list(dict.fromkeys(filter(None, terms)))
            if terms[0] and len(distinct) > 1:
                rules.append(f"{terms[0]} => {', '.join(distinct)}".encode())
        yield _lines(rules)


def _term(model: Model, key: str) -> str:
    """A key in Solr's syntax; empty for signs like `...` or `½`, for which Lucene refuses the whole file."""
    if not any(letter.isalpha() or letter.isdecimal() for letter in key):
        return ""
    words = (key.replace(PHRASE_JOINER, " ") if model.pipeline.phrases else key).split()
    return re.sub(r"[\\,#]|=(?=>)", r"\\\g<0>", " ".join(words))
