"""Bit tricks and vector comparisons that numba does not emit from plain loops.

They are written in LLVM's portable vector types, so they run on any processor.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from hypsim.compiled.jit import inline

LANES = 32
"""How many points `near_mask` compares at once."""

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)


@inline
def uniform(seed: np.uint64, counter: int) -> float:
    """The draw at a position of a SplitMix64 stream, strictly between 0 and 1."""
    word = seed + np.uint64(counter) * _GOLDEN
    word = (word ^ (word >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    word = (word ^ (word >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    word ^= word >> np.uint64(31)
    return (float(np.int64(word >> np.uint64(12))) + 0.5) * 2.0**-52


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
def near_mask(_: Any, points: Any, point: Any, start: Any, limit: Any) -> Any:
    """Bit k says whether chord² × scale of point `start + k`, seen from `point`, is below limit.

    `points` has a row for each axis, then a row of scales, and LANES columns of padding.
    """

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        array = context.make_array(signature.args[0])(context, builder, args[0])
        rows, columns = cgutils.unpack_tuple(builder, array.shape)
        vector = ir.VectorType(ir.DoubleType(), LANES)

        def address(row: Any, column: Any) -> Any:
            return builder.gep(array.data, [builder.add(builder.mul(row, columns), column)])

        def lanes(row: Any) -> Any:
            return builder.load(
                builder.bitcast(address(row, args[2]), vector.as_pointer()), align=8
            )

        def spread(value: Any) -> Any:
            first = builder.insert_element(vector(None), value, cgutils.int32_t(0))
            return builder.shuffle_vector(first, first, ir.VectorType(cgutils.int32_t, LANES)(None))

        axes = builder.sub(rows, rows.type(1))
        total = cgutils.alloca_once_value(builder, vector(None))
        with cgutils.for_range(builder, axes) as loop:
            own = spread(builder.load(address(loop.index, args[1])))
            step = builder.fsub(lanes(loop.index), own)
            builder.store(builder.fadd(builder.load(total), builder.fmul(step, step)), total)
        scaled = builder.fmul(builder.load(total), lanes(axes))
        near = builder.fcmp_ordered("<", scaled, spread(args[3]))
        return builder.zext(builder.bitcast(near, ir.IntType(LANES)), ir.IntType(64))

    return types.int64(points, types.int64, types.int64, types.float64), generate
