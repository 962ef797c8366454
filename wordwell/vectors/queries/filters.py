"""Which words may answer."""

from collections.abc import Collection, Sequence
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from wordwell.errors import WordwellError
from wordwell.schema.queries import Filter
from wordwell.vectors.search.index import Index
from wordwell.vectors.store.folder import ModelFolder

_masks_of_lists: WeakKeyDictionary[Any, WeakKeyDictionary[ModelFolder, np.ndarray]] = WeakKeyDictionary()


def allowed_index(model: ModelFolder, only: Filter) -> tuple[Index, list[str]]:
    allowed, unknown = allowed_rows(model, only)
    return model.index if allowed is None else model.index.among(allowed), unknown


def allowed_rows(model: ModelFolder, only: Filter) -> tuple[np.ndarray | None, list[str]]:
    """A mask, or None for all rows; and the filter's words and conditions that the model does not know."""
    if not only.bars_words:
        return None, []
    allowed = np.full(model.manifest.words, only.allow is None)
    unknown = []
    for words, verdict in (only.allow, True), (only.deny, False):
        rows, missing = rows_of(model, words or ())
        allowed[rows] = verdict
        unknown += missing
    if only.min_count is not None:
        if model.counts is None:
            message = "min_count needs the words' counts, and this model was imported without them."
            raise WordwellError("invalid_request", f"{message} Use allow instead.", param="min_count")
        allowed &= model.counts >= only.min_count
    if only.where:
        matching, unmet = rows_where(model, only.where)
        allowed &= matching
        unknown += unmet
    if only.list is not None:
        allowed &= _rows_listed(model, only.list)
    return allowed, unknown


def rows_where(model: ModelFolder, conditions: Sequence[str]) -> tuple[np.ndarray, list[str]]:
    if not model.attributes:
        message = "where: this model has no catalogue. Train it with one as `items`, or filter by `allow`."
        raise WordwellError("invalid_request", message, param="where")
    return model.attributes.matching(conditions)


def rows_of(model: ModelFolder, words: Collection[str]) -> tuple[list[int], list[str]]:
    """The rows of those that the model has, and the others."""
    rows = {word: model.row_of(word) for word in words}
    return [row for row in rows.values() if row is not None], [
        word for word, row in rows.items() if row is None
    ]


def _rows_listed(model: ModelFolder, stored: Any) -> np.ndarray:
    """The service has put the list, with its `keys`, in place of its name. Each is looked up once."""
    if isinstance(stored, str):
        message = "list: stored lists are kept by the service. In your own process, give the keys as `allow`."
        raise WordwellError("invalid_request", message, param="list")
    masks = _masks_of_lists.setdefault(stored, WeakKeyDictionary())
    if model not in masks:
        mask = np.zeros(model.manifest.words, bool)
        mask[rows_of(model, stored.keys)[0]] = True
        masks[model] = mask
    return masks[model]
