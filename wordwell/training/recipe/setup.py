"""What one run of training needs besides its weights: the config, the tables, and how busy each row is."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from wordwell.training.kernel.buffers import OBJECTIVES, KernelConfig, Tables
from wordwell.training.kernel.sampling import alias_table, keep_probability, noise_probability
from wordwell.training.recipe.defaults import ResolvedOptions
from wordwell.training.recipe.huffman import tree_paths
from wordwell.training.recipe.lexicon import Lexicon
from wordwell.training.simd.loops import LANES
from wordwell.training.simd.rows import MOST_HIDDEN, padded_width

SOFTMAX_PAIRS = 64  # in one step: it moves each row by the sum over all of them, and more would overshoot
GROUP = 3  # skip-gram windows that share noise words: with 5 negatives, their 8 output rows fill one block
GROUP_NEGATIVES = 25  # with more, a row's change from a whole group at once would overshoot
REUSE = 4  # CBOW steps that use one draw of noise words: they stay in cache, and more would cost quality
SPARE_COUNT = 4  # a rarer word never loses a token to the held-out set


def kernel_config(resolved: ResolvedOptions) -> KernelConfig:
    cbow, sampled = resolved.architecture == "cbow", resolved.objective == "negative"
    grouped = sampled and not cbow and resolved.shared_negatives and resolved.negatives <= GROUP_NEGATIVES
    # With subwords, a group would save little of the time, and cost three points of analogies.
    group = GROUP if grouped and not resolved.subwords else 1
    if resolved.objective == "softmax":
        group = min(MOST_HIDDEN, max(1, SOFTMAX_PAIRS // (1 if cbow else 2 * resolved.window)))
    return KernelConfig(
        cbow=cbow,
        objective=OBJECTIVES[resolved.objective],
        window=resolved.window,
        shrink_window=resolved.shrink_window,
        negatives=resolved.negatives,
        mean_gradient=resolved.cbow_gradient == "mean",
        subwords=resolved.subwords,
        group=group,
        reuse=REUSE if cbow and resolved.shared_negatives else 1,
        pairwise=sampled and not cbow and not resolved.shared_negatives,
        simd_per_row=padded_width(resolved.dim) // LANES,
    )


@dataclass(frozen=True)
class Setup:
    """Rows are numbered input rows first (words, then n-grams), and output rows after them."""

    config: KernelConfig
    lexicon: Lexicon
    keep: NDArray  # by word, as is `noise`
    noise: NDArray
    path_starts: NDArray
    path_links: NDArray
    visits: NDArray  # by row: its expected uses for each kept token
    kept_tokens: float  # in an epoch, as expected
    outputs_per_example: int  # at most
    work_per_token: float  # multiply-adds to score one kept token, roughly

    @classmethod
    def of(cls, lexicon: Lexicon, resolved: ResolvedOptions) -> "Setup":
        config, counts = kernel_config(resolved), lexicon.counts
        keep = keep_probability(counts, resolved.subsample)
        noise = noise_probability(counts, resolved.noise_exponent)
        kept_tokens = (counts * keep).sum()
        kept = counts * keep / kept_tokens
        starts, links = tree_paths(lexicon.tree)
        if resolved.objective == "negative":
            outputs, most = kept + noise * resolved.negatives / config.group, resolved.negatives + 1
        elif resolved.objective == "hierarchical":
            outputs = np.bincount(links >> 1, np.repeat(kept, np.diff(starts)))
            most = int(np.diff(starts).max())
        else:
            outputs, most = np.ones(len(counts)), len(counts)
        inputs = np.bincount(lexicon.parts, np.repeat(kept, np.diff(lexicon.part_starts)))
        visits = np.concatenate([inputs, outputs])
        hidden = 1 if config.cbow or resolved.objective == "softmax" else resolved.window + 1
        work = (hidden * most + resolved.window) * padded_width(resolved.dim)
        return cls(config, lexicon, keep, noise, starts, links, visits, kept_tokens, most, work)

    def tables(self, places: NDArray) -> Tables:
        lexicon = self.lexicon
        tokens = np.asarray(lexicon.corpus.tokens).view()
        tokens.flags.writeable = False
        return Tables(
            tokens=tokens,
            keep=np.where(lexicon.word_of >= 0, self.keep[lexicon.word_of] * 2.0**31, 0).astype(np.uint32),
            word_of=lexicon.word_of,
            common_tokens=int((lexicon.corpus.counts >= SPARE_COUNT).sum()),
            noise=alias_table(self.noise),
            input_places=places[lexicon.parts],
            input_starts=lexicon.part_starts,
            output_places=places[lexicon.input_rows :],
            path_starts=self.path_starts,
            path_links=2 * places[lexicon.input_rows + (self.path_links >> 1)] + (self.path_links & 1),
            trained=np.zeros(len(lexicon.keys), np.uint8),
        )
