"""What the compiled hash tables share. Each is an array of slots of two 64-bit words, probed in line."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types

from wordwell.compiled.jit import inline
from wordwell.compiled.llvm import at, fetch, intrinsic

LOOK_AHEAD = 16
"""Keys between asking for a slot's cache line and reading it."""

ONE, HALF = np.uint64(1), np.uint64(32)
_MIX = np.uint64(0x9E3779B97F4A7C15)  # 2^64 over the golden ratio


@intrinsic
def load_word(_: Any, data: Any, index: Any) -> Any:
    """The 8 bytes at any index of a byte array."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        start = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(start, [arguments[1]]), ir.IntType(64).as_pointer())
        return builder.load(address, align=1)

    return types.uint64(data, index), generate


@inline
def prefetch_slot(slots: Any, slot: Any) -> None:
    fetch(at(slots, 2 * np.int64(slot)))


@inline
def mix(state: Any, word: Any) -> Any:
    return (state ^ (state >> HALF)) * _MIX + word


@inline
def home_slot(head: Any, tail: Any, slots: Any) -> Any:
    """Where the search for a key starts, in a table whose length is a power of two."""
    mixed = mix(head * _MIX, (tail >> HALF) * _MIX)
    return (mixed >> HALF) & (np.uint64(len(slots)) - ONE)


@inline
def next_slot(slot: Any, slots: Any) -> Any:
    return (slot + ONE) & (np.uint64(len(slots)) - ONE)
