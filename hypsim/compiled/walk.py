"""The dual-tree walk of the static sampler. It knows only geometry and tables of bounds.

Tables are indexed by x = chord² × the two points' scales. In effect each pair has a uniform draw,
and is an edge if that is below its probability. `propose` finds every pair whose draw is below a
bound, without visiting the others, and `settle` completes and tests their draws.
"""

from typing import NamedTuple

import numpy as np

from hypsim.arrays import Array, Floats, Integers
from hypsim.compiled.bits import bit_count, lowest_bit, prefetch, table_bin, uniform
from hypsim.compiled.jit import jit
from hypsim.compiled.lanes import LEVELS, WORDS, lane_level, near_box, sift
from hypsim.compiled.tree import LEAF, Tree, cell_gap, point_gap, squared_chord

# The first of each pair is the usual value. The second is for a tree that `is_deep`.
_SKIP_BELOW = 4.0, 2.0  # A block that expects fewer proposals than this is not worth splitting.
_SCATTER_ABOVE = 256.0, 8.0  # A leaf this much larger than its target, squared, goes by points.
_AHEAD = 12  # Rows whose points are being fetched while one is settled.
# Skipping, sifting and settling draw from stretches of one stream that cannot meet.
_SIFT_FROM, _SETTLE_FROM = 3**37, 3**38

Origin = tuple[int, ...]
"""A zero for each axis. Numba compiles for each length of tuple, so with the assertions below,
loops over the axes have a fixed count and are unrolled."""

ROW = np.dtype(
    [
        ("point", np.uint32),
        ("start", np.uint32),
        ("mask", np.uint32),  # Its proposed partners, counted from `start`.
        ("table", np.uint32),
        ("counter", np.int64),  # Where `sift` drew their levels, or 0 if they were skipped to.
        ("span", np.float64),  # The width of the range that their draws are known to lie in.
    ],
    align=True,
)


class Bounds(NamedTuple):
    """Bounds on the probability. Each array has a row for each table."""

    shift: int
    first: int
    """With `shift`, this maps x to its bin: see `table_bin`."""
    lower_reach: float
    """The squared chord up to which the lower bounds hold."""
    limits: Floats
    """For each bin, a lower and an upper bound."""
    chances: Floats
    """For each bin, a q that bounds that bin and all later ones."""
    rates: Floats
    """−ln(1 − q)."""
    lines: Floats
    """The x past which points are not sifted, and the rate there. Then the power law for `sift`:
    its unit of x, its slope and its height."""


@jit
def is_deep(nodes: int, axes: int) -> bool:
    """Whether boxes are so many and so loose that tighter bounds repay more steps."""
    return axes > 2 and nodes > 2**17


@jit
def propose(
    tree: Tree,
    origin: Origin,
    bounds: Bounds,
    source: int,
    stride: int,
    phase: int,
    targets: Integers,
    seed: np.uint64,
    rows: Array,
) -> tuple[int, int]:
    """Fill `rows` with proposed pairs, from points of a source cell to later points of targets.

    Only source points that are `phase` modulo `stride` take part. A target is a (root, table).
    Returns the numbers of rows and of pairs, or −1 for both if `rows` is too short.
    """
    points, start, end, child, boxes = tree.points, tree.start, tree.end, tree.child, tree.boxes
    rates, chances, shift, first_bin = bounds.rates, bounds.chances, bounds.shift, bounds.first
    axes, bins = len(origin), rates.shape[1]
    assert len(points) == axes + 1
    assert boxes.shape[1] == 2 * axes + 2
    deep = int(is_deep(len(tree.order), axes))
    skip_below, scatter_above = _SKIP_BELOW[deep], _SCATTER_ABOVE[deep]
    # Pairs (a, b) of cells. A negative a is the complement of a single point.
    stack = np.empty((2 * tree.depth + LEAF + 4, 2), np.int64)
    room = len(rows) - LEAF - 1
    filled, proposed, counter = 0, 0, _SIFT_FROM
    # One exponential variable is carried from block to block, so an empty block costs no draw.
    # The next is drawn ahead, so that no branch waits for a logarithm.
    wait, ahead, draws = -np.log(uniform(seed, 0)), -np.log(uniform(seed, 1)), 2
    for target in range(len(targets)):
        table = np.uint64(targets[target, 1])
        far, far_rate, unit, slope, height = bounds.lines[table]
        far_chance = -np.expm1(-far_rate)
        stack[0, 0], stack[0, 1] = source, targets[target, 0]
        size = 1
        while size:
            size -= 1
            a, b = stack[np.uint64(size), 0], stack[np.uint64(size), 1]
            cell_a, cell_b = np.uint64(a), np.uint64(b)
            b_start, b_end = np.int64(start[cell_b]), np.int64(end[cell_b])
            if a < 0:
                a_start, a_end, a_child, a_extent = ~a, ~a + 1, 0, 0.0
                gap = point_gap(points, a_start, boxes, b) * points[axes, np.uint64(a_start)]
            else:
                a_start, a_end = np.int64(start[cell_a]), np.int64(end[cell_a])
                a_child, a_extent = np.int64(child[cell_a]), boxes[cell_a, 2 * axes + 1]
                gap = cell_gap(boxes, a, b) * boxes[cell_a, 2 * axes]
            count = a_end - a_start
            if stride > 1 and a >= 0:
                a_start += (phase - a_start) % stride
                count = (a_end - a_start + stride - 1) // stride
            if b_end <= a_start + 1 or not count:
                continue
            gap *= boxes[cell_b, 2 * axes]
            place = np.uint64(table_bin(gap, shift, first_bin, bins))
            rate = rates[table, place]
            width = b_end - b_start
            block = count * width
            sifted, chance = 0, chances[table, place]
            if rate * block > skip_below:
                b_child, b_extent = np.int64(child[cell_b]), boxes[cell_b, 2 * axes + 1]
                top = np.uint64(size)
                sparse = stride > 1 and a >= 0 and (count <= 4 or not a_child)
                if a_child and not sparse and (a_extent >= b_extent or not b_child):
                    stack[top, 0] = a_child + 1
                    stack[size + 1, 0], stack[size + 1, 1] = a_child, b
                    size += 2
                    continue
                if sparse or (b_child and a_extent > scatter_above * b_extent):
                    for point in range(a_start, a_end, stride):
                        stack[np.uint64(size), 0], stack[np.uint64(size), 1] = ~point, b
                        size += 1
                    continue
                if b_child:
                    stack[top, 1] = b_child + 1
                    stack[size + 1, 0], stack[size + 1, 1] = a, b_child
                    size += 2
                    continue
                if filled > room:
                    return -1, -1
                sifted = (1 << count) - 1
                law = slope, height, chance * LEVELS
                if a >= 0 and rate > far_rate:
                    sifted &= near_box(points, a_start, boxes, b, far / boxes[cell_b, 2 * axes])
                    rate, chance = far_rate, far_chance
                else:
                    rate = 0.0
                waiting = sifted
                while waiting:
                    point = a_start + lowest_bit(waiting)
                    waiting &= waiting - 1
                    factor = points[axes, np.uint64(point)] / unit
                    mask = sift(points, b_start, point, factor, law, seed, counter)
                    mask &= ((1 << width) - 1) & (-1 << max(point + 1 - b_start, 0))
                    row = rows[np.uint64(filled)]
                    row.point, row.start, row.mask, row.table = point, b_start, mask, table
                    row.counter, row.span = counter, 1 / LEVELS
                    counter += WORDS
                    filled += mask != 0
                    proposed += bit_count(mask)
            # The rest of the block is proposed at one rate, by skipping geometrically.
            if wait >= rate * block:
                wait -= rate * block
                continue
            passed = 0
            while wait < rate * (block - passed):
                passed = min(passed + np.int64(wait / rate), block - 1)
                offset, lane = divmod(passed, width)
                passed += 1
                wait, ahead, draws = ahead, -np.log(uniform(seed, draws)), draws + 1
                point, partner = a_start + offset * stride, b_start + lane
                if partner <= point or sifted >> min(offset, LEAF) & 1:
                    continue
                if filled > room:
                    return -1, -1
                row = rows[np.uint64(filled)]
                row.point, row.start, row.mask, row.table = point, partner, 1, table
                row.counter, row.span = 0, chance
                filled += 1
                proposed += 1
            wait -= rate * (block - passed)
    return filled, proposed


