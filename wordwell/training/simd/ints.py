"""Short lists of 32-bit integers, handled without a branch for each. Both read a little past the list."""

from typing import Any

from llvmlite import ir
from numba import types

from wordwell.compiled.llvm import INT, broadcast, operation
from wordwell.training.simd.floats import BLOCK, INTS
from wordwell.training.simd.loops import LONG, accumulate

COPIED = 24  # at once: more than most paths of a Huffman tree have
LIST = types.CPointer(types.int32)


@operation(types.boolean, types.int32, LIST, types.int32)
def is_among(builder: Any, value: Any, values: Any, count: Any) -> Any:
    """Whether `value` is one of the first `count` values, of a block at most."""
    loaded = builder.load(builder.bitcast(values, INTS.as_pointer()), align=4)
    equal = builder.icmp_signed("==", loaded, broadcast(builder, value, BLOCK))
    inside = builder.icmp_signed("<", INTS(list(range(BLOCK))), broadcast(builder, count, BLOCK))
    found = builder.bitcast(builder.and_(equal, inside), ir.IntType(BLOCK))
    return builder.icmp_unsigned("!=", found, found.type(0))


@operation(types.void, LIST, LIST, types.int64)
def copy_ints(builder: Any, target: Any, source: Any, count: Any) -> None:
    """At least `count`, which is 1 or more, and up to `COPIED` more."""
    kind = ir.VectorType(INT, COPIED).as_pointer()

    def body(turn: Any, _: list[Any]) -> list[Any]:
        offset = [builder.mul(turn, LONG(COPIED))]
        into, out_of = (builder.bitcast(builder.gep(each, offset), kind) for each in (target, source))
        builder.store(builder.load(out_of, align=4), into, align=4)
        return []

    accumulate(builder, builder.udiv(builder.add(count, LONG(COPIED - 1)), LONG(COPIED)), [], body)
