"""Tests on a whole leaf of points at once, which numba does not vectorise from plain loops.

They use LLVM's portable vector types, so they run on any processor. `points` is a tree's: a row
for each axis, then a row of scales, with LANES columns of padding. A mask has bit k for the point
`start + k`.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from hypsim.arrays import Floats
from hypsim.compiled.bits import ROUNDS, STEP, random_word
from hypsim.compiled.jit import inline

LANES = 32
LEVELS = 2**16
"""Each lane draws a whole number below this: the top bits of its pair's uniform draw."""
WORDS = LANES // 4
"""The random words that one `sift` uses."""

_FLOAT, _DOUBLE = ir.FloatType(), ir.DoubleType()
_INT16, _INT32, _INT64 = map(ir.IntType, (16, 32, 64))
_ONE, _OCTAVE = 127 << 23, 1 << 23  # The bits of the float32 1.0, and of a factor of two.


def rough_log2(values: Floats) -> Floats:
    """The logarithm that `sift` uses: a float32's bits, which are linear within each octave."""
    with np.errstate(over="ignore", under="ignore"):
        return (values.astype(np.float32).view(np.int32) - _ONE) / _OCTAVE


@inline
def lane_level(seed: np.uint64, counter: int, lane: int) -> int:
    """The level that `sift` drew for one lane."""
    return np.int64(random_word(seed, counter + (lane >> 2)) >> np.uint64(16 * (lane & 3))) & 0xFFFF


class _Lanes:
    """Builds vector instructions on the LANES points from `start` on."""

    def __init__(self, context: Any, builder: Any, array_type: Any, array: Any, start: Any) -> None:
        points = context.make_array(array_type)(context, builder, array)
        rows, self.columns = cgutils.unpack_tuple(builder, points.shape)
        self.builder, self.data, self.start = builder, points.data, start
        self.axes = builder.sub(rows, rows.type(1))

    def address(self, row: Any, column: Any) -> Any:
        offset = self.builder.add(self.builder.mul(row, self.columns), column)
        return self.builder.gep(self.data, [offset])

    def load(self, row: Any) -> Any:
        pointer = ir.VectorType(_DOUBLE, LANES).as_pointer()
        return self.builder.load(
            self.builder.bitcast(self.address(row, self.start), pointer), align=8
        )

    def spread(self, value: Any, count: int = LANES) -> Any:
        first = self.builder.insert_element(
            ir.VectorType(value.type, count)(None), value, _INT32(0)
        )
        return self.builder.shuffle_vector(first, first, ir.VectorType(_INT32, count)(None))

    def larger(self, one: Any, other: Any) -> Any:
        return self.builder.select(self.builder.fcmp_ordered(">", one, other), one, other)

    def scaled_squares(self, step_along: Callable[[Any], Any]) -> Any:
        """Each point's scale, times the sum over the axes of a squared step."""
        builder = self.builder
        total = cgutils.alloca_once_value(builder, ir.VectorType(_DOUBLE, LANES)(None))
        with cgutils.for_range(builder, self.axes) as loop:
            step = step_along(loop.index)
            square = builder.fmul(step, step, flags=["contract"])
            builder.store(builder.fadd(builder.load(total), square, flags=["contract"]), total)
        return builder.fmul(builder.load(total), self.load(self.axes))

    def levels(self, seed: Any, counter: Any) -> Any:
        """WORDS words of `random_word` from `counter` on, cut into a level for each lane."""
        builder, words = self.builder, ir.VectorType(_INT64, WORDS)
        state = self.spread(builder.add(seed, builder.mul(counter, _INT64(int(STEP)))), WORDS)
        word = builder.add(state, words([int(STEP) * index % 2**64 for index in range(WORDS)]))
        for shift, multiplier in ROUNDS:
            word = builder.xor(word, builder.lshr(word, words([int(shift)] * WORDS)))
            word = builder.mul(word, words([int(multiplier)] * WORDS))
        return builder.bitcast(word, ir.VectorType(_INT16, LANES))

    def log_bits(self, values: Any) -> Any:
        """`rough_log2` of float32 values, in units of _OCTAVE."""
        builder = self.builder
        bits = builder.bitcast(values, ir.VectorType(_INT32, LANES))
        return builder.sitofp(builder.sub(bits, self.spread(_INT32(_ONE))), values.type)

    def mask(self, truths: Any) -> Any:
        return self.builder.zext(self.builder.bitcast(truths, ir.IntType(LANES)), _INT64)


