"""How loops over a row are spelt in LLVM: machine vectors, sums kept in registers, strips of any length."""

from collections.abc import Callable
from functools import partial
from typing import Any

from llvmlite import ir
from numba.core import cgutils

from wordwell.compiled.llvm import CPU_FEATURES, call

LANES = 16 if "+avx512f" in CPU_FEATURES.split(",") else 8
CACHE_LINE = 64
LONG, VECTOR = ir.IntType(64), ir.VectorType(ir.FloatType(), LANES)


def vector_at(builder: Any, row: Any, index: Any) -> Any:
    return builder.gep(builder.inttoptr(row, VECTOR.as_pointer()), [index])


def multiply_add(builder: Any, left: Any, right: Any, addend: Any) -> Any:
    return call(builder, f"llvm.fmuladd.v{LANES}f32", VECTOR, left, right, addend)


def accumulate(builder: Any, count: Any, sums: list[Any], body: Callable[..., list[Any]]) -> list[Any]:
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


def by_strips(name: str, longest: int, emit_strip: Callable[..., None]) -> Callable[..., None]:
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
            return [vector_at(builder, first, LONG(index)) for index in range(length)]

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


def strip_of(builder: Any, places: Any, rows: Any, index: Any) -> list[Any]:
    return places(builder.load(builder.gep(rows, [index])))


def load_all(builder: Any, places: list[Any]) -> list[Any]:
    return [builder.load(place, align=4) for place in places]
