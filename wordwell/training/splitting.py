"""Holding out sentences by their content, so that every corpus which has one of them holds it out."""

import zlib
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from wordwell.text.tokens.interning import END
from wordwell.text.tokens.token_ids import EncodedCorpus
from wordwell.training.items.order import recounted, scratch_copy

CHUNK = 1 << 20  # tokens looked at in one go
LONGEST = 1000  # tokens kept of a held-out sentence: its last
MIXER = np.uint64(0x9E3779B97F4A7C15)  # 2⁶⁴ / φ, which spreads a sum over the high bits


def held_out(corpus: EncodedCorpus, one_in: int, most: int) -> list[list[str]]:
    """About one sentence in `one_in`, each once, and no more than `most`."""
    sentences: dict[tuple[int, ...], None] = {}
    for start, end in _spans(corpus, one_in):
        sentences[tuple(corpus.tokens[max(start, end - LONGEST) : end].tolist())] = None
        if len(sentences) == most:
            break
    keys = {token: corpus.keys[token] for token in set().union(*sentences)}
    return [[keys[token] for token in sentence] for sentence in sentences]


def without_held_out(corpus: EncodedCorpus, one_in: int, scratch: Path) -> EncodedCorpus:
    """The rest. Its tokens are numbered anew, so that no count gives a case away."""
    tokens, counts = scratch_copy(corpus.tokens, scratch), corpus.counts.copy()
    for start, end in _spans(corpus, one_in):
        np.subtract.at(counts, tokens[start:end], 1)
        tokens[start:end] = END
    return recounted(corpus, tokens, counts)


def _spans(corpus: EncodedCorpus, one_in: int) -> Iterator[tuple[int, int]]:
    """A sentence's hash is the sum of its keys' hashes, so a basket's is the same in any order."""
    of_key = np.fromiter((zlib.crc32(key.encode()) for key in corpus.keys), np.uint64, len(corpus.keys))
    of_key = np.append(of_key, np.uint64(0))  # for END
    start, carried = 0, np.zeros(1, np.uint64)
    for offset in range(0, len(corpus.tokens), CHUNK):
        tokens = np.asarray(corpus.tokens[offset : offset + CHUNK])
        sums, ends = np.cumsum(of_key[tokens]) + carried, np.flatnonzero(tokens == END)
        totals = np.diff(sums[ends], prepend=np.uint64(0))
        starts = np.append(start, offset + ends + 1)
        for at in np.flatnonzero((totals * MIXER >> np.uint64(32)) % np.uint64(one_in) == 0).tolist():
            yield int(starts[at]), int(offset + ends[at])
        start, carried = starts[-1], sums[-1:] - totals.sum()
