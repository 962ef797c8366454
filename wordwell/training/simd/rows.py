"""The operations on whole rows, as explicit vector code.

A row is named by its address and is `vectors` machine vectors long. The length is not compiled in, so a
new `dim` costs no compilation.
"""

from functools import partial
from typing import Any

from numba import types

from wordwell.compiled.llvm import broadcast, fetch_line, operation, shuffle
from wordwell.training.simd.floats import BLOCK, FLOAT_POINTER
from wordwell.training.simd.loops import (
    CACHE_LINE,
    LANES,
    LONG,
    VECTOR,
    accumulate,
    by_strips,
    load_all,
    multiply_add,
    strip_of,
    vector_at,
)

REGISTERS = 24 if LANES == 16 else 14  # that hold vectors for a whole loop; the others pass values through
SCORED_ROWS = (REGISTERS - 1) // BLOCK  # at once
LONGEST_STRIP = 8
MOST_HIDDEN = 6  # rows in one update, each with a register for its value and one for its error
MOST_OWN = 4  # if each has an output of its own

ROW, ROWS, NUMBER = types.int64, types.CPointer(types.int64), types.int64


def padded_width(dim: int) -> int:
    """Floats in a row. The padding starts at zero, and every update leaves it there."""
    return -(-dim // LANES) * LANES


@operation(FLOAT_POINTER, ROW)
def floats_at(builder: Any, row: Any) -> Any:
    return builder.inttoptr(row, VECTOR.element.as_pointer())


def _dots(
    rows: int,
    builder: Any,
    cells: Any,
    stride: Any,
    hidden: Any,
    own: Any,
    step: Any,
    others: Any,
    vectors: Any,
) -> None:
    def nth(addresses: Any, index: Any) -> Any:
        return builder.load(builder.gep(addresses, [index]))

    mine = [nth(hidden, LONG(row)) for row in range(rows)]
    firsts = [nth(own, builder.mul(step, LONG(row))) for row in range(rows)]
    shared = [nth(others, LONG(lane)) for lane in range(BLOCK - 1)]

    def body(index: Any, sums: list[Any]) -> list[Any]:
        values, owns, rest = (
            load_all(builder, [vector_at(builder, each, index) for each in some])
            for some in (mine, firsts, shared)
        )
        pairs = [
            (value, other) for value, first in zip(values, owns, strict=True) for other in (first, *rest)
        ]
        return [multiply_add(builder, *pair, before) for pair, before in zip(pairs, sums, strict=True)]

    def fold(left: Any, right: Any, order: list[int], gap: int) -> Any:
        shifted = [lane + gap for lane in order]
        return builder.fadd(shuffle(builder, left, right, order), shuffle(builder, left, right, shifted))

    sums = accumulate(builder, vectors, [VECTOR(None)] * (rows * BLOCK), body)
    # Each level halves the number of vectors; the last leaves a row's sum j in lane j, and in lane j + 8.
    fours = range(0, LANES, 4)
    for order, gap in (
        ([four + lane + side for four in fours for lane in (0, 1) for side in (0, LANES)], 2),
        ([four + lane + side for four in fours for side in (0, LANES) for lane in (0, 1)], 2),
        (
            [four + lane + side for four in fours[: LANES // 8] for side in (0, LANES) for lane in range(4)],
            LANES // 2,
        ),
    ):
        sums = [fold(left, right, order, gap) for left, right in zip(sums[::2], sums[1::2], strict=True)]
    for row, scores in enumerate(sums):
        cell = builder.gep(cells, [builder.mul(stride, LONG(row))])
        scores = fold(scores, scores, list(range(BLOCK)), BLOCK) if LANES > BLOCK else scores
        builder.store(scores, builder.bitcast(cell, scores.type.as_pointer()), align=4)


_DOTS = operation(types.void, FLOAT_POINTER, NUMBER, ROWS, ROWS, NUMBER, ROWS, NUMBER)


@_DOTS
def dots(builder: Any, *arguments: Any) -> None:
    """dots(cells, stride, hidden, own, step, others, vectors)

    Set the block at `cells` to the dot products of `hidden[0]` with `own[0]` and seven `others`.
    """
    _dots(1, builder, *arguments)


@_DOTS
def several_dots(builder: Any, *arguments: Any) -> None:
    """The same for `SCORED_ROWS` rows i: `cells[i · stride]`, from `hidden[i]` and `own[i · step]`."""
    _dots(SCORED_ROWS, builder, *arguments)


def _sum_rows(builder: Any, places: Any, row: Any, sources: Any, count: Any, share: Any) -> None:
    """`row = share · Σ sources[i]` over i < count."""

    def body(index: Any, sums: list[Any]) -> list[Any]:
        return list(map(builder.fadd, sums, load_all(builder, strip_of(builder, places, sources, index))))

    target, shares = places(row), broadcast(builder, share, LANES)
    sums = accumulate(builder, count, [VECTOR(None)] * len(target), body)
    for each, place in zip(sums, target, strict=True):
        builder.store(builder.fmul(each, shares), place, align=4)


def _add_to_rows(builder: Any, places: Any, row: Any, targets: Any, count: Any) -> None:
    """`targets[i] += row` for i < count."""
    changes = load_all(builder, places(row))

    def body(index: Any, _: list[Any]) -> list[Any]:
        for change, place in zip(changes, strip_of(builder, places, targets, index), strict=True):
            builder.store(builder.fadd(change, builder.load(place, align=4)), place, align=4)
        return []

    accumulate(builder, count, [], body)


sum_rows = operation(types.void, ROW, ROWS, NUMBER, types.float32, NUMBER)(
    by_strips("sum_rows", LONGEST_STRIP, _sum_rows)
)
add_to_rows = operation(types.void, ROW, ROWS, NUMBER, NUMBER)(
    by_strips("add_to_rows", LONGEST_STRIP, _add_to_rows)
)


def _broadcast_at(builder: Any, floats: Any, index: Any) -> Any:
    return broadcast(builder, builder.load(builder.gep(floats, [index])), LANES)


def _exchange(rows: int, own: bool, builder: Any, places: Any, *arguments: Any) -> None:
    hidden, errors, keep, hidden_rates, outputs, count, output_rates, gradient, stride, upcoming = arguments
    strip = partial(strip_of, builder, places)
    values = [load_all(builder, strip(hidden, LONG(row))) for row in range(rows)]
    lines = [builder.gep(gradient, [builder.mul(stride, LONG(row))]) for row in range(rows)]
    length = len(values[0])

    def meet(output: Any, column: Any, some: range, sums: list[Any]) -> list[Any]:
        """One output row with `some` of the hidden rows."""
        for place in strip(upcoming, output)[:: CACHE_LINE // (4 * LANES)]:
            fetch_line(builder, place, to_write=True)
        factors = {row: _broadcast_at(builder, lines[row], column) for row in some}
        rate, sums = _broadcast_at(builder, output_rates, output), list(sums)
        if len(some) == 1:  # the rate is then paid for once, and not for each vector
            rated = builder.fmul(rate, factors[some[0]])
        for at, place in enumerate(strip(outputs, output)):
            before, change = builder.load(place, align=4), None
            for row, factor in factors.items():
                sums[row * length + at] = multiply_add(builder, factor, before, sums[row * length + at])
                value = values[row][at]
                change = (
                    multiply_add(builder, factor, value, change) if change else builder.fmul(factor, value)
                )
            last = (rated, value) if len(some) == 1 else (rate, change)
            builder.store(multiply_add(builder, *last, before), place, align=4)
        return sums

    def body(index: Any, sums: list[Any]) -> list[Any]:
        return meet(
            builder.add(index, LONG(rows * own)), builder.add(index, LONG(int(own))), range(rows), sums
        )

    sums = [VECTOR(None)] * (rows * length)
    for row in range(rows * own):
        sums = meet(LONG(row), LONG(0), range(row, row + 1), sums)
    totals = iter(accumulate(builder, builder.sub(count, LONG(int(own))), sums, body))
    kept = broadcast(builder, keep, LANES)
    for row in range(rows):
        rate = _broadcast_at(builder, hidden_rates, LONG(row))
        for place in strip(errors, LONG(row)):
            error = multiply_add(
                builder, kept, builder.load(place, align=4), builder.fmul(rate, next(totals))
            )
            builder.store(error, place, align=4)


@operation(
    types.void,
    *(NUMBER, types.boolean, ROWS, ROWS, types.float32, FLOAT_POINTER),
    *(ROWS, NUMBER, FLOAT_POINTER, FLOAT_POINTER, NUMBER, ROWS, NUMBER),
)
def exchange(builder: Any, rows: Any, own: Any, *arguments: Any) -> None:
    """exchange(rows, own, hidden, errors, keep, hidden_rates, outputs, count, output_rates, gradient, stride,
    upcoming, vectors)

    Both halves of a gradient step, in one pass over the output rows. With g = gradient[i · stride + j] for
    i < rows and j < count:

        errors[i] = keep · errors[i] + hidden_rates[i] · Σ g · outputs[j]
        outputs[j] += output_rates[j] · Σ g · hidden[i]

    With `own`, the outputs begin with one for each hidden row, which is that row's column 0. Meanwhile as
    many rows of `upcoming` are prefetched, a line at a time.
    """
    finish = builder.append_basic_block()
    switch = builder.switch(builder.select(own, builder.neg(rows), rows), finish)
    for case in (*range(1, MOST_HIDDEN + 1), *range(-MOST_OWN, -1)):
        builder.position_at_end(builder.append_basic_block())
        switch.add_case(LONG(case), builder.block)
        emit = partial(_exchange, abs(case), case < 0)
        by_strips(f"exchange_{abs(case)}_{case < 0}", min(LONGEST_STRIP, REGISTERS // (2 * abs(case))), emit)(
            builder, *arguments
        )
        builder.branch(finish)
    builder.position_at_end(finish)


@operation(types.void, ROW, NUMBER)
def prefetch(builder: Any, row: Any, vectors: Any) -> None:
    """Start fetching a row that will soon be written."""

    def body(line: Any, _: list[Any]) -> list[Any]:
        address = builder.add(row, builder.mul(line, LONG(CACHE_LINE)))
        fetch_line(builder, builder.inttoptr(address, VECTOR.as_pointer()), to_write=True)
        return []

    span = builder.add(builder.mul(vectors, LONG(4 * LANES)), LONG(CACHE_LINE - 1))
    accumulate(builder, builder.udiv(span, LONG(CACHE_LINE)), [], body)
