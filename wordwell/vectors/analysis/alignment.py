"""Rotates one model's coordinates onto another's (orthogonal Procrustes), which changes no cosine."""

import itertools
from collections.abc import Sequence

import numpy as np

from wordwell.errors import WordwellError
from wordwell.vectors.model import Model

ANCHORS = 50_000  # the first keys are the most frequent; the vectors of rarer ones add mostly noise
BLOCK_ROWS = 4096


def rotation_onto(keys: Sequence[str], vectors: np.ndarray, target: Model) -> np.ndarray:
    """The orthogonal matrix that gives `vectors @ rotation` the highest mean cosine to `target`'s vectors."""
    check_width(vectors.shape[1], target)
    rows, target_rows = shared_rows(keys, target, ANCHORS)
    if len(rows) < 2:
        raise WordwellError(
            "invalid_request",
            "The new model shares fewer than two words with the one in align_to, so there is nothing to "
            "align by. Use the same tokenizer and lowercase as that model did, or leave align_to out.",
            param="align_to",
        )
    covariance = np.zeros((vectors.shape[1],) * 2)
    for part in blocks(len(rows)):
        covariance += unit_rows(vectors[rows[part]]).T @ unit_rows(target.vectors[target_rows[part]])
    return best_rotation(covariance)


def check_width(dim: int, target: Model) -> None:
    """Refuse to align vectors of `dim` numbers to a model of another width."""
    if dim != target.manifest.dim:
        raise WordwellError(
            "invalid_request",
            f"The model in align_to has {target.manifest.dim} numbers in a vector and the new one has {dim}. "
            "Choose dim to match (vectors=concat doubles it).",
            param="align_to",
        )


def best_rotation(covariance: np.ndarray) -> np.ndarray:
    """The R that maximises trace(Rᵀ XᵀY): if XᵀY = U S Vᵀ, it is U Vᵀ (Schönemann 1966)."""
    left, _, right = np.linalg.svd(covariance, full_matrices=False)
    return (left @ right).astype(np.float32)


def shared_rows(keys: Sequence[str], other: Model, most: int) -> tuple[np.ndarray, np.ndarray]:
    """The first keys that `other` has a trained vector for: their rows, and their rows there."""
    found = ((row, there) for row, there in enumerate(map(other.find, keys)) if there is not None)
    rows, other_rows = np.array(list(itertools.islice(found, most)), np.int64).reshape(-1, 2).T
    return rows, other_rows


def blocks(rows: int) -> list[slice]:
    """So that no step copies a whole matrix."""
    return [slice(start, start + BLOCK_ROWS) for start in range(0, rows, BLOCK_ROWS)]


def unit_rows(vectors: np.ndarray) -> np.ndarray:
    """A copy with each row at length 1. A zero row stays zero."""
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors, dtype=np.float64))
    return (vectors / np.where(lengths > 0, lengths, 1)[:, None]).astype(vectors.dtype)
