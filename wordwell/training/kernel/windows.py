"""CBOW's windows, from prefix sums: an example costs the same however wide its window is.

Let P[b] be the sum of the input rows before position b. The words from a to b sum to P[b] − P[a], so a
hidden row is Σ C[j] · P[bound j], for a few bounds of its window and rows of factors C. An error goes the
same way back: C[j] · error is owed to every position before bound j.

The work is done for a batch of neighbouring examples at once, a strip of each row at a time.
`zero` is such a strip, and `column` is where it starts in its row, in bytes.
"""

from typing import Any

from wordwell.compiled.jit import inline
from wordwell.compiled.llvm import at
from wordwell.training.kernel.buffers import BIAS_INPUT, BOUNDS, KernelConfig, Plan, Scratch, Tables
from wordwell.training.simd.floats import (
    VECTOR_BYTES,
    WIDE_STRIP,
    add_at,
    bytes_of,
    fetch_strip,
    first_lanes,
    get,
    lanes_from,
    one_vector,
    put,
    times,
    wide_strip,
)
from wordwell.training.simd.loops import LANES
from wordwell.training.simd.rows import floats_at

POSITION_PERIOD = 8  # one example in so many trains the position weights, which see ample data even so


@inline
def _find_bounds(
    config: KernelConfig, tables: Tables, plan: Plan, scratch: Scratch, begin: int, end: int
) -> tuple[int, int]:
    """Where each window's parts meet: those at −2 or further, −1, the centre, +1, and +2 or further.

    Returns the positions that the batch covers.
    """
    start, stop = len(plan.words), 0
    for example in range(begin, end):
        start, stop = min(start, at(plan.firsts, example)[0]), max(stop, at(plan.lasts, example)[0] + 1)
    for row in range(end - begin):
        first, centre = at(plan.firsts, begin + row)[0] - start, at(plan.centres, begin + row)[0] - start
        past, bounds = at(plan.lasts, begin + row)[0] + 1 - start, at(scratch.bounds, row * BOUNDS)
        bounds[0], bounds[1], bounds[2] = first, max(first, centre - 1), centre
        bounds[3], bounds[4], bounds[5] = centre + 1, min(past, centre + 2), past
        at(scratch.window_shares, row)[0] = at(tables.window_shares, past - first - 1)[0]
        at(scratch.error_shares, row)[0] = at(tables.error_shares, past - first - 1)[0]
    return start, stop


@inline
def _sum_prefixes(zero: Any, column: int, plan: Plan, scratch: Scratch, start: int, stop: int) -> None:
    running, rows = zero, at(plan.inputs, start)
    put(scratch.prefixes, zero)
    for index in range(stop - start):
        running = running + get(zero, rows[index] + column)
        put(scratch.prefixes + (index + 1) * bytes_of(zero), running)


@inline
def _prefix(zero: Any, scratch: Scratch, row: int, bound: int) -> Any:
    return get(zero, scratch.prefixes + at(scratch.bounds, row * BOUNDS + bound)[0] * bytes_of(zero))


@inline
def _owe(scratch: Scratch, row: int, bound: int, error: Any) -> None:
    add_at(scratch.owed + at(scratch.bounds, row * BOUNDS + bound)[0] * bytes_of(error), error)


@inline
def _factors(zero: Any, column: int, scratch: Scratch) -> Any:
    """For each bound, the weights of the part before it less those of the part after it."""
    rows = at(scratch.position_rows, 0)
    far_left, left = get(zero, rows[0] + column), get(zero, rows[1] + column)
    right, far_right = get(zero, rows[2] + column), get(zero, rows[3] + column)
    return zero - far_left, far_left - left, left, zero - right, right - far_right, far_right


@inline
def _average_strip(
    zero: Any,
    column: int,
    overlap: int,
    config: KernelConfig,
    plan: Plan,
    scratch: Scratch,
    examples: int,
    start: int,
    stop: int,
) -> None:
    means, shares = at(scratch.hidden, 0), at(scratch.window_shares, 0)
    _sum_prefixes(zero, column, plan, scratch, start, stop)
    if config.weighted:
        factors = _factors(zero, column, scratch)
        for row in range(examples):
            words = zero
            for bound in range(BOUNDS):
                words = words + factors[bound] * _prefix(zero, scratch, row, bound)
            put(means[row] + column, times(words, shares[row]))
    else:
        for row in range(examples):
            left = _prefix(zero, scratch, row, 2) - _prefix(zero, scratch, row, 0)
            right = _prefix(zero, scratch, row, 5) - _prefix(zero, scratch, row, 3)
            put(means[row] + column, times(left + right, shares[row]))


