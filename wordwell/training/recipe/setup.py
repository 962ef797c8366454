"""What one run of training needs besides its weights: the kernel's settings and its tables."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from wordwell.training.kernel.buffers import OBJECTIVES, KernelConfig, Tables
from wordwell.training.kernel.sampling import alias_table, keep_probability, noise_probability
from wordwell.training.recipe.defaults import ResolvedOptions
from wordwell.training.recipe.huffman import tree_paths
from wordwell.training.recipe.lexicon import Lexicon
from wordwell.training.simd.ints import COPIED
from wordwell.training.simd.loops import LANES
from wordwell.training.simd.rows import MOST_HIDDEN, MOST_OWN, padded_width

SOFTMAX_PAIRS = 64  # in one step: it moves each row by the sum over all of them, and more would overshoot
GROUP = 3  # skip-gram windows that share noise words: with 5 negatives, their 8 output rows fill one block
GROUP_NEGATIVES = 25  # with more, a row's change from a whole group at once would overshoot
CBOW_GROUP = MOST_OWN  # windows, far apart, that share noise words: more would cost quality
CBOW_BATCH = 64  # neighbouring windows, summed at once from the rows as they were before any of them
BATCH_RATE = 0.1  # past this learning rate, the errors of a whole batch can make its rows swing
CBOW_BUNDLE = 4  # windows, at least, that are scored before any of them is learnt from
SPARE_COUNT = 4  # a rarer word never loses a token to the held-out set
WEIGHTED_REACH = 2  # positions to each side with weights of their own; those beyond share the last
POSITION_RATE = 0.006  # of the position weights, over that of the rows
LEARNT_SHARE = 0.8  # of the columns; the others carry the topic, which is the same at any distance
USUAL_VISITS = 1000  # in an epoch, at which a row's rate is the learning rate itself
RATE_BOUNDS = 0.1, 4


def kernel_config(resolved: ResolvedOptions) -> KernelConfig:
    cbow, sampled = resolved.architecture == "cbow", resolved.objective == "negative"
    tied, group = resolved.is_tied, 1
    one_by_one = cbow and resolved.cbow_gradient == "sum" and resolved.learning_rate > BATCH_RATE
    if resolved.objective == "softmax":
        group = min(MOST_HIDDEN, max(1, SOFTMAX_PAIRS // (1 if cbow else 2 * resolved.window)))
    # With subwords, a group would save little of the time, and cost three points of analogies.
    elif resolved.objective != "hierarchical" and resolved.shared_negatives and not resolved.subwords:
        group = CBOW_GROUP if cbow else GROUP if resolved.negatives <= GROUP_NEGATIVES else 1
    group = 1 if one_by_one else group
    batches = cbow and not one_by_one
    learnt_columns = resolved.dim if tied else math.ceil(resolved.dim * LEARNT_SHARE)
    return KernelConfig(
        cbow=cbow,
        objective=OBJECTIVES[resolved.objective],
        window=resolved.window,
        shrink_window=resolved.shrink_window,
        negatives=resolved.negatives,
        left_only=tied,
        weighted=resolved.position_weights or tied,
        learnt_columns=learnt_columns * resolved.position_weights,
        position_rate=POSITION_RATE,
        bias_column=resolved.dim if tied else -1,
        decay=float(resolved.weight_decay or 0),
        subwords=resolved.subwords,
        group=group,
        reuse=CBOW_GROUP // group if cbow and resolved.shared_negatives and sampled else 1,
        batch=group * (CBOW_BATCH // group) if batches else int(cbow),
        bundle=max(2, CBOW_BUNDLE // group) if batches and resolved.objective != "softmax" else 1,
        rated=resolved.rate_exponent != 0,
        pairwise=sampled and not cbow and not resolved.shared_negatives,
        simd_per_row=padded_width(resolved.row_width) // LANES,
    )


@dataclass(frozen=True)
class Setup:
    """Rows are numbered input rows first (words, then n-grams), then output rows, then position weights."""

    config: KernelConfig
    lexicon: Lexicon
    keep: NDArray  # by word, as is `noise`
    noise: NDArray
    path_starts: NDArray
    path_links: NDArray
    output_rows: slice  # the input rows again, if they are tied
    position_rows: slice  # from the furthest on the left to the furthest on the right
    visits: NDArray  # by row: its expected uses for each kept token
    rates: NDArray  # by row
    window_shares: NDArray
    error_shares: NDArray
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
        word_rates = output_rates = _row_rates(lexicon, keep, resolved.rate_exponent)
        if resolved.objective == "hierarchical":
            outputs: NDArray = np.bincount(links >> 1, np.repeat(kept, np.diff(starts)))
            most, output_rates = int(np.diff(starts).max()), np.ones(len(outputs))
        elif resolved.objective == "softmax":
            outputs, most = np.ones(len(counts)), len(counts)
        else:
            outputs, most = (
                kept + noise * resolved.negatives / (1 if config.cbow else config.group),
                resolved.negatives + 1,
            )
        inputs = np.bincount(lexicon.parts, np.repeat(kept, np.diff(lexicon.part_starts)))
        positions, first_output = np.ones(2 * WEIGHTED_REACH * config.weighted), len(inputs)
        if resolved.is_tied:
            inputs, outputs, output_rates, first_output = inputs + outputs, outputs[:0], output_rates[:0], 0
        visits = np.concatenate([inputs, outputs, positions])
        first_position = len(inputs) + len(outputs)
        shares = np.arange(2 * resolved.window + 1, dtype=np.float32).clip(min=1) ** -(
            0.5 if resolved.is_tied else 1
        )
        hidden = 1 if config.cbow or resolved.objective == "softmax" else resolved.window + 1
        return cls(
            config,
            lexicon,
            keep,
            noise,
            starts,
            links,
            output_rows=slice(first_output, first_position),
            position_rows=slice(first_position, len(visits)),
            visits=visits,
            rates=np.concatenate([word_rates, np.ones(len(lexicon.ngrams)), output_rates, positions]),
            window_shares=shares,
            error_shares=shares if resolved.cbow_gradient == "mean" else np.ones_like(shares),
            kept_tokens=kept_tokens,
            outputs_per_example=most,
            work_per_token=(hidden * most + resolved.window) * padded_width(resolved.dim),
        )

    def tables(self, places: NDArray, tokens: NDArray | None = None) -> Tables:
        """`tokens` stands in for the corpus's own."""
        lexicon = self.lexicon
        tokens = np.asarray(lexicon.corpus.tokens if tokens is None else tokens).view()
        tokens.flags.writeable = False
        rates = np.empty(len(places), np.float32)
        rates[places] = self.rates
        return Tables(
            tokens=tokens,
            keep=np.where(lexicon.word_of >= 0, self.keep[lexicon.word_of] * 2.0**31, 0).astype(np.uint32),
            word_of=lexicon.word_of,
            common_tokens=int((lexicon.corpus.counts >= SPARE_COUNT).sum()),
            noise=alias_table(self.noise),
            input_places=places[lexicon.parts],
            input_starts=lexicon.part_starts,
            output_places=places[self.output_rows],
            path_starts=self.path_starts,
            path_links=np.pad(
                2 * places[self.output_rows][self.path_links >> 1] + (self.path_links & 1), (0, COPIED)
            ),
            # Without its equal tail, as most of it often is, the table stays in cache.
            rates=rates[: np.flatnonzero(rates != rates[-1]).max(initial=-1) + 2],
            position_places=places[self.position_rows],
            window_shares=self.window_shares,
            error_shares=self.error_shares,
            trained=np.zeros(len(lexicon.keys), np.uint8),
        )


def _row_rates(lexicon: Lexicon, keep: NDArray, exponent: float) -> NDArray:
    """A rare word has few steps in which to find its place, and a frequent one would jitter at its rate."""
    counts = lexicon.counts if lexicon.served_counts is None else lexicon.served_counts
    rates = np.clip((USUAL_VISITS / np.maximum(counts * keep, 1)) ** exponent, *RATE_BOUNDS)
    return np.where(
        lexicon.parent_rows < 0, rates, np.minimum(rates, 1)
    )  # a parent's words have their places
