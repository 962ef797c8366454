"""The warnings of a model that is undertrained, overfitted, or from too little text."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from wordwell.schema.warnings import WarningInfo
from wordwell.training.kernel.buffers import NEGATIVE, SAMPLED_SOFTMAX
from wordwell.training.recipe.setup import Setup
from wordwell.training.trainer import Outcome
from wordwell.vectors.analysis.alignment import unit_rows

LITTLE_TEXT, FEW_EVENTS = 100_000, 5_000
SAMPLED_WORDS, CROWD = 1000, 10
COLLAPSED = 0.95  # a typical word's cosine to its tenth nearest among the sample; sound models stay under 0.8
LEAST_LEARNT = 0.02  # of the loss of guessing by frequency alone
OVERFITTED, FEWEST_HELD_OUT = 1.2, 50  # the last held-out loss over the lowest; the tokens that it takes to tell


def diagnose(setup: Setup, vectors: NDArray, outcome: Outcome) -> Iterator[WarningInfo]:
    lexicon, items = setup.lexicon, setup.lexicon.corpus.is_sequences
    tokens = int(lexicon.corpus.counts.sum())
    if (lexicon.parent_rows >= 0).any():
        tokens = LITTLE_TEXT if lexicon.served_counts is None else int(lexicon.served_counts.sum())
    learnt = 1 - min(outcome.loss[-1:] + outcome.held_out_loss[-1:]) / _loss_without_context(setup)
    if tokens < (FEW_EVENTS if items else LITTLE_TEXT):
        way_out = "Add more of them" if items else "Add text, or train with a teacher or from a parent model"
        yield WarningInfo(
            code="too_little_data",
            message=f"There are only {tokens:,} {'events' if items else 'tokens'} to learn from, "
            f"so many neighbours are chance. {way_out}.",
        )
    if learnt < LEAST_LEARNT or _is_collapsed(vectors, outcome.trained):
        yield WarningInfo(
            code="undertrained",
            message="The model has hardly learnt to tell one word from another, so its neighbours mean little. "
            "Raise epochs or learning_rate, or leave the training options out.",
        )
    held_out = outcome.held_out_loss
    if held_out and outcome.tokens["held_out"] >= FEWEST_HELD_OUT and held_out[-1] > OVERFITTED * min(held_out):
        best = int(np.argmin(held_out)) + 1
        yield WarningInfo(
            code="overfitted",
            message=f"The held-out loss was lowest at epoch {best}, and rose by {held_out[-1] / min(held_out) - 1:.0%} "
            f"by epoch {len(held_out)}: the model has learnt the corpus by heart. Lower epochs, or add data.",
        )


def _loss_without_context(setup: Setup) -> float:
    """The least that a model can reach which knows only how frequent each word is."""
    kept = (setup.lexicon.counts * setup.keep / setup.kept_tokens)[setup.lexicon.counts > 0]
    noise = setup.config.negatives * setup.noise[setup.lexicon.counts > 0]
    if setup.config.objective not in (NEGATIVE, SAMPLED_SOFTMAX):
        return float(-kept @ np.log(kept))
    of_noise = noise @ np.log1p(kept / noise) if setup.config.objective == NEGATIVE else 0
    return float(kept @ np.log1p(noise / kept) + of_noise)


def crowding(vectors: NDArray, trained: NDArray) -> float:
    rows = np.flatnonzero(trained)
    units = unit_rows(vectors[rows[:: -(-len(rows) // SAMPLED_WORDS)]])
    return float(np.median(np.partition(units @ units.T, -CROWD - 1, axis=1)[:, -CROWD - 1]))


def _is_collapsed(vectors: NDArray, trained: NDArray) -> bool:
    """A few words, or a few dimensions, may rightly crowd together."""
    return trained.sum() > 20 * CROWD and vectors.shape[1] > 8 and crowding(vectors, trained) > COLLAPSED