@inline
def _train_position_weights(
    zero: Any, column: int, overlap: int, config: KernelConfig, scratch: Scratch, examples: int
) -> None:
    for row in range(0, examples, POSITION_PERIOD):
        rate = config.position_rate * min(POSITION_PERIOD, config.batch) * at(scratch.error_shares, row)[0]
        error = times(get(zero, at(scratch.hidden, row)[0] + column), rate)
        error = lanes_from(first_lanes(error, config.learnt_columns - column // 4), overlap)
        for part in range(4):
            bound = part + part // 2
            words = _prefix(zero, scratch, row, bound + 1) - _prefix(zero, scratch, row, bound)
            add_at(at(scratch.position_rows, part)[0] + column, error * words)


@inline
def _spread_strip(
    zero: Any,
    column: int,
    overlap: int,
    config: KernelConfig,
    plan: Plan,
    scratch: Scratch,
    examples: int,
    start: int,
    stop: int,
) -> None:
    errors, shares, upcoming = at(scratch.hidden, 0), at(scratch.error_shares, 0), at(plan.inputs, stop)
    if config.weighted:
        factors = _factors(zero, column, scratch)
        for row in range(examples):
            fetch_strip(zero, upcoming[row] + column)
            error = times(get(zero, errors[row] + column), shares[row])
            for bound in range(BOUNDS):
                _owe(scratch, row, bound, factors[bound] * error)
    else:
        for row in range(examples):
            fetch_strip(zero, upcoming[row] + column)
            error = times(get(zero, errors[row] + column), shares[row])
            _owe(scratch, row, 0, zero - error)
            _owe(scratch, row, 2, error)
            _owe(scratch, row, 3, zero - error)
            _owe(scratch, row, 5, error)
    # The weights go first: a row that has just moved would only make them grow.
    if column < 4 * config.learnt_columns:
        _sum_prefixes(zero, column, plan, scratch, start, stop)
        _train_position_weights(zero, column, overlap, config, scratch, examples)
    # All that is owed sums to zero, so a position's due is minus what is owed at the bounds up to it.
    running, rows, rates = zero, at(plan.inputs, start), at(plan.input_rates, start)
    for index in range(stop - start):
        running = running - get(zero, scratch.owed + index * bytes_of(zero))
        put(scratch.owed + index * bytes_of(zero), zero)
        add_at(rows[index] + column, times(lanes_from(running, overlap), rates[index]))
    put(scratch.owed + (stop - start) * bytes_of(zero), zero)


def _by_strips(work: Any) -> Any:
    """`work` on whole rows, mostly in wide strips, since each addition to `owed` waits for the one before.

    The last of those may overlap the one before it, by `overlap` floats.
    """

    def on_rows(
        config: KernelConfig, plan: Plan, scratch: Scratch, examples: int, start: int, stop: int
    ) -> None:
        vectors, done = config.simd_per_row, 0
        while done < vectors:
            if vectors < WIDE_STRIP or done == vectors - 1:
                work(one_vector(), done * VECTOR_BYTES, 0, config, plan, scratch, examples, start, stop)
                done += 1
            else:
                first = min(done, vectors - WIDE_STRIP)
                overlap = (done - first) * LANES
                work(
                    wide_strip(), first * VECTOR_BYTES, overlap, config, plan, scratch, examples, start, stop
                )
                done = first + WIDE_STRIP

    return inline(on_rows)


_average_rows = _by_strips(_average_strip)
# Hands the errors, which have replaced the means, to the windows' words and their positions' weights.
spread = _by_strips(_spread_strip)


@inline
def average(
    config: KernelConfig, tables: Tables, plan: Plan, scratch: Scratch, begin: int, end: int
) -> tuple[int, int]:
    """Set `scratch.hidden` to the windows of examples `begin` to `end`. Returns the positions covered."""
    start, stop = _find_bounds(config, tables, plan, scratch, begin, end)
    _average_rows(config, plan, scratch, end - begin, start, stop)
    for row in range(end - begin if config.bias_column >= 0 else 0):
        floats_at(at(scratch.hidden, row)[0])[config.bias_column] = BIAS_INPUT
    return start, stop
