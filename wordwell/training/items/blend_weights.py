"""Fits the weights of a recommendation's signals to held-out events, by a softmax over the candidates."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

from wordwell.evaluation.recommending import Question
from wordwell.vectors.search.blending import COUNTED, SIGNALS, SIZES, Blend, size_class

# What serves before any event is held out, by size of query.
USUAL_WEIGHTS = np.array(
    [
        [0.3, 0.4, 0.7, -0.1, 0.3, 2, 3, 2],
        [0.4, 0.5, 1, -0.4, 0.3, 2, 4, 2],
        [0.4, 0.2, 0.6, -0.4, 0.6, 2, 2, 2],
    ],
    np.float32,
)
CANDIDATES, BY_ROWS = 250, 120  # for each question, the best by the usual weights; of which by rows alone
PULL = 2  # towards the usual weights, in questions for each standard deviation of a signal


class Choice(NamedTuple):
    size_class: int
    signals: NDArray
    right: NDArray  # each right candidate's share


def choices_of(questions: Sequence[Question], blend: Blend) -> list[Choice | None]:
    """None where the right item is no candidate, and so has nothing to teach."""
    queries = [each.given for each in questions]
    choices: list[Choice | None] = []
    for (given, right), others in zip(
        questions, blend.best_by_rows(queries, BY_ROWS, queries, blend.index), strict=True
    ):
        candidates, signals = blend.signals(given, others, given)
        best = np.argsort(-signals @ blend.weights_for(given), kind="stable")[:CANDIDATES]
        is_right = np.isin(candidates[best], list(right))
        teaches = len(given) and is_right.any()
        choices.append(
            Choice(size_class(len(given)), signals[best], is_right / is_right.sum()) if teaches else None
        )
    return choices


def fit_weights(choices: Sequence[Choice | None]) -> NDArray:
    by_size = (
        [each for each in choices if each and each.size_class == size] for size in range(len(SIZES) + 1)
    )
    return np.array(
        [_fit(some, usual) for some, usual in zip(by_size, USUAL_WEIGHTS, strict=True)], np.float32
    )


def _fit(choices: list[Choice], usual: NDArray) -> NDArray:
    if not choices:
        return usual
    sizes = [len(each.right) for each in choices]
    starts, signals = np.cumsum([0, *sizes[:-1]]), np.vstack([each.signals for each in choices])
    spread = signals.std(axis=0).clip(min=1e-3)
    signals, right = signals / spread, np.concatenate([each.right for each in choices]).astype(np.float32)

    def loss(weights: NDArray) -> tuple[float, NDArray]:
        scores, moved = signals @ weights.astype(np.float32), weights - usual * spread
        scores -= np.repeat(np.maximum.reduceat(scores, starts), sizes)
        odds = np.exp(scores)
        totals = np.add.reduceat(odds, starts)
        gradient = (odds / np.repeat(totals, sizes) - right) @ signals + 2 * PULL * moved
        return float(np.log(totals).sum(dtype=float) - scores @ right + PULL * moved @ moved) / len(
            sizes
        ), gradient / len(sizes)

    bounds = [(0 if signal in SIGNALS[COUNTED] else None, None) for signal in SIGNALS]
    found = minimize(
        loss, usual * spread, jac=True, method="L-BFGS-B", bounds=bounds, options={"maxiter": 30}
    )
    return found.x / spread
