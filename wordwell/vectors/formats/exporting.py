"""Writes a model in the formats of other tools, as a stream of bytes."""

import csv
import io
import itertools
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from wordwell.errors import WordwellError
from wordwell.limits import Limits
from wordwell.schema.exports import SYNONYM_WORDS, ExportFormat, ExportOptions
from wordwell.vectors.formats import synonyms
from wordwell.vectors.formats.decimals import SPACE, TAB, format_rows
from wordwell.vectors.formats.npz import npz_members
from wordwell.vectors.formats.zip_stream import Member, zip_stream
from wordwell.vectors.model import Model

BLOCK_NUMBERS = 1 << 17  # formatted at a time: about a megabyte of text
RANKED_AT_ONCE = 256

# What would end a key early, in the files that are split at spaces and in those that are split at lines.
_ENDS_FIELD = re.compile(r"[\x00-\x20]")
_ENDS_CELL = re.compile(r"[\x00-\x1f]|^[\s\ufeff]+$")  # JavaScript's trim() takes U+FEFF too


@dataclass(frozen=True)
class Export:
    """The file's bytes, which can be read once, and a sentence for each way it differs from the model."""

    chunks: Iterator[bytes]
    notes: list[str]

    def __iter__(self) -> Iterator[bytes]:
        return self

    def __next__(self) -> bytes:
        return next(self.chunks)


def export(
    model: Model,
    format: ExportFormat,
    options: ExportOptions | None = None,
    rejected: Collection[str] | None = None,
) -> Export:
    """Only the keys are read before this returns; the vectors are read as the chunks are.

    The service gives the `rejected` synonyms from its list. Without it, `options.rejected` is a review file.
    """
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
    if format == "neighbours":
        if marked := sum(synonyms.as_cell(key) != key for key in model):
            notes.append(
                f"Keys that a spreadsheet would run as formulas have an apostrophe first: {marked:,}."
            )
        return Export(_neighbours(model, rows, options), notes)
    if format in ("synonyms", "synonyms-review"):
        if rejected is None:
            rejected = synonyms.read_rejected(Path(options.rejected), Limits()) if options.rejected else []
        if not options.words and len(rows) > SYNONYM_WORDS:
            notes.append(
                f"Only the first {SYNONYM_WORDS:,} of {len(rows):,} words are used. Set words for more."
            )
            rows = rows[:SYNONYM_WORDS]
        if synonyms.is_strict(model, options) and not model.text_vocabulary:
            notes.append("With no teacher, the rules join only forms and spellings of one word.")
        write = synonyms.rules if format == "synonyms" else synonyms.review
        return Export(write(model, rows, options, rejected), notes)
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
            stem = synonyms.as_cell(stem) if for_table else stem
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


def _neighbours(model: Model, rows: np.ndarray, options: ExportOptions) -> Iterator[bytes]:
    yield synonyms.csv_line(["key", "rank", "neighbour", "score"])
    k = options.k or 10
    for start in range(0, len(rows), RANKED_AT_ONCE):
        part = rows[start : start + RANKED_AT_ONCE, None]
        if options.ranking == "recommend":
            found = model.blend.rank(list(part), k, list(part), min_score=options.min_score)
        else:
            found = model.index.nearest(model.vectors[part[:, 0]], k, part, options.min_score)
        lines, places = np.nonzero(found.rows >= 0)
        keys, others = (
            map(synonyms.as_cell, model.vocabulary.keys_of(each.tolist()))
            for each in (part[lines, 0], found.rows[lines, places])
        )
        scores = (f"{score:.6g}" for score in found.scores[lines, places].tolist())
        csv.writer(text := io.StringIO()).writerows(
            zip(keys, (places + 1).tolist(), others, scores, strict=True)
        )
        yield text.getvalue().encode()
