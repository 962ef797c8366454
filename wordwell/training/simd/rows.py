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

REGISTERS = 14  # for sums and values that stay: AVX2 has 16, less two for those that pass through
MOST_HIDDEN = 6  # rows in one update, each with a register for its value and one for its error
CACHE_LINE = 64

ROW, ROWS, NUMBER = types.int64, types.CPointer(types.int64), types.int64


def padded_width(dim: int) -> int:
    """Floats in a row. The padding starts at zero, and every update leaves it there."""
    return -(-dim // LANES) * LANES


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
    if LANES > BLOCK:
        sums = [fold(each, each, list(range(BLOCK)), BLOCK) for each in sums]
    # Each level halves the number of vectors; the last leaves sum j in lane j.
    for order, gap in (
        ([0, 8, 1, 9, 4, 12, 5, 13], 2),
        ([0, 1, 8, 9, 4, 5, 12, 13], 2),
        ([0, 1, 2, 3, 8, 9, 10, 11], 4),
    ):
        sums = [fold(left, right, order, gap) for left, right in zip(sums[::2], sums[1::2], strict=True)]
    return sums[0]


def _sum_rows(builder: Any, places: Any, row: Any, sources: Any, count: Any, share: Any) -> None:
    """`row = share · Σ sources[i]` over i < count."""

    def body(index: Any, sums: list[Any]) -> list[Any]:
        return list(map(builder.fadd, sums, load_all(builder, strip_of(builder, places, sources, index))))

    target, shares = places(row), broadcast(builder, share, LANES)
    sums = accumulate(builder, count, [VECTOR(None)] * len(target), body)
    for each, place in zip(sums, target, strict=True):
        builder.store(builder.fmul(each, shares), place, align=4)


def _add_to_rows(builder: Any, places: Any, row: Any, targets: Any, count: Any, share: Any) -> None:
    """`targets[i] += share · row` for i < count."""
    changes = [
        builder.fmul(each, broadcast(builder, share, LANES)) for each in load_all(builder, places(row))
    ]

    def body(index: Any, _: list[Any]) -> list[Any]:
        for change, place in zip(changes, strip_of(builder, places, targets, index), strict=True):
            builder.store(builder.fadd(builder.load(place, align=4), change), place, align=4)
        return []

    accumulate(builder, count, [], body)


_one_and_many = operation(types.void, ROW, ROWS, NUMBER, types.float32, NUMBER)
sum_rows = _one_and_many(by_strips("sum_rows", REGISTERS, _sum_rows))
add_to_rows = _one_and_many(by_strips("add_to_rows", REGISTERS, _add_to_rows))


def _exchange(rows: int, builder: Any, places: Any, *arguments: Any) -> None:
    hidden, errors, keep, outputs, count, gradient, stride, upcoming = arguments
    strip = partial(strip_of, builder, places)
    values = [load_all(builder, strip(hidden, LONG(row))) for row in range(rows)]
    lines = [builder.gep(gradient, [builder.mul(stride, LONG(row))]) for row in range(rows)]
    length = len(values[0])

    def body(index: Any, sums: list[Any]) -> list[Any]:
        soon = strip(upcoming, index)
        for place in soon[:: CACHE_LINE // (4 * LANES)]:
            fetch_line(builder, place, to_write=True)
        factors = [broadcast(builder, builder.load(builder.gep(line, [index])), LANES) for line in lines]
        sums = list(sums)
        for at, place in enumerate(strip(outputs, index)):
            before = after = builder.load(place, align=4)
            for row, factor in enumerate(factors):
                sums[row * length + at] = multiply_add(builder, factor, before, sums[row * length + at])
                after = multiply_add(builder, factor, values[row][at], after)
            builder.store(after, place, align=4)
        return sums

    sums = iter(accumulate(builder, count, [VECTOR(None)] * (rows * length), body))
    kept = broadcast(builder, keep, LANES)
    for row in range(rows):
        for place in strip(errors, LONG(row)):
            error = multiply_add(builder, kept, builder.load(place, align=4), next(sums))
            builder.store(error, place, align=4)


@operation(types.void, NUMBER, ROWS, ROWS, types.float32, ROWS, NUMBER, FLOAT_POINTER, NUMBER, ROWS, NUMBER)
def exchange(builder: Any, rows: Any, *arguments: Any) -> None:
    """exchange(rows, hidden, errors, keep, outputs, count, gradient, stride, upcoming, vectors)

    Both halves of a gradient step, in one pass over the output rows. With g = gradient[i · stride + j] for
    i < rows and j < count:

        errors[i] = keep · errors[i] + Σ g · outputs[j]
        outputs[j] += Σ g · hidden[i]

    Meanwhile `count` rows of `upcoming` are prefetched, a line at a time.
    """
    finish = builder.append_basic_block()
    switch = builder.switch(rows, finish)
    for size in range(1, MOST_HIDDEN + 1):
        builder.position_at_end(builder.append_basic_block())
        switch.add_case(LONG(size), builder.block)
        by_strips(f"exchange_{size}", REGISTERS // (2 * size), partial(_exchange, size))(builder, *arguments)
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
