"""Several floats as one Numba value, with arithmetic. LLVM lowers it to AVX2, AVX-512 or NEON.

A block is eight scores. A strip is a few machine vectors of a row, and is found by its address.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import lower_builtin, models, register_model, type_callable

from wordwell.compiled.jit import inline
from wordwell.compiled.llvm import INT, broadcast, call, fetch_line, operation, shuffle
from wordwell.training.simd.loops import CACHE_LINE, LANES, LONG

BLOCK, VECTOR_BYTES = 8, 4 * LANES
WIDE_STRIP = 4  # machine vectors
FLOATS, INTS, BYTES = (ir.VectorType(kind, BLOCK) for kind in (ir.FloatType(), INT, ir.IntType(8)))


class Floats(types.Type):
    def __init__(self, lanes: int) -> None:
        super().__init__(f"Floats{lanes}")
        self.lanes = lanes


@register_model(Floats)
class _FloatsModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, ir.VectorType(ir.FloatType(), numba_type.lanes))


block = Floats(BLOCK)
FLOAT_POINTER = types.CPointer(types.float32)


def _zeros(vectors: int) -> Any:
    def zeros(builder: Any) -> Any:
        return ir.VectorType(ir.FloatType(), vectors * LANES)(None)

    return operation(Floats(vectors * LANES))(zeros)


# Code that is handed one of these is compiled for strips of that many machine vectors.
one_vector, wide_strip = _zeros(1), _zeros(WIDE_STRIP)


@operation(types.int64, None)
def bytes_of(builder: Any, like: Any) -> Any:
    return LONG(4 * like.type.count)


@operation(None, None, types.int64)
def get(builder: Any, like: Any, address: Any) -> Any:
    return builder.load(builder.inttoptr(address, like.type.as_pointer()), align=4)


@operation(types.void, types.int64, None)
def put(builder: Any, address: Any, value: Any) -> None:
    builder.store(value, builder.inttoptr(address, value.type.as_pointer()), align=4)


@operation(None, None, types.float32)
def times(builder: Any, value: Any, factor: Any) -> Any:
    return builder.fmul(value, broadcast(builder, factor, value.type.count), flags=["contract"])


@inline
def add_at(address: int, value: Any) -> None:
    put(address, get(value, address) + value)


@operation(types.void, None, types.int64)
def fetch_strip(builder: Any, like: Any, address: Any) -> None:
    for offset in range(0, 4 * like.type.count, CACHE_LINE):
        fetch_line(builder, builder.inttoptr(builder.add(address, LONG(offset)), INT.as_pointer()), True)


@operation(block, FLOAT_POINTER)
def load(builder: Any, pointer: Any) -> Any:
    return builder.load(builder.bitcast(pointer, FLOATS.as_pointer()), align=4)


@operation(types.void, FLOAT_POINTER, block)
def store(builder: Any, pointer: Any, value: Any) -> None:
    builder.store(value, builder.bitcast(pointer, FLOATS.as_pointer()), align=4)


@operation(block, types.float32)
def splat(builder: Any, value: Any) -> Any:
    return broadcast(builder, value, BLOCK)


@operation(types.float32, None)
def total(builder: Any, value: Any) -> Any:
    lanes = range(value.type.count)
    for half in (len(lanes) >> level for level in range(1, len(lanes).bit_length())):
        value = builder.fadd(value, shuffle(builder, value, value, [lane ^ half for lane in lanes]))
    return builder.extract_element(value, INT(0))


@operation(block, block, block, block, block)
def if_less(builder: Any, left: Any, right: Any, then: Any, otherwise: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", left, right), then, otherwise)


def _lanes(relation: str, builder: Any, value: Any, count: Any) -> Any:
    numbers = ir.VectorType(INT, value.type.count)(list(range(value.type.count)))
    inside = builder.icmp_signed(
        relation, numbers, broadcast(builder, builder.trunc(count, INT), value.type.count)
    )
    return builder.select(inside, value, value.type(None))


@operation(None, None, types.int64)
def first_lanes(builder: Any, value: Any, count: Any) -> Any:
    """`value` in the lanes before `count`, and 0 in the others."""
    return _lanes("<", builder, value, count)


@operation(None, None, types.int64)
def lanes_from(builder: Any, value: Any, first: Any) -> Any:
    return _lanes(">=", builder, value, first)


@operation(block, types.uint8, types.CPointer(types.uint8))
def common_bits(builder: Any, mask: Any, masks: Any) -> Any:
    """How many set bits `mask` has in common with each of eight `masks`."""
    others = builder.load(builder.bitcast(masks, BYTES.as_pointer()), align=1)
    counts = call(
        builder, f"llvm.ctpop.v{BLOCK}i8", BYTES, builder.and_(broadcast(builder, mask, BLOCK), others)
    )
    return builder.sitofp(builder.zext(counts, INTS), FLOATS)


@operation(block, block)
def exp_minus_abs(builder: Any, value: Any) -> Any:
    """exp(−|x|) to 1 part in 10,000, as 2^whole · 2^fraction. It stops at 2^−60, clear of denormals."""
    power = builder.fmul(call(builder, f"llvm.fabs.v{BLOCK}f32", FLOATS, value), _constant(-np.log2(np.e)))
    power = builder.select(builder.fcmp_ordered(">", power, _constant(-60)), power, _constant(-60))
    whole = call(builder, f"llvm.floor.v{BLOCK}f32", FLOATS, power)
    fraction = _polynomial(builder, np.exp2, builder.fsub(power, whole))
    exponent = builder.shl(builder.fptosi(whole, INTS), INTS([23] * BLOCK))
    return builder.bitcast(builder.add(builder.bitcast(fraction, INTS), exponent), FLOATS)


@operation(block, block)
def log1p(builder: Any, value: Any) -> Any:
    """log(1 + x) for x from 0 to 1, to 5 parts in 10,000."""
    return builder.fmul(value, _polynomial(builder, lambda x: np.log1p(x) / x, value))


def _constant(value: Any) -> Any:
    return FLOATS([float(np.float32(value))] * BLOCK)


def _polynomial(builder: Any, function: Callable[[Any], Any], value: Any) -> Any:
    """Chebyshev's approximation of `function` from 0 to 1, as a cubic by Estrin's rule."""
    fit = np.polynomial.Chebyshev.interpolate(function, 3, domain=[0, 1])
    terms = [_constant(term) for term in fit.convert(kind=np.polynomial.Polynomial).coef.tolist()]
    while len(terms) > 1:
        pairs = zip(terms[::2], terms[1::2], strict=True)
        terms = [call(builder, f"llvm.fmuladd.v{BLOCK}f32", FLOATS, high, value, low) for low, high in pairs]
        value = builder.fmul(value, value)
    return terms[0]


def _define_operator(symbol: Callable[..., Any], instruction: str) -> None:
    @type_callable(symbol)
    def declare(_: Any) -> Any:
        return lambda left, right: left if left == right and isinstance(left, Floats) else None

    @lower_builtin(symbol, Floats, Floats)
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return getattr(builder, instruction)(*values, flags=["contract"])


_define_operator(operator.add, "fadd")
_define_operator(operator.sub, "fsub")
_define_operator(operator.mul, "fmul")
_define_operator(operator.truediv, "fdiv")
