"""Blocks of text into token ids, with the word rules run once for each distinct piece."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from wordwell.compiled.jit import kernel
from wordwell.limits import MIB
from wordwell.text.blocks import LIST_END
from wordwell.text.tokens.interning import END, IN_TEXT, Interner, grown
from wordwell.text.tokens.pipeline import Pipeline

# Pieces are only a cache, and in Chinese nearly all are distinct. Past this size it starts afresh, which
# bounds memory at the cost of running the rules on common pieces again.
PIECE_CACHE_BYTES = 16 * MIB


@dataclass(frozen=True)
class Pieces:
    """One block as the ids of its pieces."""

    ids: np.ndarray
    first_new: int
    new: bytes
    """The pieces from `first_new` on, which no earlier block had, one to a line."""
    block_bytes: int


class PieceScanner:
    """The first step: it needs no Python for each piece, so it runs beside the second."""

    def __init__(self) -> None:
        self._cache = Interner()

    def scan(self, block: bytes) -> Pieces:
        if self._cache.stored_bytes > PIECE_CACHE_BYTES:
            self._cache = Interner()
        first_new = self._cache.count
        ids = self._cache.scan(block, IN_TEXT)
        return Pieces(ids, first_new, self._cache.since(first_new).replace(LIST_END, b"\n"), len(block))


class PieceTokenizer:
    """The second step: learns which tokens the new pieces hold, and puts tokens in place of pieces."""

    def __init__(self, pipeline: Pipeline, vocabulary: Interner) -> None:
        self._pipeline, self._vocabulary = pipeline, vocabulary
        # For each piece its one token, or else ~(where its tokens start in _runs, with END after them).
        self._meanings = np.zeros(0, np.int32)
        self._runs = np.zeros(0, np.int32)
        self._runs_size = 0

    def token_ids(self, pieces: Pieces) -> np.ndarray:
        if pieces.new:
            self._learn(pieces)
        # Normalising may make more characters of a piece than it had bytes, but never twice as many.
        tokens = np.empty(2 * pieces.block_bytes, np.int32)
        return tokens[: _expand(pieces.ids, self._meanings, self._runs, tokens)]

    def _learn(self, pieces: Pieces) -> None:
        runs = self._vocabulary.scan(self._pipeline.spaced(pieces.new.decode()).encode(), IN_TEXT)
        ends = np.flatnonzero(runs == END)
        starts = np.concatenate([[0], ends[:-1] + 1])
        used = self._runs_size if pieces.first_new else 0
        self._runs_size = used + len(runs)
        self._runs = grown(self._runs, self._runs_size)
        self._runs[used : self._runs_size] = runs
        known = pieces.first_new + len(ends)
        self._meanings = grown(self._meanings, known)
        self._meanings[pieces.first_new : known] = np.where(
            ends - starts == 1, runs[starts], ~(used + starts)
        )


@kernel
def _expand(pieces: Any, meanings: Any, runs: Any, tokens: Any) -> Any:
    written = 0
    for piece in pieces:
        meaning = END if piece == END else meanings[np.uint32(piece)]
        if meaning >= 0 or piece == END:
            tokens[np.uint64(written)] = meaning
            written += 1
        else:
            at = ~meaning
            while runs[at] != END:
                tokens[written] = runs[at]
                written += 1
                at += 1
    return written
