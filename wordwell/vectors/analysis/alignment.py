"""Rotates one model's coordinates onto another's (orthogonal Procrustes), which changes no cosine."""

import dataclasses
import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from wordwell.errors import WordwellError
from wordwell.progress import Monitor
from wordwell.vectors.model import Model, ModelContents

ANCHORS = 50_000  # the first keys are the most frequent; the vectors of rarer ones add mostly noise
BLOCK_ROWS = 4096
KEYS_A_STEP = 256  # looked up between two chances to be stopped
IN_SERVED_COORDINATES = ("ngram_transform", "ngram_offset", "ngram_buckets")


class Fit(NamedTuple):
    rotation: np.ndarray
    shared: int
    mean_cosine: float


def aligned(contents: ModelContents, target: Model, param: str = "align_to") -> ModelContents:
    """The same model with its served vectors rotated into the coordinates of `target`."""
    rotation = rotation_onto(contents.keys, contents.vectors, target, param)
    arrays = {
        name: array @ rotation if name in IN_SERVED_COORDINATES else array
        for name, array in contents.arrays.items()
    }
    report = contents.report | {"rotated_onto": target.id or "a model with no id"}
    return dataclasses.replace(contents, vectors=contents.vectors @ rotation, arrays=arrays, report=report)


def rotation_onto(
    keys: Sequence[str], vectors: np.ndarray, target: Model, param: str = "align_to"
) -> np.ndarray:
    return fit_rotation(keys, vectors, target, param, Monitor()).rotation


def fit_rotation(
    keys: Sequence[str], vectors: np.ndarray, target: Model, param: str, monitor: Monitor
) -> Fit:
    """The orthogonal matrix that gives `vectors @ rotation` the highest mean cosine to `target`'s vectors.

    If XᵀY = U S Vᵀ, it is U Vᵀ, and the cosines sum to the trace of S (Schönemann 1966).
    """
    check_width(vectors.shape[1], target, param)
    rows, target_rows = shared_rows(keys, target, ANCHORS, monitor)
    if len(rows) < 2:
        raise WordwellError(
            "invalid_request",
            f"This model shares fewer than two words with the one in `{param}`, so there is nothing to "
            "align by. Use the same tokenizer and lowercase as that model did.",
            param=param,
        )
    covariance = np.zeros((vectors.shape[1],) * 2)
    for part in blocks(len(rows)):
        monitor.advance()
        covariance += unit_rows(vectors[rows[part]]).T @ unit_rows(target.vectors[target_rows[part]])
    left, agreement, right = np.linalg.svd(covariance)
    return Fit((left @ right).astype(np.float32), len(rows), float(agreement.sum() / len(rows)))


def check_width(dim: int, target: Model, param: str = "align_to") -> None:
    """Refuse to align vectors of `dim` numbers to a model of another width."""
    if dim != target.manifest.dim:
        raise WordwellError(
            "invalid_request",
            f"The model in `{param}` has {target.manifest.dim} numbers in a vector and this one has {dim}. "
            "Choose dim to match (vectors=concat doubles it).",
            param=param,
        )


def shared_rows(keys: Sequence[str], other: Model, most: int, monitor: Monitor | None = None) -> np.ndarray:
    """The first keys that `other` has a trained vector for: their rows, and below those their rows there."""

    def pairs() -> Iterator[tuple[int, int]]:
        for row, key in enumerate(keys):
            if monitor and row % KEYS_A_STEP == 0:
                monitor.advance()
            if (there := other.find(key)) is not None:
                yield row, there

    return np.array(list(itertools.islice(pairs(), most)), np.int64).reshape(-1, 2).T


def blocks(rows: int) -> list[slice]:
    """So that no step copies a whole matrix."""
    return [slice(start, start + BLOCK_ROWS) for start in range(0, rows, BLOCK_ROWS)]


def unit_rows(vectors: np.ndarray) -> np.ndarray:
    """A copy with each row at length 1. A zero row stays zero."""
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors, dtype=np.float64))
    return np.divide(vectors, np.where(lengths > 0, lengths, 1)[:, None], out=np.empty_like(vectors))