@intrinsic
def extremes(_: Any, points: Any, start: Any, count: Any, row: Any) -> Any:
    """The least and the greatest value in a row, among the first `count` points."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        lanes = _Lanes(context, builder, signature.args[0], args[0], args[1])
        places = ir.VectorType(_INT64, LANES)(list(range(LANES)))
        inside = builder.icmp_signed("<", places, lanes.spread(args[2]))
        first = builder.load(lanes.address(args[3], args[1]))
        values = builder.select(inside, lanes.load(args[3]), lanes.spread(first))
        kind = ir.FunctionType(_DOUBLE, [values.type])
        names = (f"llvm.vector.reduce.{end}.v{LANES}f64" for end in ("fmin", "fmax"))
        reducers = [cgutils.get_or_insert_function(builder.module, kind, name) for name in names]
        ends = [builder.call(reducer, [values], fastmath=["nnan"]) for reducer in reducers]
        return context.make_tuple(builder, signature.return_type, ends)

    return types.UniTuple(types.float64, 2)(points, *[types.int64] * 3), generate


@intrinsic
def near_box(_: Any, points: Any, start: Any, boxes: Any, cell: Any, limit: Any) -> Any:
    """The points whose scale × least squared chord to a cell's box is below a limit."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        lanes = _Lanes(context, builder, signature.args[0], args[0], args[1])
        box = _Lanes(context, builder, signature.args[2], args[2], None)

        def outside(axis: Any) -> Any:
            corners = axis, builder.add(axis, lanes.axes)
            low, high = (lanes.spread(builder.load(box.address(args[3], at))) for at in corners)
            value = lanes.load(axis)
            apart = lanes.larger(builder.fsub(low, value), builder.fsub(value, high))
            return lanes.larger(apart, value.type(None))

        gaps = lanes.scaled_squares(outside)
        return lanes.mask(builder.fcmp_ordered("<=", gaps, lanes.spread(args[4])))

    return types.int64(points, types.int64, boxes, types.int64, types.float64), generate


@intrinsic
def sift(
    _: Any, points: Any, start: Any, point: Any, factor: Any, law: Any, seed: Any, counter: Any
) -> Any:
    """The points whose random level is under a power law of their x, as seen from `point`.

    With law = (slope, height, cap) and x = factor × scale × chord², a lane passes if its level is
    0, or if log₂ level ≤ height − slope × log₂ x and level ≤ cap. Logarithms are `rough_log2`.
    """

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        lanes = _Lanes(context, builder, signature.args[0], args[0], args[1])
        singles = ir.VectorType(_FLOAT, LANES)

        def step(axis: Any) -> Any:
            own = builder.load(lanes.address(axis, args[2]))
            return builder.fsub(lanes.load(axis), lanes.spread(own))

        slope, height, cap = (
            lanes.spread(builder.fptrunc(value, _FLOAT))
            for value in cgutils.unpack_tuple(builder, args[4])
        )
        x = builder.fptrunc(
            builder.fmul(lanes.scaled_squares(step), lanes.spread(args[3])), singles
        )
        level = builder.uitofp(lanes.levels(args[5], args[6]), singles)
        line = builder.fsub(
            builder.fmul(height, lanes.spread(_FLOAT(_OCTAVE))),
            builder.fmul(slope, lanes.log_bits(x)),
        )
        line = lanes.larger(line, lanes.spread(_FLOAT(-_ONE)))
        under = builder.fcmp_ordered("<=", lanes.log_bits(level), line)
        return lanes.mask(builder.and_(under, builder.fcmp_ordered("<=", level, cap)))

    word = types.int64
    return word(points, word, word, types.float64, law, types.uint64, word), generate
