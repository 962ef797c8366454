"""What one run of training needs besides its weights: the recipe, the tables, and how busy each row is."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from wordwell.training.defaults import Choices
from wordwell.training.huffman import tree_paths
from wordwell.training.lexicon import Lexicon
from wordwell.training.rows import MOST_HIDDEN, padded_width
from wordwell.training.sampling import alias_table, keep_probability, noise_probability
from wordwell.training.state import OBJECTIVES, Recipe, Tables
from wordwell.training.strips import LANES

SOFTMAX_PAIRS = 64  # in one step: it moves each row by the sum over all of them, and more would overshoot
GROUP = 3  # skip-gram windows that share noise words: with 5 negatives, their 8 output rows fill one block
GROUP_NEGATIVES = 25  # with more, a row's change from a whole group at once would overshoot
REUSE = 4  # CBOW steps that use one draw of noise words: they stay in cache, and more would cost quality
SPARE_COUNT = 4  # a rarer word never loses a token to the held-out set


def make_recipe(choices: Choices) -> Recipe:
    cbow, sampled = choices.architecture == "cbow", choices.objective == "negative"
    grouped = sampled and not cbow and choices.shared_negatives and choices.negatives <= GROUP_NEGATIVES
    # With subwords, a group would save little of the time, and cost three points of analogies.
    group = GROUP if grouped and not choices.subwords else 1
    if choices.objective == "softmax":
        group = min(MOST_HIDDEN, max(1, SOFTMAX_PAIRS // (1 if cbow else 2 * choices.window)))
    return Recipe(
        cbow=cbow,
        objective=OBJECTIVES[choices.objective],
        window=choices.window,
        shrink_window=choices.shrink_window,
        negatives=choices.negatives,
        mean_gradient=choices.cbow_gradient == "mean",
        subwords=choices.subwords,
        group=group,
        reuse=REUSE if cbow and choices.shared_negatives else 1,
        pairwise=sampled and not cbow and not choices.shared_negatives,
        vectors=padded_width(choices.dim) // LANES,
    )


@dataclass(frozen=True)
class Setup:
    """Rows are numbered input rows first (words, then n-grams), and output rows after them."""

    recipe: Recipe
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
    def of(cls, lexicon: Lexicon, choices: Choices) -> "Setup":
        recipe, counts = make_recipe(choices), lexicon.counts
        keep = keep_probability(counts, choices.subsample)
        noise = noise_probability(counts, choices.noise_exponent)
        kept_tokens = (counts * keep).sum()
        kept = counts * keep / kept_tokens
        starts, links = tree_paths(lexicon.tree)
        if choices.objective == "negative":
            outputs, most = kept + noise * choices.negatives / recipe.group, choices.negatives + 1
        elif choices.objective == "hierarchical":
            outputs = np.bincount(links >> 1, np.repeat(kept, np.diff(starts)))
            most = int(np.diff(starts).max())
        else:
            outputs, most = np.ones(len(counts)), len(counts)
        inputs = np.bincount(lexicon.parts, np.repeat(kept, np.diff(lexicon.part_starts)))
        visits = np.concatenate([inputs, outputs])
        hidden = 1 if recipe.cbow or choices.objective == "softmax" else choices.window + 1
        work = (hidden * most + choices.window) * padded_width(choices.dim)
        return cls(recipe, lexicon, keep, noise, starts, links, visits, kept_tokens, most, work)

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
