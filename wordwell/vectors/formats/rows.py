"""Which rows of a vector file become the model: the first so many, and one for each key."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from wordwell.schema.imports import Duplicates
from wordwell.vectors.formats.word2vec import bad_file
from wordwell.vectors.store.folder import CHUNK_ROWS, ModelContents

_FOR_ANY_ROWS = ("ngram_buckets", "ngram_lengths")  # the other arrays belong to the whole vocabulary


def chosen_rows(
    contents: ModelContents, limit: int | None, duplicates: Duplicates | None, scratch: Path
) -> ModelContents:
    keys = contents.keys[:limit]
    if len(set(keys)) == len(contents.keys):
        return contents
    firsts: dict[str, int] = {}
    for row, key in enumerate(keys):
        if firsts.setdefault(key, row) != row and duplicates != "first":
            raise bad_file(
                f"The key {key[:60]!r} is in rows {firsts[key] + 1:,} and {row + 1:,}. Remove one, "
                "or keep the first of each with duplicates=first.",
                row=row + 1,
            )
    rows = np.fromiter(firsts.values(), np.int64)
    vectors = np.memmap(scratch / "chosen", np.float32, "w+", shape=(len(rows), contents.vectors.shape[1]))
    for start in range(0, len(rows), CHUNK_ROWS):
        vectors[start : start + CHUNK_ROWS] = contents.vectors[rows[start : start + CHUNK_ROWS]]
    imported = contents.report["imported"] | {"duplicate_keys": len(keys) - len(rows)}
    return replace(
        contents,
        keys=list(firsts),
        vectors=vectors,
        counts=None if contents.counts is None else contents.counts[rows],
        trained=None if contents.trained is None else contents.trained[rows],
        arrays={name: array for name, array in contents.arrays.items() if name in _FOR_ANY_ROWS},
        report=contents.report | {"imported": imported},
    )
