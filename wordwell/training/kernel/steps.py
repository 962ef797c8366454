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
from wordwell.training.simd.floats import (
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
from wordwell.training.simd.rows import (
    SCORED_ROWS,
    add_to_rows,
    dots,
    exchange,
    floats_at,
    several_dots,
    sum_rows,
)


@inline
def whole_blocks(count: int) -> int:
    return (count + BLOCK - 1) & -BLOCK


@inline
def score(gradient: Any, hidden: Any, rows: int, outputs: Any, own: int, count: int, vectors: int) -> None:
    """Fill `gradient` with the scores of `rows` hidden rows against `count` output rows.

    With `own` more outputs before the first, each hidden row has one of those for its column 0.
    """
    stride = whole_blocks(count)
    for column in range(0, count, BLOCK):
        others, step, row = at(outputs, own + column + 1), int(own > 0 and column == 0), 0
        while row < rows:
            cells, first = at(gradient, row * stride + column), at(outputs, row if step else own + column)
            if row + SCORED_ROWS <= rows:
                several_dots(cells, stride, at(hidden, row), first, step, others, vectors)
                row += SCORED_ROWS
            else:
                dots(cells, stride, at(hidden, row), first, step, others, vectors)
                row += 1


@inline
def logistic_gradient(
    gradient: Any, masks: Any, rows: int, output_masks: Any, output_signs: Any, count: int, rate: float
) -> Any:
    """Turn the scores into gradients, and return the loss, spread over a block.

    A pair with sign y has the loss −log σ(y·s), whose gradient gives g = rate · y · σ(−y·s). It counts once
    for each example that both of its rows belong to.
    """
    stride = whole_blocks(count)
    zero, one = splat(0), splat(1)
    loss = zero
    for column in range(0, count, BLOCK):
        signs = load(at(output_signs, column))
        for row in range(rows):
            cell = at(gradient, row * stride + column)
            times = first_lanes(common_bits(masks[row], at(output_masks, column)), count - column)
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
        odds = first_lanes(exp_minus_abs(load(at(scores, column)) - splat(highest)), count - column)
        store(at(scores, column), odds)
        sums = sums + odds
    scale = splat(-rate * predictions / total(sums))
    for column in range(0, count, BLOCK):
        store(at(scores, column), load(at(scores, column)) * scale)
    for index in range(predictions):
        scores[targets[index]] += rate
    return loss + predictions * np.log(total(sums))


@inline
def apply_gradient(config: KernelConfig, plan: Plan, scratch: Scratch, tile: Any) -> None:
    """Update its output rows and its hidden rows. CBOW's are replaced by their errors."""
    hidden, rates = at(scratch.hidden, tile.hidden), at(scratch.hidden_rates, tile.hidden)
    rows, first, own, count = tile.rows, tile.first, tile.own, tile.columns
    direct, stride, vectors = count <= CACHED_OUTPUTS, whole_blocks(count), config.simd_per_row
    errors = hidden if direct else at(scratch.errors, 0)
    for column in range(0, count, CACHED_OUTPUTS):
        some, keep = min(CACHED_OUTPUTS, count - column), column > 0 or (direct and not config.cbow)
        start = first + own + column if column else first
        outputs, gradient = at(plan.outputs, start), at(scratch.gradient, tile.cell + column)
        upcoming, output_rates = (
            at(outputs, max(some, LOOKAHEAD * config.bundle)),
            at(plan.output_rates, start),
        )
        these = rows, own > 0 and column == 0, hidden, errors, keep, rates
        exchange(*these, outputs, some, output_rates, gradient, stride, upcoming, vectors)
    for row in range(
        0 if direct else rows
    ):  # only now: every stretch of outputs needed the rows as they were
        if config.cbow:
            sum_rows(hidden[row], at(errors, row), 1, 1, vectors)
        else:
            add_to_rows(errors[row], at(hidden, row), 1, vectors)


@inline
def decay_targets(config: KernelConfig, plan: Plan, first: int, count: int, rate: float) -> None:
    """Weight decay, on all but the bias."""
    for output in range(first, first + count):
        row = floats_at(plan.outputs[output])
        bias, kept = row[config.bias_column], 1 - rate * config.decay * plan.output_rates[output]
        sum_rows(plan.outputs[output], at(plan.outputs, output), 1, kept, config.simd_per_row)
        row[config.bias_column] = bias
