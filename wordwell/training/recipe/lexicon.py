"""Which words a model gets, and what each is made of."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from wordwell.errors import WordwellError
from wordwell.text.tokens.token_ids import EncodedCorpus
from wordwell.training.recipe.defaults import ResolvedOptions
from wordwell.training.recipe.huffman import graft, huffman_tree
from wordwell.vectors.model import Model
from wordwell.vectors.store.subwords import ngram_hashes


@dataclass(frozen=True)
class Words:
    """The vocabulary. A word is a position in `keys`, and a token is an id in the corpus."""

    keys: list[str]
    counts: NDArray  # by word, in this corpus
    served_counts: NDArray | None  # with the parent's added; unknown if the parent's are
    word_of: NDArray  # by token, or −1
    parent_rows: NDArray  # by word, or −1


@dataclass(frozen=True)
class Lexicon(Words):
    corpus: EncodedCorpus
    tree: NDArray  # of a single word, unless the objective is hierarchical
    ngrams: NDArray  # sorted hashes; n-gram j has the input row after the words' and j more
    part_starts: NDArray  # word w is the mean of the input rows `parts[part_starts[w] : part_starts[w + 1]]`
    parts: NDArray

    @property
    def input_rows(self) -> int:
        return len(self.keys) + len(self.ngrams)


def choose_words(corpus: EncodedCorpus, resolved: ResolvedOptions, parent: Model | None) -> Words:
    size = min(int((corpus.counts >= resolved.min_count).sum()), resolved.max_vocab or len(corpus.counts))
    if parent:
        return _join_parent(corpus, size, parent)
    if size < 2:
        raise _no_vocabulary(corpus, resolved.min_count, size)
    word_of = np.full(len(corpus.counts), -1, np.int32)
    word_of[:size] = np.arange(size)
    counts = corpus.counts[:size]
    return Words(list(corpus.keys[:size]), counts, counts, word_of, np.full(size, -1))


def _join_parent(corpus: EncodedCorpus, size: int, parent: Model) -> Words:
    """All of the parent's words, however rare here, and those of the first `size` tokens that are new."""
    keys = list(parent.vocabulary)
    inherited, rows = len(keys), {key: row for row, key in enumerate(keys)}
    word_of = np.fromiter((rows.get(key, -1) for key in corpus.keys), np.int32, len(corpus.counts))
    new = np.flatnonzero(word_of[:size] < 0)
    word_of[new] = inherited + np.arange(len(new))
    keys += [corpus.keys[token] for token in new.tolist()]
    counts = np.zeros(len(keys), np.int64)
    counts[word_of[word_of >= 0]] = corpus.counts[word_of >= 0]
    if np.count_nonzero(counts) < 2:
        raise WordwellError(
            "no_vocabulary",
            "Fewer than two words of this corpus are in the parent or occur min_count times. "
            "Lower min_count or upload more text.",
        )
    order, served = np.arange(len(keys)), None
    if parent.counts is not None:
        served = counts + np.pad(parent.counts, (0, len(new)))
        order = np.argsort(-served, kind="stable")
        served = served[order]
    word_of = np.where(word_of >= 0, np.argsort(order)[word_of], -1).astype(np.int32)
    return Words(
        [keys[word] for word in order], counts[order], served, word_of, np.where(order < inherited, order, -1)
    )


def make_lexicon(
    corpus: EncodedCorpus, words: Words, resolved: ResolvedOptions, parent: Model | None
) -> Lexicon:
    size = len(words.keys)
    if resolved.objective != "hierarchical":
        tree = np.array([-1], np.int32)
    elif parent and "tree_parents" in parent.arrays:
        tree = graft(np.asarray(parent.arrays["tree_parents"]), words.parent_rows)
    else:
        tree = huffman_tree(np.maximum(words.counts, 0.5))
    hashes, owners = ngram_hashes(words.keys if resolved.subwords else [])
    ngrams, rows = np.unique(hashes, return_inverse=True)
    owners, parts = np.concatenate([np.arange(size), owners]), np.concatenate([np.arange(size), size + rows])
    starts = np.concatenate([[0], np.cumsum(np.bincount(owners))])
    parts = parts[np.argsort(owners, kind="stable")]
    return Lexicon(**vars(words), corpus=corpus, tree=tree, ngrams=ngrams, part_starts=starts, parts=parts)


def _no_vocabulary(corpus: EncodedCorpus, min_count: int, size: int) -> WordwellError:
    if len(corpus.counts) == 0:
        reason = "The corpus holds no words. Upload some text."
    elif len(corpus.counts) == 1:
        reason = f'The corpus holds only one distinct word, "{corpus.keys[0]}". Upload text with more words.'
    else:
        reason = (
            f"{'Only one' if size else 'No'} word occurs {min_count} times or more (min_count); the "
            f'{"next " if size else ""}most frequent, "{corpus.keys[size]}", occurs {corpus.counts[size]} '
            "times. Lower min_count or upload more text."
        )
    return WordwellError("no_vocabulary", reason)