@jit
def settle(
    tree: Tree, origin: Origin, bounds: Bounds, rows: Array, proposed: int, seed: np.uint64
) -> tuple[Integers, int, Integers, Floats]:
    """Decide the proposals that the tables can decide.

    Returns room for all the pairs of nodes, how many of its first rows are kept, and the pairs in
    doubt. For each of these it returns a draw, which the pair's probability must exceed, and the
    upper bound that it must not.
    """
    points, order, limits = tree.points, tree.order, bounds.limits
    shift, first_bin, lower_reach = bounds.shift, bounds.first, bounds.lower_reach
    axes, bins = len(origin), limits.shape[1]
    assert len(points) == axes + 1
    assert limits.shape[2] == 2
    kept = np.empty((proposed + 1, 2), np.int32)
    doubted = np.empty((proposed + 1, 2), np.int32)
    tests = np.empty((proposed + 1, 2))
    sure = doubts = 0
    index, mask = -1, 0
    for draw in range(proposed):
        # One flat loop with no branch on the data: a loop for each row would mispredict its end.
        index += mask == 0
        row = rows[np.uint64(index)]
        mask |= np.int64(row.mask) & -np.int64(mask == 0)
        if not row.counter:  # A pair that was skipped to is far off in memory too, as are the next.
            ahead = np.int64(rows[np.uint64(min(index + _AHEAD, len(rows) - 1))].start)
            prefetch(order, ahead)
            for axis in range(axes + 1):
                prefetch(points, axis * points.shape[1] + ahead)
        lane = lowest_bit(mask)
        mask &= mask - 1
        first, second = np.uint64(row.point), np.uint64(row.start + lane)
        chord = squared_chord(points, first, second)
        x = chord * points[axes, first] * points[axes, second]
        table, place = np.uint64(row.table), np.uint64(table_bin(x, shift, first_bin, bins))
        lower, upper = limits[table, place, 0], limits[table, place, 1]
        one, other = order[first], order[second]
        kept[np.uint64(sure), 0], kept[np.uint64(sure), 1] = one, other
        if lower >= 1 and chord <= lower_reach:  # As for most pairs under a hard threshold.
            sure += 1
            continue
        coarse = lane_level(seed, row.counter, lane) * (row.counter > 0)
        level = (coarse + uniform(seed, _SETTLE_FROM + draw)) * row.span
        certain = (level < lower) & (chord <= lower_reach)
        sure += certain
        tests[np.uint64(doubts), 0], tests[np.uint64(doubts), 1] = level, upper
        doubted[np.uint64(doubts), 0], doubted[np.uint64(doubts), 1] = one, other
        doubts += np.int64(level < upper) - np.int64(certain)
    return kept, sure, doubted[:doubts], tests[:doubts]
