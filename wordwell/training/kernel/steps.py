"""One step of gradient ascent: a few hidden rows against a few output rows.

Every objective has the same shape. With scores s = v·u and g = rate · ∂(log-likelihood)/∂s, each output
row u gains Σ g·v, and each hidden row v has the error Σ g·u. Changes are added
to the rows in memory, so a row may occur in a step any number of times and lose none of them.
"""

from typing import Any

import numpy as np

from wordwell.compiled.jit import inline
from wordwell.compiled.llvm import at
from wordwell.training.kernel.buffers import CACHED_OUTPUTS, LOOKAHEAD, KernelConfig, Plan, Scratch
from wordwell.training.simd.float8 import (
    BLOCK,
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
from wordwell.training.simd.rows import add_to_rows, dots, exchange, floats_at, sum_rows


@inline
def whole_blocks(count: int) -> int:
    return (count + BLOCK - 1) & -BLOCK


@inline
def score(gradient: Any, hidden: Any, rows: int, outputs: Any, count: int, vectors: int) -> None:
    """Fill `gradient` with the scores of `rows` hidden rows against `count` output rows."""
    stride = whole_blocks(count)
    for column in range(0, count, BLOCK):
        for row in range(rows):
            store(at(gradient, row * stride + column), dots(hidden[row], at(outputs, column), vectors))


@inline
def logistic_gradient(
    gradient: Any, masks: Any, rows: int, plan: Plan, first: int, count: int, rate: float
) -> Any:
    """Turn the scores into gradients, and return the loss, spread over a block.

    A pair with sign y has the loss −log σ(y·s), whose gradient gives g = rate · y · σ(−y·s). It counts once
    for each example that both of its rows belong to.
    """
    stride = whole_blocks(count)
    zero, one = splat(0), splat(1)
    loss = zero
    for column in range(0, count, BLOCK):
        signs, inside = load(at(plan.signs, first + column)), first_lanes(count - column)
        for row in range(rows):
            cell = at(gradient, row * stride + column)
            times = common_bits(masks[row], at(plan.output_masks, first + column)) * inside
            margin = load(cell) * signs
            odds = exp_minus_abs(margin)
            store(cell, if_less(margin, zero, one, odds) * (times * signs * splat(rate)) / (one + odds))
            loss = loss + times * (log1p(odds) - if_less(zero, margin, zero, margin))
    return loss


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
def apply_gradient(
    config: KernelConfig, plan: Plan, scratch: Scratch, done: int, rows: int, first: int, count: int
) -> None:
    """Update `count` output rows from `first` on, and `rows` hidden rows from `done` on.

    CBOW's hidden rows are means, so their errors are left in `scratch.errors`.
    """
    hidden, rates, errors = at(scratch.hidden, done), at(scratch.hidden_rates, done), at(scratch.errors, 0)
    direct, stride, vectors = not config.cbow and count <= CACHED_OUTPUTS, whole_blocks(count), config.simd_per_row
    for column in range(0, count, CACHED_OUTPUTS):
        some, keep = min(CACHED_OUTPUTS, count - column), direct or column > 0
        outputs, output_rates = at(plan.outputs, first + column), at(plan.output_rates, first + column)
        upcoming, gradient = at(outputs, max(some, LOOKAHEAD)), at(scratch.gradient, column)
        sums = hidden if direct else errors
        exchange(rows, hidden, sums, keep, rates, outputs, some, output_rates, gradient, stride, upcoming, vectors)
    if not (config.cbow or direct):  # only now, since every stretch of outputs needed the rows as they were
        for row in range(rows):
            add_to_rows(errors[row], at(hidden, row), 1, 1, at(scratch.ones, 0), vectors)


@inline
def decay_targets(config: KernelConfig, plan: Plan, first: int, count: int, rate: float) -> None:
    """Weight decay, on all but the bias."""
    for output in range(first, first + count):
        row = floats_at(plan.outputs[output])
        bias, kept = row[config.bias_column], 1 - rate * config.decay * plan.output_rates[output]
        sum_rows(plan.outputs[output], at(plan.outputs, output), 1, kept, config.simd_per_row)
        row[config.bias_column] = bias
