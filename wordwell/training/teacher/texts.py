"""Static rows whose weighted sums come close to the teacher's vectors of the user's own texts."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from wordwell.progress import Monitor
from wordwell.training.regression import ridge_regression

SAMPLE_TOKENS, STRETCH = 300_000, 5_000  # a larger corpus is sampled in stretches
LONGEST_TEXT = 48  # tokens; a longer sentence is cut
FEWEST_TOKENS, MOST_COPIES, KEPT_IN_COPY = 60_000, 6, 0.6  # a smaller corpus is filled up with thinned copies
RIDGE, PRIOR = 0.3, 0.5  # how hard a row is drawn to the teacher's vector of its word, and at what length


def sample_texts(tokens: NDArray, seed: int) -> list[NDArray]:
    """Texts as token ids."""
    if len(tokens) > SAMPLE_TOKENS:
        starts = np.linspace(0, len(tokens) - STRETCH, SAMPLE_TOKENS // STRETCH).astype(int)
        tokens = np.concatenate([np.append(tokens[start : start + STRETCH], -1) for start in starts])
    texts = [
        part
        for sentence in np.split(np.asarray(tokens), np.flatnonzero(tokens < 0) + 1)
        if len(sentence) > 1
        for part in np.array_split(sentence[:-1], -(-(len(sentence) - 1) // LONGEST_TEXT))
    ]
    random = np.random.default_rng(seed)
    copies = texts * min(MOST_COPIES, FEWEST_TOKENS // len(tokens))
    return texts + [kept for text in copies if len(kept := text[random.random(len(text)) < KEPT_IN_COPY])]


def fit_rows(
    texts: list[NDArray], targets: NDArray, alone: NDArray, weights: NDArray, monitor: Monitor
) -> NDArray:
    """A row for each of `alone`, times its weight. A ridge regression of `targets` on the texts' TF-IDF."""
    tokens, owners = np.concatenate(texts), np.repeat(np.arange(len(texts)), list(map(len, texts)))
    known = tokens < len(alone)
    seen, columns = np.unique(tokens[known], return_inverse=True)
    bags = csr_array((np.ones(len(columns), np.float32), (owners[known], columns)), (len(texts), len(seen)))
    bags.data = (1 + np.log(bags.data)) * weights[seen][bags.indices]
    bags.data /= np.repeat(np.sqrt((bags**2).sum(axis=1)), np.diff(bags.indptr))
    rows = PRIOR * alone
    rows[seen] += ridge_regression(bags, targets - targets.mean(axis=0) - bags @ rows[seen], RIDGE, monitor)
    return rows * weights[:, None]
