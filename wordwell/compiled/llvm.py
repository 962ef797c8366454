"""What our Numba intrinsics share: ways to spell LLVM's calls and vector moves."""

from collections.abc import Callable, Iterable
from typing import Any

from llvmlite import binding, ir
from numba import extending, types
from numba.core import cgutils, config

_ASKED_FEATURES: str | None = config.CPU_FEATURES  # type: ignore[attr-defined]
CPU_FEATURES = binding.get_host_cpu_features().flatten() if _ASKED_FEATURES is None else _ASKED_FEATURES
INT = ir.IntType(32)
intrinsic: Any = extending.intrinsic  # its stubs do not know that callers leave out the first argument


def call(builder: Any, name: str, returns: Any, *values: Any) -> Any:
    """Call one of LLVM's own intrinsics."""
    kind = ir.FunctionType(returns, [value.type for value in values])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), values)


def shuffle(builder: Any, left: Any, right: Any, order: Iterable[int]) -> Any:
    lanes = list(order)
    return builder.shuffle_vector(left, right, ir.Constant(ir.VectorType(INT, len(lanes)), lanes))


def broadcast(builder: Any, value: Any, lanes: int) -> Any:
    first = builder.insert_element(ir.Constant(ir.VectorType(value.type, lanes), None), value, INT(0))
    return shuffle(builder, first, first, [0] * lanes)


def fetch_line(builder: Any, pointer: Any, to_write: bool = False) -> None:
    """Start bringing the cache line at `pointer` into every level of the data cache."""
    line = builder.bitcast(pointer, ir.IntType(8).as_pointer())
    call(builder, "llvm.prefetch.p0", ir.VoidType(), line, INT(int(to_write)), INT(3), INT(1))


def operation(returns: Any, *parameters: Any) -> Callable[[Callable[..., Any]], Any]:
    """Make a Numba function from `emit(builder, *values)`. Arguments are cast to `parameters`.

    A parameter of None takes any type, and a result of None has the type of the first argument.
    """

    def define(emit: Callable[..., Any]) -> Any:
        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            packed = zip(cgutils.unpack_tuple(builder, values[0]), signature.args[0], parameters, strict=True)
            cast = (context.cast(builder, value, given, wanted or given) for value, given, wanted in packed)
            return emit(builder, *cast)

        def declare(_: Any, *arguments: Any) -> Any:
            return (returns or arguments[0])(types.StarArgTuple.from_types(arguments)), generate

        declare.__name__, declare.__doc__ = emit.__name__, emit.__doc__
        return intrinsic(declare)

    return define


@intrinsic
def fetch(_: Any, pointer: Any) -> Any:
    """Start bringing what `pointer` points to into the cache."""
    return types.void(pointer), lambda context, builder, signature, values: fetch_line(builder, values[0])


@intrinsic
def at(_: Any, array: Any, index: Any) -> Any:
    """A pointer to `array[index]`: a slice that costs one addition."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        is_array = isinstance(array, types.Array)
        data = context.make_array(array)(context, builder, values[0]).data if is_array else values[0]
        return builder.gep(data, [values[1]])

    return types.CPointer(array.dtype)(array, types.int64), generate
