"""Eight floats as one Numba value, with arithmetic. LLVM lowers it to AVX2, AVX-512 or NEON."""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import lower_builtin, models, register_model, type_callable

from wordwell.compiled.llvm import INT, broadcast, call, operation, shuffle

BLOCK = 8
FLOATS, INTS, BYTES = (ir.VectorType(kind, BLOCK) for kind in (ir.FloatType(), INT, ir.IntType(8)))


class BlockType(types.Type):
    pass


block = BlockType("Block")


@register_model(BlockType)
class _BlockModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, FLOATS)


FLOAT_POINTER = types.CPointer(types.float32)


@operation(block, FLOAT_POINTER)
def load(builder: Any, pointer: Any) -> Any:
    return builder.load(builder.bitcast(pointer, FLOATS.as_pointer()), align=4)


@operation(types.void, FLOAT_POINTER, block)
def store(builder: Any, pointer: Any, value: Any) -> None:
    builder.store(value, builder.bitcast(pointer, FLOATS.as_pointer()), align=4)


@operation(block, types.float32)
def splat(builder: Any, value: Any) -> Any:
    return broadcast(builder, value, BLOCK)


@operation(types.float32, block)
def total(builder: Any, value: Any) -> Any:
    for half in (4, 2, 1):
        value = builder.fadd(value, shuffle(builder, value, value, [lane ^ half for lane in range(BLOCK)]))
    return builder.extract_element(value, INT(0))


@operation(block, block, block, block, block)
def if_less(builder: Any, left: Any, right: Any, then: Any, otherwise: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", left, right), then, otherwise)


@operation(block, types.int64)
def first_lanes(builder: Any, count: Any) -> Any:
    """1 in the lanes before `count`, and 0 from there on."""
    inside = builder.icmp_signed(
        "<", INTS(list(range(BLOCK))), broadcast(builder, builder.trunc(count, INT), BLOCK)
    )
    return builder.select(inside, _constant(1), _constant(0))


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
        return lambda left, right: block if left == right == block else None

    @lower_builtin(symbol, BlockType, BlockType)
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return getattr(builder, instruction)(*values, flags=["contract"])


_define_operator(operator.add, "fadd")
_define_operator(operator.sub, "fsub")
_define_operator(operator.mul, "fmul")
_define_operator(operator.truediv, "fdiv")
