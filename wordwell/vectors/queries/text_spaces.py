"""What each word adds to the vector of a text: in the words' own space, or in one made for texts."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wordwell.schema.queries import Weighting
from wordwell.vectors.queries.lookup import Entry, find_entry
from wordwell.vectors.store.folder import ModelFolder
from wordwell.vectors.store.subwords import MULTIPLIER, ngram_hashes

# Smooth inverse frequency (Arora, Liang and Ma 2017): a word of frequency f weighs a / (a + f).
SIF_A = 1e-3

# Users store text vectors, so for the models that exist, none of these may change.
WIDTH, FEWEST_HASHED = 1024, 512  # two unrelated texts have a cosine of about ± 1 / √(hashed columns)
NGRAM_SIZES = 3, 5
MEANING = 0.8  # the weight of a word's vector, beside 1 for its spelling
SURE_COUNT = 5  # at which half of that is trusted
LENGTH_POWER, LONGEST = 0.3, 10  # a longer word says more, at the same frequency


class Terms(NamedTuple):
    """By key. A text sums `weights` times `rows`, and after those columns, times the hashed features."""

    entries: list[Entry | None]
    weights: np.ndarray
    rows: np.ndarray
    sublinear: bool  # a key that occurs n times counts 1 + log n times
    feature_starts: np.ndarray
    feature_columns: np.ndarray
    feature_values: np.ndarray


def text_width(model: ModelFolder, weighting: Weighting) -> int:
    if weighting == "auto" and model.text_vocabulary:
        return model.arrays["text_rows"].shape[1]
    if weighting == "auto" and "text_weights" in model.arrays:
        return max(WIDTH, model.manifest.dim + FEWEST_HASHED)
    return model.manifest.dim


def terms_of(model: ModelFolder, keys: Sequence[str], weighting: Weighting) -> Terms:
    if weighting == "auto" and model.text_vocabulary:
        return _taught(model, keys)
    entries = [find_entry(model, key) for key in keys]
    rows = np.zeros((len(keys), model.manifest.dim), np.float32)
    for place, entry in enumerate(entries):
        if entry:
            rows[place] = entry.vector
    places = np.array([-1 if entry is None or entry.row is None else entry.row for entry in entries], int)
    counts = np.zeros(len(keys)) if model.counts is None else model.counts[places] * (places >= 0)
    if weighting == "auto" and "text_weights" in model.arrays:
        lengths = np.linalg.norm(rows, axis=1).clip(min=1e-9)
        rows *= (MEANING * (counts + 1) / (counts + 1 + SURE_COUNT) / lengths)[:, None]
        weights = (
            model.arrays["text_weights"][places] * np.clip(list(map(len, keys)), 1, LONGEST) ** LENGTH_POWER
        )
        return Terms(
            entries, weights, rows, True, *_hashed(keys, model.manifest.dim, text_width(model, weighting))
        )
    # A word with no known count weighs 1, so `sif` is the plain mean in a model that has no counts.
    weights = np.array([entry is not None for entry in entries], float)
    if weighting != "mean":
        weights *= SIF_A / (SIF_A + counts / model.total_count)
    return Terms(entries, weights, rows, False, *_no_features(len(keys)))


def _taught(model: ModelFolder, keys: Sequence[str]) -> Terms:
    """Rows that were fitted to a teacher, for more words than have vectors."""
    vocabulary = model.text_vocabulary
    assert vocabulary
    spelt = [key if key in vocabulary else model.pipeline.spellings(key)[-1] for key in keys]
    places = np.array([-1 if (row := vocabulary.row_of(key)) is None else row for key in spelt], int)
    rows = model.arrays["text_rows"][places].astype(np.float32)
    entries = [
        Entry(key, row, place) if place >= 0 else None
        for key, row, place in zip(spelt, rows, places.tolist(), strict=True)
    ]
    return Terms(entries, (places >= 0).astype(float), rows, True, *_no_features(len(keys)))


def _hashed(keys: Sequence[str], first: int, stop: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each character n-gram adds to one column, or takes off it. A key's n-grams have length 1 together."""
    hashes, owners = ngram_hashes(keys, *NGRAM_SIZES)
    hashes = hashes[np.argsort(owners, kind="stable")]
    hashes = (hashes ^ (hashes >> np.uint64(29))) * MULTIPLIER
    sizes = np.bincount(owners, minlength=len(keys))
    columns = first + (hashes >> np.uint64(32)).astype(np.int64) % (stop - first)
    values = np.where(hashes & np.uint64(1 << 31), 1, -1) / np.sqrt(np.repeat(sizes, sizes))
    return np.r_[0, np.cumsum(sizes)], columns, values


def _no_features(keys: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    return np.zeros(keys + 1, np.int64), np.zeros(0, np.int64), np.zeros(0)
