"""Fits the weights of a recommendation's signals to held-out events, by a softmax over the candidates."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from threadpoolctl import threadpool_limits

from wordwell.evaluation.recommending import Question
from wordwell.vectors.search.blending import COUNTED, SIGNALS, Blend, size_class

# What serves before any event is held out, by size of query.
USUAL_WEIGHTS = np.array(
    [
        [0.3, 0.4, 0.7, -0.1, 0.3, 2, 3, 2, 2],
        [0.4, 0.5, 1, -0.4, 0.3, 2, 4, 2, 2],
        [0.4, 0.2, 0.6, -0.4, 0.6, 2, 2, 2, 2],
    ],
    np.float32,
)
ROUNDS, CANDIDATES = 3, 100  # of each question, in each round
PULL = 2  # towards the usual weights, in questions for each standard deviation of a signal


class Choice(NamedTuple):
    signals: NDArray
    right: NDArray  # each right candidate's share


def fit_weights(questions: Sequence[Question], blend: Blend) -> NDArray:
    """From the weights that `blend` has. Each round adds what the last round's weights put first, since
    weights that have met only good candidates will favour bad ones that they never saw."""
    questions = [each for each in questions if len(each.given) and each.right]
    queries, pools = [each.given for each in questions], [np.zeros(0, np.int32)] * len(questions)
    for _ in range(ROUNDS if questions else 0):
        by_size: list[list[Choice]] = [[] for _ in USUAL_WEIGHTS]
        for place, others in enumerate(blend.best_by_rows(queries, CANDIDATES, queries, blend.index)):
            given, right = questions[place]
            candidates, signals = blend.signals(given, np.concatenate([pools[place], others]), given)
            scores = signals @ blend.weights_for(given)
            scores[: len(pools[place])] = np.inf
            best = np.argsort(-scores, kind="stable")[: len(pools[place]) + CANDIDATES]
            pools[place] = candidates[best]
            if (is_right := np.array([item in right for item in pools[place].tolist()])).any():
                by_size[size_class(len(given))].append(Choice(signals[best], is_right / is_right.sum()))
        with threadpool_limits(1):  # NumPy's and SciPy's BLAS take turns, and their idle threads spin
            blend = blend.with_weights(np.array(list(map(_fit, by_size, USUAL_WEIGHTS)), np.float32))
        if max(map(len, pools)) >= len(blend.rows) - 1:  # every item has been met
            break
    return blend.weights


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
