"""Taking stop words and overlong tokens out of a stream of ids, and counting them."""

from collections.abc import Iterable

import numpy as np

from wordwell.limits import Limits
from wordwell.text.blocks import list_blocks
from wordwell.text.corpora import Block
from wordwell.text.omissions import Omissions
from wordwell.text.tokens.interning import END, IN_LISTS, Interner


class Dropper:
    """Must be the first to use the vocabulary, so that the stop words get the lowest ids."""

    def __init__(
        self, stop_keys: Iterable[str], vocabulary: Interner, limits: Limits, omissions: Omissions
    ) -> None:
        self._vocabulary, self._limits, self._omissions = vocabulary, limits, omissions
        for block in list_blocks([sorted(stop_keys)]):
            vocabulary.scan(block, IN_LISTS)
        self._stop_words = self._checked = vocabulary.count
        self._too_long = np.zeros(0, np.int64)

    def kept(self, ids: np.ndarray, block: Block) -> np.ndarray:
        new = np.flatnonzero(self._vocabulary.sizes(self._checked) > self._limits.token_bytes)
        self._too_long, self._checked = np.append(self._too_long, self._checked + new), self._vocabulary.count
        if self._stop_words:
            ids = self._without(ids, (ids < self._stop_words) & (ids != END), "stop_word", block)
        if len(self._too_long):
            ids = self._without(ids, np.isin(ids, self._too_long), "long_token", block)
        return ids

    def _without(self, ids: np.ndarray, dropped: np.ndarray, reason: str, block: Block) -> np.ndarray:
        if count := int(np.count_nonzero(dropped)):
            lines_before = int(np.count_nonzero(ids[: dropped.argmax()] == END))
            self._omissions.add(reason, *block.place_of(lines_before), count)
        return ids[~dropped]
