"""Checks the keys and arrays that a caller wants as a model."""

from typing import Any

import numpy as np

from wordwell.errors import WordwellError
from wordwell.limits import Limits
from wordwell.schema.keys import listed
from wordwell.vectors.formats.keys import AS_WRITTEN
from wordwell.vectors.formats.word2vec import check_finite
from wordwell.vectors.store.folder import ModelContents


def contents_of_arrays(keys: Any, vectors: Any, counts: Any, limits: Limits) -> ModelContents:
    keys = listed(keys)
    for row, key in enumerate(keys):
        if not (isinstance(key, str) and key):
            raise _refusal("keys", f"row {row + 1:,} has {key!r:.40}; give a word or an integer")
        if len(key.encode()) > limits.token_bytes:
            raise limits.exceeded("token_bytes", f"The key of row {row + 1:,}", row=row + 1)
    vectors = _numbers("vectors", vectors, np.float32)
    if vectors.ndim != 2 or len(vectors) != len(keys) or not vectors.size:
        raise _refusal(
            "vectors", f"the shape is {vectors.shape}; give a row for each of the {len(keys):,} keys"
        )
    limits.check_dim(vectors.shape[1])
    check_finite(vectors, 0)
    if counts is not None:
        counts = _numbers("counts", counts, np.int64)
        if counts.shape != (len(keys),) or counts.min() < 0:
            raise _refusal("counts", f"give a count of 0 or more for each of the {len(keys):,} keys")
    return ModelContents(keys, vectors, AS_WRITTEN, counts, report={"imported": {"format": "arrays"}})


def _numbers(name: str, values: Any, dtype: type) -> np.ndarray:
    try:
        return np.asarray(values, dtype)
    except (TypeError, ValueError, OverflowError):
        raise _refusal(name, "give an array of numbers") from None


def _refusal(param: str, reason: str) -> WordwellError:
    return WordwellError("invalid_request", f"{param}: {reason}.", param=param)
