"""A test made from the corpus itself: the last item of each sequence, taken out of what is trained on."""

import dataclasses
from pathlib import Path

import numpy as np

from wordwell.errors import WordwellError
from wordwell.evaluation.cases import TestSet, next_item_test
from wordwell.text.tokens.token_ids import EncodedCorpus
from wordwell.training.items.order import recounted

MOST_CASES = 20_000  # enough to tell hit rates a point apart; past it, the other sequences stay whole
CHUNK = 1 << 22  # tokens looked at in one go


def hold_out_last_items(corpus: EncodedCorpus, file: Path, seed: int) -> tuple[EncodedCorpus, TestSet]:
    """The corpus less those items, with its tokens in `file`, and the test of finding them again."""
    if not corpus.is_sequences:
        raise WordwellError(
            "invalid_request",
            "Tuning on text needs a test file: analogies, scored word pairs or word groups. Send one, or, "
            "if the lines are item sequences, upload the corpus with format=sequences.",
        )
    random, share = np.random.default_rng(seed), MOST_CASES / corpus.report["sentences"]
    tokens, counts = np.memmap(file, np.int32, "w+", shape=corpus.tokens.shape), corpus.counts.copy()
    endings: list[tuple[str, str]] = []
    for start in range(0, len(tokens), CHUNK):
        tokens[start : start + CHUNK] = corpus.tokens[start : start + CHUNK]
        ends = start + np.flatnonzero(corpus.tokens[start : start + CHUNK] < 0)
        # The corpus ends on a sentence end, so a look before its start finds one too.
        lasts = ends[(corpus.tokens[ends - 2] >= 0) & (random.random(len(ends)) < share)] - 1
        endings += [(corpus.keys[tokens[last - 1]], corpus.keys[tokens[last]]) for last in lasts]
        np.subtract.at(counts, tokens[lasts], 1)
        tokens[lasts] = -1
    return recounted(corpus, tokens, counts), next_item_test(endings)
