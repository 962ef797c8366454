"""The operations on whole rows, as explicit vector code.

A row is named by its address and is `vectors` machine vectors long. The length is not compiled in, so a
new `dim` costs no compilation.
"""

from functools import partial
from typing import Any

from numba import types

from wordwell.compiled.llvm import broadcast, fetch_line, operation, shuffle
from wordwell.training.simd.float8 import BLOCK, FLOAT_POINTER, block
from wordwell.training.simd.loops import (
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

# Vectors that stay in registers: AVX2 has 16, less two that pass through. Using all 32 of AVX-512 is slower.
LONGEST_STRIP = 14
MOST_HIDDEN = 6  # rows in one update, each with a register for its value and one for its error
CACHE_LINE = 64

ROW, ROWS, NUMBER = types.int64, types.CPointer(types.int64), types.int64


def padded_width(dim: int) -> int:
    """Floats in a row. The padding starts at zero, and every update leaves it there."""
    return -(-dim // LANES) * LANES


@operation(FLOAT_POINTER, ROW)
def floats_at(builder: Any, row: Any) -> Any:
    return builder.inttoptr(row, VECTOR.element.as_pointer())


@operation(block, ROW, ROWS, NUMBER)
def dots(builder: Any, row: Any, others: Any, vectors: Any) -> Any:
    """The dot products of `row` with eight `others`."""
    addresses = [builder.load(builder.gep(others, [LONG(lane)])) for lane in range(BLOCK)]

    def body(index: Any, sums: list[Any]) -> list[Any]:
        mine, *theirs = (builder.load(vector_at(builder, each, index), align=4) for each in [row, *addresses])
        return [multiply_add(builder, mine, *pair) for pair in zip(theirs, sums, strict=True)]

    def fold(left: Any, right: Any, order: list[int], gap: int) -> Any:
        shifted = [lane + gap for lane in order]
        return builder.fadd(shuffle(builder, left, right, order), shuffle(builder, left, right, shifted))

    sums = accumulate(builder, vectors, [VECTOR(None)] * BLOCK, body)
    # Each level halves the number of vectors; the last leaves sum j in lane j, and in lane j + 8.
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
    return fold(sums[0], sums[0], list(range(BLOCK)), BLOCK) if LANES > BLOCK else sums[0]


def _sum_rows(
    builder: Any, places: Any, row: Any, sources: Any, count: Any, share: Any, weights: Any = None
) -> None:
    """`row = share · Σ sources[i]` over i < count, each times `weights[i]` column by column if given."""

    def body(index: Any, sums: list[Any]) -> list[Any]:
        values = load_all(builder, strip_of(builder, places, sources, index))
        if weights is None:
            return list(map(builder.fadd, sums, values))
        factors = load_all(builder, strip_of(builder, places, weights, index))
        return list(map(partial(multiply_add, builder), values, factors, sums))

    target, shares = places(row), broadcast(builder, share, LANES)
    sums = accumulate(builder, count, [VECTOR(None)] * len(target), body)
    for each, place in zip(sums, target, strict=True):
        builder.store(builder.fmul(each, shares), place, align=4)


def _add_to_rows(
    builder: Any, places: Any, row: Any, targets: Any, count: Any, share: Any, rates: Any, weights: Any = None
) -> None:
    """`targets[i] += share · rates[i] · row` for i < count, times `weights[i]` column by column if given."""
    whole = [builder.fmul(each, broadcast(builder, share, LANES)) for each in load_all(builder, places(row))]

    def body(index: Any, _: list[Any]) -> list[Any]:
        rate, changes = _broadcast_at(builder, rates, index), whole
        if weights is not None:
            changes = list(
                map(builder.fmul, whole, load_all(builder, strip_of(builder, places, weights, index)))
            )
        for change, place in zip(changes, strip_of(builder, places, targets, index), strict=True):
            builder.store(multiply_add(builder, rate, change, builder.load(place, align=4)), place, align=4)
        return []

    accumulate(builder, count, [], body)


def _broadcast_at(builder: Any, floats: Any, index: Any) -> Any:
    return broadcast(builder, builder.load(builder.gep(floats, [index])), LANES)


def _one_and_many(name: str, emit: Any, *more: Any) -> Any:
    """An operation of (row, rows, count, share, *more, vectors)."""
    declare = operation(types.void, ROW, ROWS, NUMBER, types.float32, *more, NUMBER)
    return declare(by_strips(name, LONGEST_STRIP, emit))


sum_rows = _one_and_many("sum_rows", _sum_rows)
sum_weighted_rows = _one_and_many("sum_weighted_rows", _sum_rows, ROWS)
add_to_rows = _one_and_many("add_to_rows", _add_to_rows, FLOAT_POINTER)
add_to_weighted_rows = _one_and_many("add_to_weighted_rows", _add_to_rows, FLOAT_POINTER, ROWS)


def _exchange(rows: int, builder: Any, places: Any, *arguments: Any) -> None:
    hidden, errors, keep, hidden_rates, outputs, count, output_rates, gradient, stride, upcoming = arguments
    strip = partial(strip_of, builder, places)
    values = [load_all(builder, strip(hidden, LONG(row))) for row in range(rows)]
    lines = [builder.gep(gradient, [builder.mul(stride, LONG(row))]) for row in range(rows)]
    length = len(values[0])

    def body(index: Any, sums: list[Any]) -> list[Any]:
        soon = strip(upcoming, index)
        for place in soon[:: CACHE_LINE // (4 * LANES)]:
            fetch_line(builder, place, to_write=True)
        factors, rate = (
            [_broadcast_at(builder, line, index) for line in lines],
            _broadcast_at(builder, output_rates, index),
        )
        sums = list(sums)
        for at, place in enumerate(strip(outputs, index)):
            before, change = builder.load(place, align=4), builder.fmul(factors[0], values[0][at])
            for row, factor in enumerate(factors):
                sums[row * length + at] = multiply_add(builder, factor, before, sums[row * length + at])
                if row:
                    change = multiply_add(builder, factor, values[row][at], change)
            builder.store(multiply_add(builder, rate, change, before), place, align=4)
        return sums

    sums = iter(accumulate(builder, count, [VECTOR(None)] * (rows * length), body))
    kept = broadcast(builder, keep, LANES)
    for row in range(rows):
        rate = _broadcast_at(builder, hidden_rates, LONG(row))
        for place in strip(errors, LONG(row)):
            error = multiply_add(builder, kept, builder.load(place, align=4), builder.fmul(rate, next(sums)))
            builder.store(error, place, align=4)


@operation(
    types.void,
    NUMBER,
    ROWS,
    ROWS,
    types.float32,
    FLOAT_POINTER,
    ROWS,
    NUMBER,
    FLOAT_POINTER,
    FLOAT_POINTER,
    NUMBER,
    ROWS,
    NUMBER,
)
def exchange(builder: Any, rows: Any, *arguments: Any) -> None:
    """exchange(rows, hidden, errors, keep, hidden_rates, outputs, count, output_rates, gradient, stride,
    upcoming, vectors)

    Both halves of a gradient step, in one pass over the output rows. With g = gradient[i · stride + j] for
    i < rows and j < count:

        errors[i] = keep · errors[i] + hidden_rates[i] · Σ g · outputs[j]
        outputs[j] += output_rates[j] · Σ g · hidden[i]

    Meanwhile `count` rows of `upcoming` are prefetched, a line at a time.
    """
    finish = builder.append_basic_block()
    switch = builder.switch(rows, finish)
    for size in range(1, MOST_HIDDEN + 1):
        builder.position_at_end(builder.append_basic_block())
        switch.add_case(LONG(size), builder.block)
        by_strips(f"exchange_{size}", LONGEST_STRIP // (2 * size), partial(_exchange, size))(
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
