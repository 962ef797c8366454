"""The scan's inner step, as LLVM vector code: upper bounds on the cosines of 16 rows with a few queries.

Rows and queries are rounded to bytes, four dimensions to a *group*. A *block* interleaves 16 rows group by
group, so that a vector lane is a row and nothing is ever summed across lanes. Each pair of dimensions adds
into a 16-bit lane for a *run* of 8 groups, and only then into 32 bits. The 16-bit sums may wrap on the
way: wordwell.vectors.search.quantize keeps their final values in range.

A large model also has *nibbles*: the high four bits of each byte, two groups to a line. They give a looser
bound from half as much memory.
"""

from collections.abc import Sequence
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from wordwell.compiled.jit import inline
from wordwell.compiled.llvm import CPU_FEATURES, broadcast, call, fetch_line, intrinsic

BLOCK_ROWS = 16
GROUP_DIMS = 4
RUN_GROUPS = 8
ROW_BIAS = 128  # x86 multiplies unsigned bytes by signed ones, so rows are stored with this added
PREFETCH_BYTES = 4096  # the processor's own prefetcher stops at the end of each page

# The columns of a query's terms: bound = scale of row * (integer dot * SCALE + ROW_SLACK) + QUERY_SLACK.
SCALE, ROW_SLACK, QUERY_SLACK, FLOOR, NIBBLE_SCALE, NIBBLE_SLACK = range(6)

