"""Counter-based random numbers, and bit tricks."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from hypsim.compiled.jit import inline

# SplitMix64: the state's step, and the mixer's (shift, multiplier) rounds.
STEP = np.uint64(0x9E3779B97F4A7C15)
ROUNDS = (
    (np.uint64(30), np.uint64(0xBF58476D1CE4E5B9)),
    (np.uint64(27), np.uint64(0x94D049BB133111EB)),
    (np.uint64(31), np.uint64(1)),
)


@inline
def random_word(seed: np.uint64, counter: int) -> np.uint64:
    """The 64 bits at a position of a SplitMix64 stream."""
    word = seed + np.uint64(counter) * STEP
    for shift, multiplier in ROUNDS:
        word = (word ^ (word >> shift)) * multiplier
    return word


@inline
def uniform(seed: np.uint64, counter: int) -> float:
    """The draw at a position of a stream, strictly between 0 and 1."""
    return (float(np.int64(random_word(seed, counter) >> np.uint64(12))) + 0.5) * 2.0**-52


@inline
def table_bin(value: float, shift: int, first: int, size: int) -> int:
    """A logarithmic bin, read from the top bits of a float that is not negative."""
    return min(max((np.float64(value).view(np.int64) >> shift) - first, 0), size - 1)


@intrinsic
def lowest_bit(_: Any, word: Any) -> Any:
    """The position of the lowest set bit."""
    return word(word), lambda _, builder, __, args: builder.cttz(args[0], cgutils.false_bit)


@intrinsic
def bit_count(_: Any, word: Any) -> Any:
    """How many bits are set."""
    return word(word), lambda _, builder, __, args: builder.ctpop(args[0])


@intrinsic
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Start to load an entry into the cache. An index out of range is harmless."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        data = context.make_array(signature.args[0])(context, builder, args[0]).data
        address = builder.bitcast(builder.gep(data, [args[1]]), cgutils.voidptr_t)
        word = cgutils.int32_t
        kind = ir.FunctionType(ir.VoidType(), [address.type, word, word, word])
        fetch = builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind)
        builder.call(fetch, [address, word(0), word(3), word(1)])  # read, keep, data

    return types.void(array, types.int64), generate
