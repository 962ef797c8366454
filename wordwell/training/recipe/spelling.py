"""Words that are spelt alike share some of what they learn, as if they had rows for their n-grams in common.

No such rows are kept. Now and then, each n-gram sums the changes of its words since the last time, and each
word gains a share of the sums of its n-grams. So the training step does no more work than without them.
"""

from collections.abc import Sequence

import numpy as np
import regex
from numpy.typing import NDArray
from scipy.sparse import csr_array

from wordwell.compiled.jit import inline, lean_kernel
from wordwell.training.simd.loops import LANES
from wordwell.training.simd.rows import prefetch
from wordwell.training.team import ALONE, Team
from wordwell.training.weights import Weights
from wordwell.vectors.store.subwords import ngram_hashes

NGRAM_SIZES = 4, 5
LOOKAHEAD = 12  # rows between a prefetch and its use
OWN_PARTS = 4  # a word counts for this many of its n-grams
# More strength gives more analogies of grammar, and makes unrelated words that look alike too similar.
STRENGTH = 1.1
SURE_COUNT = 300  # a word this frequent takes half as much from the others, having enough contexts of its own
AGREEMENT_GAIN = 1.3  # on changes that agree; from about 2, common endings swing ever wider
# Letters in lower case or of no case, perhaps after a capital. Keys with digits or more capitals are names
# of things, such as `85123A` or `userAB`, whose spelling says nothing of their meaning.
WORD = regex.compile(r"\p{L}[\p{Ll}\p{Lo}\p{Lm}\p{M}]*(?:['’-][\p{Ll}\p{Lo}\p{M}]+)*")
LEAST_COSINE, LEAST_SIGNIFICANCE = 0.02, 5  # of the changes of words that are spelt alike; in standard errors