FEATURES = CPU_FEATURES.split(",")
LANES = 16 if "+avx512bw" in FEATURES else 8
X86_PAIRS = {  # of bytes, and of 16-bit sums
    8: ("llvm.x86.avx2.pmadd.ub.sw", "llvm.x86.avx2.pmadd.wd"),
    16: ("llvm.x86.avx512.pmaddubs.w.512", "llvm.x86.avx512.pmaddw.d.512"),
}[LANES]
I8, I16, I32, I64 = (ir.IntType(bits) for bits in (8, 16, 32, 64))
BYTES, SHORTS, INTS = ir.VectorType(I8, 4 * LANES), ir.VectorType(I16, 2 * LANES), ir.VectorType(I32, LANES)
FLOATS = ir.VectorType(ir.FloatType(), LANES)
HALVES = range(BLOCK_ROWS // LANES)  # with 16 lanes, one is the whole


class _Emitter:
    """Vector operations, each as one x86 instruction where there is one and as portable code elsewhere."""

    def __init__(self, builder: Any) -> None:
        self.builder = builder

    def at(self, pointer: Any, offset: Any) -> Any:
        return self.builder.gep(pointer, [I64(offset) if isinstance(offset, int) else offset])

    def load(self, pointer: Any, kind: Any) -> Any:
        return self.builder.load(self.builder.bitcast(pointer, kind.as_pointer()), align=1)

    def store(self, value: Any, pointer: Any) -> None:
        self.builder.store(value, self.builder.bitcast(pointer, value.type.as_pointer()), align=1)

    def broadcast(self, pointer: Any, kind: Any) -> Any:
        return broadcast(self.builder, self.load(pointer, kind.element), LANES)

    def accumulate(self, slot: Any, value: Any) -> None:
        self.builder.store(self.builder.add(self.builder.load(slot), value), slot)

    def signed_halves(self, value: Any, kind: Any) -> tuple[Any, Any]:
        """The low and the high half of each lane of `kind`, with their signs."""
        b, shift = self.builder, kind([kind.element.width // 2] * kind.count)
        value = b.bitcast(value, kind)
        return b.ashr(b.shl(value, shift), shift), b.ashr(value, shift)

    def multiply_pairs(self, unsigned: Any, signed: Any) -> Any:
        """u[2i] * s[2i] + u[2i+1] * s[2i+1], from bytes into 16 bits."""
        b = self.builder
        if "+avx2" in FEATURES:
            return call(self.builder, X86_PAIRS[0], SHORTS, unsigned, b.bitcast(signed, BYTES))
        low, high = self.signed_halves(signed, SHORTS)
        unsigned = b.bitcast(unsigned, SHORTS)
        even, odd = (
            b.and_(unsigned, SHORTS([0xFF] * SHORTS.count)),
            b.lshr(unsigned, SHORTS([8] * SHORTS.count)),
        )
        return b.add(b.mul(even, low), b.mul(odd, high))

    def add_pairs(self, shorts: Any) -> Any:
        """s[2i] + s[2i+1], from 16 bits into 32."""
        if "+avx2" in FEATURES:
            return call(self.builder, X86_PAIRS[1], INTS, shorts, SHORTS([1] * SHORTS.count))
        return self.builder.add(*self.signed_halves(shorts, INTS))

    def nibbles(self, value: Any, place: int) -> Any:
        """The low four bits of each byte, or at place 1 the high ones."""
        b = self.builder
        shifted = b.lshr(b.bitcast(value, SHORTS), SHORTS([4 * place] * SHORTS.count))
        return b.and_(b.bitcast(shifted, BYTES), BYTES([0xF] * BYTES.count))

    def bits(self, masks: Sequence[Any]) -> Any:
        """Lane masks, end to end, as the bits of one integer."""
        b, result = self.builder, I64(0)
        for place, mask in enumerate(masks):
            result = b.or_(result, b.shl(b.zext(b.bitcast(mask, ir.IntType(LANES)), I64), I64(place * LANES)))
        return result


def _emit_dots(
    emit: _Emitter, block: Any, lines: Any, packed: int, queries: Sequence[Any]
) -> list[list[Any]]:
    """The integer dot products, by query and half of the block. Each of its lines holds `packed` groups.

    A query is a list of 32-bit words: each run's groups, led by the two sums that cancel ROW_BIAS.
    """
    b, run_lines = emit.builder, RUN_GROUPS // packed
    totals = [[cgutils.alloca_once_value(b, INTS(None)) for _ in HALVES] for _ in queries]
    sums = [[cgutils.alloca_once(b, SHORTS) for _ in HALVES] for _ in queries]

    def emit_run(run: Any, length: Any) -> None:
        rows = emit.at(block, b.mul(run, I64(run_lines * BLOCK_ROWS * GROUP_DIMS)))
        words = [emit.at(query, b.mul(run, I64(RUN_GROUPS + 1))) for query in queries]
        for word, slots in zip(words, sums, strict=True):
            start = b.bitcast(emit.broadcast(word, INTS), SHORTS) if packed == 1 else SHORTS(None)
            for slot in slots:
                b.store(start, slot)
        with cgutils.for_range(b, length) as group:
            line = emit.at(rows, b.mul(group.index, I64(BLOCK_ROWS * GROUP_DIMS)))
            fetch_line(b, emit.at(line, PREFETCH_BYTES))
            halves = [emit.load(emit.at(line, half * BYTES.count), BYTES) for half in HALVES]
            for place in range(packed):
                values = halves if packed == 1 else [emit.nibbles(half, place) for half in halves]
                for word, slots in zip(words, sums, strict=True):
                    dims = emit.at(word, b.add(b.mul(group.index, I64(packed)), I64(1 + place)))
                    for value, slot in zip(values, slots, strict=True):
                        emit.accumulate(slot, emit.multiply_pairs(value, emit.broadcast(dims, INTS)))
        for wide, narrow in zip(totals, sums, strict=True):
            for total, slot in zip(wide, narrow, strict=True):
                emit.accumulate(total, emit.add_pairs(b.load(slot)))

    with cgutils.for_range(b, b.udiv(b.add(lines, I64(run_lines - 1)), I64(run_lines))) as run:
        left = b.sub(lines, b.mul(run.index, I64(run_lines)))
        emit_run(run.index, call(b, "llvm.umin.i64", I64, left, I64(run_lines)))
    return [[b.load(total) for total in wide] for wide in totals]


@intrinsic(prefer_literal=True)
def bound_block(
    _: Any,
    count: Any,
    codes: Any,
    scales: Any,
    block: Any,
    words: Any,
    terms: Any,
    first: Any,
    bounds: Any,
    packed: Any,
) -> Any:
    """Bound row j of `block` for query `first + i`, for each i under a constant `count` of at most 4.

    Bit 16 i + j of the result is set where the bound reaches the query's FLOOR: never, if the scale is NaN.
    Unless `bounds` is None, the bound itself goes to bounds[i, j]. A constant `packed` of 2 says
    that the codes are nibbles.
    """

    def generate(context: Any, b: Any, signature: Any, values: Any) -> Any:
        emit = _Emitter(b)

        def array(argument: int) -> Any:
            return context.make_array(signature.args[argument])(context, b, values[argument])

        def item(argument: int, index: Any) -> Any:
            """Where array[index] starts."""
            stride = b.extract_value(array(argument).strides, 0)
            return b.bitcast(
                emit.at(b.bitcast(array(argument).data, I8.as_pointer()), b.mul(index, stride)),
                array(argument).data.type,
            )

        queries = [b.add(values[6], I64(place)) for place in range(count.literal_value)]
        lines, in_line = b.extract_value(array(1).shape, 1), packed.literal_value
        scale, row_slack = (SCALE, ROW_SLACK) if in_line == 1 else (NIBBLE_SCALE, NIBBLE_SLACK)
        dots = _emit_dots(emit, item(1, values[3]), lines, in_line, [item(4, query) for query in queries])
        row_scales = [emit.load(emit.at(item(2, values[3]), half * LANES), FLOATS) for half in HALVES]
        reached: list[Any] = []
        for query, halves in zip(queries, dots, strict=True):
            term = [emit.broadcast(emit.at(item(5, query), column), FLOATS) for column in range(6)]
            for dot, row_scale in zip(halves, row_scales, strict=True):
                scaled = call(
                    b,
                    f"llvm.fmuladd.v{LANES}f32",
                    FLOATS,
                    b.sitofp(dot, FLOATS),
                    term[scale],
                    term[row_slack],
                )
                bound = call(b, f"llvm.fmuladd.v{LANES}f32", FLOATS, scaled, row_scale, term[QUERY_SLACK])
                if bounds != types.none:
                    emit.store(bound, emit.at(array(7).data, len(reached) * LANES))
                reached.append(b.fcmp_ordered(">=", bound, term[FLOOR]))
        return emit.bits(reached)

    return types.int64(count, codes, scales, types.int64, words, terms, types.int64, bounds, packed), generate


@inline
def query_words(groups: int) -> int:
    """How many 32-bit words a rounded query takes, with a spare one for a half-full line of nibbles."""
    return 1 + groups + (groups + RUN_GROUPS - 1) // RUN_GROUPS
