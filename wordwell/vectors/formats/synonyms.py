"""Synonyms as rules for Solr and Elasticsearch, and as a table to review."""

import csv
import io
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import groupby, islice
from pathlib import Path

import numpy as np

from wordwell.errors import WordwellError
from wordwell.limits import Limits
from wordwell.schema.corpora import ReadOptions
from wordwell.schema.exports import ExportOptions
from wordwell.text.files.containers import Upload
from wordwell.text.files.source import Source
from wordwell.text.formats.documents import read_documents
from wordwell.text.formats.table import text_column
from wordwell.text.tokens.pipeline import PHRASE_JOINER
from wordwell.vectors.formats.synonym_pairs import Pair, neighbour_pairs, synonym_pairs
from wordwell.vectors.model import Model

MOST_BYTES = 1_000_000  # of a file in ZooKeeper, where SolrCloud keeps it
REVIEW_COLUMNS = "word", "synonym", "reject", "kind", "score", "word_count", "synonym_count"
NOT_A_MARK = ("", "no", "n", "0", "false")
FORMULA = re.compile(r'\s*(?:"|[-+=@](?![\d.]*$))')


def is_strict(model: Model, options: ExportOptions) -> bool:
    return not model.pipeline.opaque if options.strict is None else options.strict


def pairs_of(model: Model, rows: np.ndarray, options: ExportOptions) -> Iterable[Pair]:
    if is_strict(model, options):
        return synonym_pairs(model, rows, options.min_score)
    return neighbour_pairs(
        model, rows, options.k or 5, 0.7 if options.min_score is None else options.min_score
    )


def rules(
    model: Model, rows: np.ndarray, options: ExportOptions, rejected: Collection[str]
) -> Iterator[bytes]:
    """One-way rules, `word => word, near, ...`: being alike is not transitive."""
    yield b"# Synonyms from wordwell, the most frequent words first. Review before use.\n"
    is_rejected, size = _among(model, rejected), 0
    kept = (pair for pair in pairs_of(model, rows, options) if not is_rejected(pair))
    for row, pairs in groupby(kept, lambda pair: pair.row):
        keys = model.vocabulary.keys_of([row, *(pair.other for pair in islice(pairs, options.k or 5))])
        terms = [_term(model, key) for key in keys]
        if terms[0] and len(distinct := list(dict.fromkeys(filter(None, terms)))) > 1:
            size += len(rule := f"{terms[0]} => {', '.join(distinct)}\n".encode())
            if size > MOST_BYTES - 200 and not options.words:
                yield b"# Rarer words are left out, to keep this file under 1 MB. Set words for more.\n"
                return
            yield rule


def review(
    model: Model, rows: np.ndarray, options: ExportOptions, rejected: Collection[str]
) -> Iterator[bytes]:
    """Each pair once, the least sure kinds first. Those that are rejected already stay marked."""
    is_rejected = _among(model, rejected)
    once = {frozenset(pair[:2]): pair for pair in reversed(list(pairs_of(model, rows, options)))}
    yield b"\xef\xbb\xbf" + csv_line(REVIEW_COLUMNS)  # with the mark by which Excel knows UTF-8
    for pair in sorted(once.values(), key=lambda pair: (pair.kind == "form", pair.row, -pair.score)):
        counts = ["", ""] if model.counts is None else model.counts[list(pair[:2])].tolist()
        words = map(as_cell, model.vocabulary.keys_of(pair[:2]))
        yield csv_line([*words, "x" * is_rejected(pair), pair.kind, f"{pair.score:.3f}", *counts])


def read_rejected(path: Path, limits: Limits) -> list[str]:
    """The pairs that are marked in a review file, each as its two words with a tab between them."""
    pairs, found = [], False
    with Upload(Source(path, ReadOptions(format="items", name="the review file")), limits) as upload:
        for table in (document.table for document in read_documents(upload) if document.table):
            headings = {field.strip().lower(): field for field in table.sample}
            if missing := [name for name in REVIEW_COLUMNS[:3] if name not in headings]:
                message = f"The review file has no column `{missing[0]}`. Keep the export's headings."
                raise WordwellError("bad_file", message, param="rejected")
            fields = [headings[name] for name in REVIEW_COLUMNS[:3]]
            found = True
            for batch in table.batches(fields):
                for *words, mark in zip(
                    *(text_column(column).to_pylist() for column in batch.columns), strict=True
                ):
                    if mark.lower() not in NOT_A_MARK:
                        pairs.append(
                            "\t".join(
                                word[1:] if word[:1] == "'" and FORMULA.match(word[1:]) else word
                                for word in words
                            )
                        )
    if not found:
        message = "The review file has no rows. Export one as synonyms-review, and mark its column `reject`."
        raise WordwellError("bad_file", message, param="rejected")
    return pairs


def as_cell(key: str) -> str:
    """After an apostrophe, a spreadsheet takes it as text."""
    return f"'{key}" if FORMULA.match(key) else key


def csv_line(cells: Sequence[object]) -> bytes:
    csv.writer(line := io.StringIO()).writerow(cells)
    return line.getvalue().encode()


def _among(model: Model, rejected: Collection[str]) -> Callable[[Pair], bool]:
    pairs = {frozenset(map(model.row_of, key.split("\t"))) for key in rejected}
    return lambda pair: frozenset(pair[:2]) in pairs


def _term(model: Model, key: str) -> str:
    """A key in Solr's syntax; empty for signs like `...` or `½`, for which Lucene refuses the whole file."""
    if not any(letter.isalpha() or letter.isdecimal() for letter in key):
        return ""
    words = (
        key.replace(PHRASE_JOINER, " ") if model.pipeline.phrases or model.pipeline.terms else key
    ).split()
    return re.sub(r"[\\,#]|=(?=>)", r"\\\g<0>", " ".join(words))