class SpellingLinks:
    def __init__(self, keys: Sequence[str], counts: NDArray, weights: Weights) -> None:
        """The words' input rows are the first of `weights`, and have their starting values."""
        words = np.flatnonzero((counts > 0) & np.array([WORD.fullmatch(key) is not None for key in keys]))
        hashes, owners = ngram_hashes([keys[word] for word in words.tolist()], *NGRAM_SIZES)
        self._shares = (
            STRENGTH
            / (1 + counts[words] / SURE_COUNT)
            / (OWN_PARTS + np.bincount(owners, minlength=len(words)))
        ).astype(np.float32)
        links = _shared_ngrams(hashes, owners, len(words))
        self._by_ngram, self._by_word = links, links.T.tocsr()
        self._weights, self._places = weights, weights.places[words]
        self._sums = np.empty((links.shape[0], weights.shared.shape[1]), np.float32)
        self._scales = np.empty(links.shape[0], np.float32)
        self.before = weights.shared[self._places]
        self.in_use = np.zeros((), bool)

    def decide(self) -> bool:
        """Nothing is shared until the corpus has shown that spelling goes with meaning in it."""
        self.in_use[...] = self.in_use or self._spelling_tells()
        return bool(self.in_use)

    def share(self, team: Team, thread: int) -> None:
        by_ngram, by_word, part = self._by_ngram, self._by_word, (thread, team.threads)
        changes, sums = (self._weights.shared, self._places, self.before), (self._sums, self._scales)
        _take_changes(*changes, *part)
        team.wait()
        _sum_by_ngram(self.before, by_ngram.indptr, by_ngram.indices, *sums, *part)
        team.wait()
        _hand_to_words(*changes, by_word.indptr, by_word.indices, *sums, self._shares, *part)
        team.wait()

    def forget_changes(self, part: int, parts: int) -> None:
        """What has happened to the rows since the last sharing is not to be shared."""
        mine = slice(len(self.before) * part // parts, len(self.before) * (part + 1) // parts)
        np.take(self._weights.shared, self._places[mine], axis=0, out=self.before[mine], mode="clip")

    def _spelling_tells(self) -> bool:
        """Whether two words with an n-gram in common have changed more alike than any two do."""
        links = self._by_ngram
        firsts = links.indptr[:-1][:: 1 + links.shape[0] // 5000]
        pairs = np.unique(np.stack([links.indices[firsts], links.indices[firsts + 1]], axis=1), axis=0)
        if len(pairs) < 2:
            return False
        changes = self._weights.shared[self._places[pairs]] - self.before[pairs]
        changes /= np.linalg.norm(changes, axis=2, keepdims=True).clip(min=1e-9)
        # The pairs are in order of frequency, so the next pair's word is a fair stand-in for a stranger.
        excess = np.vecdot(
            changes[:, 0], changes[:, 1] - np.roll(changes[:, 1], len(pairs) // 50 + 1, axis=0)
        )
        return bool(excess.mean() > max(LEAST_COSINE, LEAST_SIGNIFICANCE * excess.std() / len(excess) ** 0.5))


def warm_up() -> None:
    weights = Weights(np.ones(2), 1, 1, 0)
    links = SpellingLinks(["walks", "walked"], np.ones(2), weights)
    links.share(ALONE, 0)


def _shared_ngrams(hashes: NDArray, owners: NDArray, words: int) -> csr_array:
    """A row for each n-gram that two words or more have, which lists those words."""
    distinct, ngrams = np.unique(hashes, return_inverse=True)
    links = csr_array((np.ones(len(owners), bool), (ngrams, owners)), (len(distinct), words))
    links = links[np.diff(links.indptr) > 1]
    return csr_array((links.data, links.indices.astype(np.int64), links.indptr.astype(np.int64)), links.shape)


@inline
def _prefetch_row(rows: NDArray, order: NDArray, index: int) -> None:
    prefetch(rows[order[min(index + LOOKAHEAD, len(order) - 1)]].ctypes.data, rows.shape[1] // LANES)


@lean_kernel
def _take_changes(rows: NDArray, places: NDArray, before: NDArray, part: int, parts: int) -> None:
    for word in range(len(places) * part // parts, len(places) * (part + 1) // parts):
        row, change = rows[places[word]], before[word]
        for column in range(len(row)):
            change[column] = row[column] - change[column]


@lean_kernel
def _sum_by_ngram(
    changes: NDArray, starts: NDArray, words: NDArray, sums: NDArray, scales: NDArray, part: int, parts: int
) -> None:
    """Changes that agree are one lesson learnt many times, so they are scaled as those of threads are."""
    for ngram in range(len(sums) * part // parts, len(sums) * (part + 1) // parts):
        total, apart, together = sums[ngram], np.float32(0), np.float32(0)
        total[:] = 0
        for link in range(starts[ngram], starts[ngram + 1]):
            _prefetch_row(changes, words, link)
            word = words[link]
            for column in range(len(total)):
                total[column] += changes[word, column]
                apart += changes[word, column] ** 2
        for column in range(len(total)):
            together += total[column] ** 2
        scales[ngram] = AGREEMENT_GAIN * apart / together if together > AGREEMENT_GAIN * apart else 1


@lean_kernel
def _hand_to_words(
    rows: NDArray,
    places: NDArray,
    changes: NDArray,
    starts: NDArray,
    ngrams: NDArray,
    sums: NDArray,
    scales: NDArray,
    shares: NDArray,
    part: int,
    parts: int,
) -> None:
    """Each word gains what the others of its n-grams have learnt. `changes` then holds the rows again."""
    for word in range(len(places) * part // parts, len(places) * (part + 1) // parts):
        row, own = rows[places[word]], changes[word]
        _prefetch_row(rows, places, word)
        for link in range(starts[word], starts[word + 1]):
            _prefetch_row(sums, ngrams, link)
            ngram = ngrams[link]
            share = shares[word] * scales[ngram]
            for column in range(len(row)):
                row[column] += share * (sums[ngram, column] - own[column])
        for column in range(len(row)):
            own[column] = row[column]
