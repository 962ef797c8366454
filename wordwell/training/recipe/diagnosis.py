"""The warnings of a model that is undertrained, overfitted, or from too little text."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from wordwell.schema.warnings import WarningInfo
from wordwell.training.trainer import Outcome
from wordwell.vectors.analysis.alignment import unit_rows

LITTLE_TEXT, FEW_EVENTS = 100_000, 5_000
SAMPLED_WORDS, CROWD = 1000, 10
COLLAPSED = 0.95  # a typical word's cosine to its tenth nearest among the sample; sound models stay under 0.8
LEAST_LEARNING = 0.97  # the last loss over that of rows at zero
OVERFITTED, FEWEST_HELD_OUT = 1.2, 50  # the last held-out loss over the lowest; the tokens that it takes to tell


def diagnose(vectors: NDArray, outcome: Outcome, tokens: int, items: bool) -> Iterator[WarningInfo]:
    """`tokens` counts a parent's too."""
    if tokens < (FEW_EVENTS if items else LITTLE_TEXT):
        way_out = "Add more of them" if items else "Add text, or train with a teacher or from a parent model"
        yield WarningInfo(
            code="too_little_data",
            message=f"There are only {tokens:,} {'events' if items else 'tokens'} to learn from, "
            f"so many neighbours are chance. {way_out}.",
        )
    if _is_collapsed(vectors, outcome.trained):
        yield WarningInfo(
            code="undertrained",
            message="Many unrelated words have nearly the same vector, so their neighbours mean little. "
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


def crowding(vectors: NDArray, trained: NDArray) -> float:
    rows = np.flatnonzero(trained)
    units = unit_rows(vectors[rows[:: -(-len(rows) // SAMPLED_WORDS)]])
    return float(np.median(np.partition(units @ units.T, -CROWD - 1, axis=1)[:, -CROWD - 1]))


def _is_collapsed(vectors: NDArray, trained: NDArray) -> bool:
    """A few words, or a few dimensions, may rightly crowd together."""
    return trained.sum() > 20 * CROWD and vectors.shape[1] > 8 and crowding(vectors, trained) > COLLAPSED
