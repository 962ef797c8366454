"""One step of gradient ascent: a few hidden rows against a few output rows.

Every objective has the same shape. With scores s = v·u and g = rate · ∂(log-likelihood)/∂s, each output
row u gains Σ g·v, and each hidden row v has the error Σ g·u. All three are taken from the rows as they
were before the step, so a row may occur in it any number of times.
"""

from typing import Any

import numpy as np

from wordwell.compiled.jit import inline
from wordwell.training.blocks import (
    BLOCK,
    at,
    common_bits,
    exp_minus_abs,
    first_lanes,
    if_less,
    load,
    log1p,
    splat,
    store,
    total,
)
from wordwell.training.rows import add_combination, dots, prefetch, set_combination
from wordwell.training.state import LOOKAHEAD, Plan, Scratch

CACHED_OUTPUTS = 32  # output rows that stay in the first-level cache while all hidden rows pass over them


@inline
def whole_blocks(count: int) -> int:
    return (count + BLOCK - 1) & -BLOCK


@inline
def score(scratch: Scratch, hidden: int, outputs: Any, count: int, vectors: int) -> None:
    """Fill `scratch.gradient` with the scores of `hidden` rows against `count` output rows."""
    stride = whole_blocks(count)
    for column in range(0, count, BLOCK):
        for row in range(hidden):
            scores = dots(at(scratch.hidden, row)[0], at(outputs, column), vectors)
            store(at(scratch.gradient, row * stride + column), scores)


@inline
def logistic_gradient(
    scratch: Scratch, hidden: int, plan: Plan, first: int, count: int, rate: float
) -> float:
    """Turn the scores into gradients, and return the loss.

    A pair with sign y has the loss −log σ(y·s), whose gradient gives g = rate · y · σ(−y·s). It counts once
    for each example that both of its rows belong to.
    """
    stride = whole_blocks(count)
    zero, one = splat(0), splat(1)
    loss = zero
    for column in range(0, count, BLOCK):
        signs, inside = load(at(plan.signs, first + column)), first_lanes(count - column)
        for row in range(hidden):
            cell = at(scratch.gradient, row * stride + column)
            times = (
                common_bits(at(scratch.hidden_masks, row)[0], at(plan.output_masks, first + column)) * inside
            )
            margin = load(cell) * signs
            odds = exp_minus_abs(margin)
            miss = if_less(margin, zero, one, odds) / (one + odds)
            store(cell, miss * times * (signs * splat(rate)))
            loss = loss + times * (log1p(odds) - if_less(zero, margin, zero, margin))
    return total(loss)


@inline
def softmax_gradient(scores: Any, count: int, targets: Any, predictions: int, rate: float) -> float:
    """Turn one hidden row's scores into g = rate · Σ (one-hot target − softmax), and return the loss."""
    highest = scores[0]
    for column in range(count):
        highest = max(highest, scores[column])
    loss = 0.0
    for index in range(predictions):
        loss += highest - scores[targets[index]]
    sums = splat(0)
    for column in range(0, count, BLOCK):
        odds = exp_minus_abs(load(at(scores, column)) - splat(highest)) * first_lanes(count - column)
        store(at(scores, column), odds)
        sums = sums + odds
    scale = splat(-rate * predictions / total(sums))
    for column in range(0, count, BLOCK):
        store(at(scores, column), load(at(scores, column)) * scale)
    for index in range(predictions):
        scores[targets[index]] += rate
    return loss + predictions * np.log(total(sums))


@inline
def apply_gradient(scratch: Scratch, hidden: int, outputs: Any, count: int, vectors: int) -> None:
    """Put each hidden row's error in `scratch.errors`, and update the output rows."""
    stride = whole_blocks(count)
    for column in range(0, count, CACHED_OUTPUTS):
        some = min(CACHED_OUTPUTS, count - column)
        for row in range(hidden):
            error, gradients = at(scratch.errors, row)[0], at(scratch.gradient, row * stride + column)
            if column == 0:
                set_combination(error, outputs, some, gradients, 1, vectors)
            else:
                add_combination(error, at(outputs, column), some, gradients, 1, vectors)
    for column in range(count):
        prefetch(outputs[column + LOOKAHEAD], vectors)
        gradients = at(scratch.gradient, column)
        add_combination(outputs[column], at(scratch.hidden, 0), hidden, gradients, stride, vectors)
