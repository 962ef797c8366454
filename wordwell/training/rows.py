"""The operations on whole rows, as explicit vector code.

A row is named by its address and is `vectors` machine vectors long. The length is not compiled in, so a
new `dim` costs no compilation.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

from llvmlite import binding, ir
from numba import types
from numba.core import cgutils, config

from wordwell.compiled.llvm import broadcast, call, fetch_line, operation, shuffle
from wordwell.training.blocks import BLOCK, FLOAT_POINTER, block

_FEATURES = config.CPU_FEATURES or binding.get_host_cpu_features().flatten()  # type: ignore[attr-defined]
LANES = 16 if "+avx512f" in _FEATURES.split(",") else 8
REGISTERS = 14  # for sums and values that stay: AVX2 has 16, less two for those that pass through
MOST_HIDDEN = 6  # rows in one update, each with a register for its value and one for its error
CACHE_LINE = 64

LONG, VECTOR = ir.IntType(64), ir.VectorType(ir.FloatType(), LANES)
ROW, ROWS, NUMBER = types.int64, types.CPointer(types.int64), types.int64


def padded_width(dim: int) -> int:
    """Floats in a row. The padding starts at zero, and every update leaves it there."""
    return -(-dim // LANES) * LANES


def _vector(builder: Any, row: Any, index: Any) -> Any:
    return builder.gep(builder.inttoptr(row, VECTOR.as_pointer()), [index])


def _multiply_add(builder: Any, left: Any, right: Any, addend: Any) -> Any:
    return call(builder, f"llvm.fmuladd.v{LANES}f32", VECTOR, left, right, addend)


def _accumulate(builder: Any, count: Any, sums: list[Any], body: Callable[..., list[Any]]) -> list[Any]:
    """`for index in range(count): sums = body(index, sums)`, with the sums in registers. Needs count ≥ 1."""
    before, loop, after = builder.block, builder.append_basic_block(), builder.append_basic_block()
    builder.branch(loop)
    builder.position_at_end(loop)
    starts = [LONG(0), *sums]
    index, *carried = [builder.phi(start.type) for start in starts]
    following, results = builder.add(index, LONG(1)), body(index, carried)
    for phi, start, result in zip([index, *carried], starts, [following, *results], strict=True):
        phi.add_incoming(start, before)
        phi.add_incoming(result, loop)
    _keep_rolled(builder.cbranch(builder.icmp_signed("<", following, count), loop, after))
    builder.position_at_end(after)
    return results


def _keep_rolled(branch: Any) -> None:
    """These loops are short, so unrolling them only adds branches to mispredict."""
    module = branch.module
    hint = module.add_metadata([ir.MetaDataString(module, "llvm.loop.unroll.disable")])
    loop = ir.values.MDValue(module, [], name=str(len(module.metadata)))
    loop.operands = (loop, hint)
    branch.set_metadata("llvm.loop", loop)


@operation(block, ROW, ROWS, NUMBER)
def dots(builder: Any, row: Any, others: Any, vectors: Any) -> Any:
    """The dot products of `row` with eight `others`."""
    addresses = [builder.load(builder.gep(others, [LONG(lane)])) for lane in range(BLOCK)]

    def body(index: Any, sums: list[Any]) -> list[Any]:
        mine, *theirs = (builder.load(_vector(builder, each, index), align=4) for each in [row, *addresses])
        return [_multiply_add(builder, mine, *pair) for pair in zip(theirs, sums, strict=True)]

    def fold(left: Any, right: Any, order: list[int], gap: int) -> Any:
        shifted = [lane + gap for lane in order]
        return builder.fadd(shuffle(builder, left, right, order), shuffle(builder, left, right, shifted))

    sums = _accumulate(builder, vectors, [VECTOR(None)] * BLOCK, body)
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


def _by_strips(name: str, longest: int, emit_strip: Callable[..., None]) -> Callable[..., None]:
    """An operation on a row of any length, from `emit_strip(builder, places, *arguments)`.

    That is emitted once for each length of strip up to `longest`, and `places(row)` gives the strip's vectors
    in any row. The operation takes the same arguments, and last the row's length in vectors.
    """

    def define(function: Any) -> None:
        *arguments, vectors = function.args
        builder = ir.IRBuilder(function.append_basic_block())
        done = cgutils.alloca_once_value(builder, LONG(0))
        choose, finish = builder.append_basic_block(), builder.append_basic_block()
        builder.branch(choose)
        builder.position_at_end(choose)
        start = builder.load(done)
        left, offset = builder.sub(vectors, start), builder.mul(start, LONG(4 * LANES))
        # The last two strips are of like size: a short one has too few sums to hide the latency.
        half = builder.lshr(left, LONG(1))
        size = builder.select(builder.icmp_signed("<", half, LONG(longest)), half, LONG(longest))
        size = builder.select(builder.icmp_signed("<=", left, LONG(longest)), left, size)
        builder.store(builder.add(start, size), done)
        switch = builder.switch(size, finish)

        def places(length: int, row: Any) -> list[Any]:
            first = builder.add(row, offset)
            return [_vector(builder, first, LONG(index)) for index in range(length)]

        for length in range(1, longest + 1):
            builder.position_at_end(builder.append_basic_block())
            switch.add_case(LONG(length), builder.block)
            emit_strip(builder, partial(places, length), *arguments)
            builder.cbranch(builder.icmp_signed("==", left, LONG(length)), finish, choose)
        builder.position_at_end(finish)
        builder.ret_void()

    def emit(builder: Any, *values: Any) -> None:
        kind = ir.FunctionType(ir.VoidType(), [value.type for value in values])
        function = cgutils.get_or_insert_function(builder.module, kind, f"wordwell_{name}")
        if function.is_declaration:
            function.linkage = "linkonce_odr"
            function.attributes.add("noinline")
            define(function)
        builder.call(function, values)

    emit.__name__ = name
    return emit


def _strip(builder: Any, places: Any, rows: Any, index: Any) -> list[Any]:
    return places(builder.load(builder.gep(rows, [index])))


def _load(builder: Any, places: list[Any]) -> list[Any]:
    return [builder.load(place, align=4) for place in places]


def _sum_rows(builder: Any, places: Any, row: Any, sources: Any, count: Any, share: Any) -> None:
    """`row = share · Σ sources[i]` over i < count."""

    def body(index: Any, sums: list[Any]) -> list[Any]:
        return list(map(builder.fadd, sums, _load(builder, _strip(builder, places, sources, index))))

    target, shares = places(row), broadcast(builder, share, LANES)
    sums = _accumulate(builder, count, [VECTOR(None)] * len(target), body)
    for each, place in zip(sums, target, strict=True):
        builder.store(builder.fmul(each, shares), place, align=4)


def _add_to_rows(builder: Any, places: Any, row: Any, targets: Any, count: Any, share: Any) -> None:
    """`targets[i] += share · row` for i < count."""
    changes = [builder.fmul(each, broadcast(builder, share, LANES)) for each in _load(builder, places(row))]

    def body(index: Any, _: list[Any]) -> list[Any]:
        for change, place in zip(changes, _strip(builder, places, targets, index), strict=True):
            builder.store(builder.fadd(builder.load(place, align=4), change), place, align=4)
        return []

    _accumulate(builder, count, [], body)


_one_and_many = operation(types.void, ROW, ROWS, NUMBER, types.float32, NUMBER)
sum_rows = _one_and_many(_by_strips("sum_rows", REGISTERS, _sum_rows))
add_to_rows = _one_and_many(_by_strips("add_to_rows", REGISTERS, _add_to_rows))


def _exchange(rows: int, builder: Any, places: Any, *arguments: Any) -> None:
    hidden, errors, keep, outputs, count, gradient, stride, upcoming = arguments
    strip = partial(_strip, builder, places)
    values = [_load(builder, strip(hidden, LONG(row))) for row in range(rows)]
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
                sums[row * length + at] = _multiply_add(builder, factor, before, sums[row * length + at])
                after = _multiply_add(builder, factor, values[row][at], after)
            builder.store(after, place, align=4)
        return sums

    sums, kept = (
        iter(_accumulate(builder, count, [VECTOR(None)] * (rows * length), body)),
        broadcast(builder, keep, LANES),
    )
    for row in range(rows):
        for place in strip(errors, LONG(row)):
            builder.store(
                _multiply_add(builder, kept, builder.load(place, align=4), next(sums)), place, align=4
            )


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
        _by_strips(f"exchange_{size}", REGISTERS // (2 * size), partial(_exchange, size))(builder, *arguments)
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
    _accumulate(builder, builder.udiv(span, LONG(CACHE_LINE)), [], body)
