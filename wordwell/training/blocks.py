"""Eight floats as one Numba value, with arithmetic. LLVM lowers it to AVX2, AVX-512 or NEON."""

import operator
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

BLOCK = 8
INT, FLOATS, INTS = ir.IntType(32), ir.VectorType(ir.FloatType(), BLOCK), ir.VectorType(ir.IntType(32), BLOCK)
BYTES = ir.VectorType(ir.IntType(8), BLOCK)


class BlockType(types.Type):
    pass


block = BlockType("Block")


@register_model(BlockType)
class _BlockModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, FLOATS)


def call(builder: Any, name: str, returns: Any, *values: Any) -> Any:
    """Call one of LLVM's own intrinsics."""
    kind = ir.FunctionType(returns, [value.type for value in values])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), values)


def shuffle(builder: Any, left: Any, right: Any, order: Iterable[int]) -> Any:
    lanes = list(order)
    return builder.shuffle_vector(left, right, ir.Constant(ir.VectorType(INT, len(lanes)), lanes))


def broadcast(builder: Any, value: Any, lanes: int = BLOCK) -> Any:
    first = builder.insert_element(ir.Constant(ir.VectorType(value.type, lanes), None), value, INT(0))
    return shuffle(builder, first, first, [0] * lanes)


def operation(returns: Any, *parameters: Any) -> Callable[[Callable[..., Any]], Any]:
    """Make a Numba function from `emit(builder, *values)`. Arguments are cast to `parameters`."""

    def define(emit: Callable[..., Any]) -> Any:
        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            packed = zip(cgutils.unpack_tuple(builder, values[0]), signature.args[0], parameters, strict=True)
            return emit(builder, *(context.cast(builder, *argument) for argument in packed))

        def declare(_: Any, *arguments: Any) -> Any:
            return returns(types.StarArgTuple.from_types(arguments)), generate

        declare.__name__, declare.__doc__ = emit.__name__, emit.__doc__
        return intrinsic(declare)

    return define


@intrinsic
def at(_: Any, array: Any, index: Any) -> Any:
    """A pointer to `array[index]`: a slice that costs one addition."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        is_array = isinstance(array, types.Array)
        data = context.make_array(array)(context, builder, values[0]).data if is_array else values[0]
        return builder.gep(data, [values[1]])

    return types.CPointer(array.dtype)(array, types.int64), generate


FLOAT_POINTER = types.CPointer(types.float32)


@operation(block, FLOAT_POINTER)
def load(builder: Any, pointer: Any) -> Any:
    return builder.load(builder.bitcast(pointer, FLOATS.as_pointer()), align=4)


@operation(types.void, FLOAT_POINTER, block)
def store(builder: Any, pointer: Any, value: Any) -> None:
    builder.store(value, builder.bitcast(pointer, FLOATS.as_pointer()), align=4)


@operation(block, types.float32)
def splat(builder: Any, value: Any) -> Any:
    return broadcast(builder, value)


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
    inside = builder.icmp_signed("<", INTS(list(range(BLOCK))), broadcast(builder, builder.trunc(count, INT)))
    return builder.select(inside, _constant(1), _constant(0))


@operation(block, types.uint8, types.CPointer(types.uint8))
def common_bits(builder: Any, mask: Any, masks: Any) -> Any:
    """How many set bits `mask` has in common with each of eight `masks`."""
    others = builder.load(builder.bitcast(masks, BYTES.as_pointer()), align=1)
    counts = call(builder, f"llvm.ctpop.v{BLOCK}i8", BYTES, builder.and_(broadcast(builder, mask), others))
    return builder.sitofp(builder.zext(counts, INTS), FLOATS)


@operation(block, block)
def exp_minus_abs(builder: Any, value: Any) -> Any:
    """exp(−|x|) to 4 parts in a million, as 2^whole · 2^fraction. It stops at 2^−60, clear of denormals."""
    power = builder.fmul(call(builder, f"llvm.fabs.v{BLOCK}f32", FLOATS, value), _constant(-np.log2(np.e)))
    power = builder.select(builder.fcmp_ordered(">", power, _constant(-60)), power, _constant(-60))
    whole = call(builder, f"llvm.floor.v{BLOCK}f32", FLOATS, power)
    fraction = _polynomial(builder, np.exp2, 4, builder.fsub(power, whole))
    exponent = builder.shl(builder.fptosi(whole, INTS), INTS([23] * BLOCK))
    return builder.bitcast(builder.add(builder.bitcast(fraction, INTS), exponent), FLOATS)


@operation(block, block)
def log1p(builder: Any, value: Any) -> Any:
    """log(1 + x) for x from 0 to 1, to 1 part in 10,000."""
    return builder.fmul(value, _polynomial(builder, lambda x: np.log1p(x) / x, 4, value))


def _constant(value: float) -> Any:
    return FLOATS([float(np.float32(value))] * BLOCK)


def _polynomial(builder: Any, function: Callable[[Any], Any], degree: int, value: Any) -> Any:
    """Chebyshev's approximation of `function` from 0 to 1, by Horner's rule."""
    fit = np.polynomial.Chebyshev.interpolate(function, degree, domain=[0, 1])
    result, *lower = map(_constant, fit.convert(kind=np.polynomial.Polynomial).coef[::-1])
    for coefficient in lower:
        result = call(builder, f"llvm.fmuladd.v{BLOCK}f32", FLOATS, result, value, coefficient)
    return result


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
