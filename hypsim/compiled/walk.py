"""The dual-tree walk of the static sampler. It knows only geometry and tables of bounds.

Tables are indexed by x = chord² × the two points' scales. Each pair is proposed with a known
probability q that is no less than its own, and then kept with probability p/q.
"""

from typing import NamedTuple

import numpy as np

from hypsim.arrays import Floats, Integers
from hypsim.compiled.bits import bit_count, lowest_bit, near_mask, table_bin, uniform
from hypsim.compiled.jit import jit
from hypsim.compiled.tree import LEAF, Tree, cell_gap, point_gap, squared_chord

_SKIP_BELOW = 1.0  # A block that expects fewer proposals than this is not worth splitting.
_SCATTER_ABOVE = 16.0  # A leaf this much larger than its target, squared, goes point by point.


class Bounds(NamedTuple):
    """Bounds on the probability. Each array has a row for each table."""

    shift: int
    first: int
    """With `shift`, this maps x to its bin: see `table_bin`."""
    lower_reach: float
    """The squared chord up to which the lower bounds hold."""
    limits: Floats
    """For each bin, a lower and an upper bound."""
    rates: Floats
    """For each bin, −ln(1 − q), where q bounds that bin and all later ones."""
    near: Floats
    """The x below which a pair of leaves proposes every pair."""
    far_rate: Floats
    """The rate from there on."""


@jit
def propose(
    tree: Tree,
    bounds: Bounds,
    sources: Integers,
    targets: Integers,
    seed: np.uint64,
    rows: Integers,
    chances: Floats,
) -> tuple[int, int]:
    """Propose pairs from the sources to later points of the targets.

    A source is a cell, or the complement of a point. A target is a (root, table). A row is
    (point, first partner, mask of partners, table), and its chance is their q. Returns the numbers
    of rows and of pairs, or −1 for both if `rows` is too short.
    """
    points, start, end, child, boxes = tree.points, tree.start, tree.end, tree.child, tree.boxes
    rates, shift, first_bin = bounds.rates, bounds.shift, bounds.first
    axes, bins = len(points) - 1, rates.shape[1]
    stack = np.empty((2 * tree.depth + LEAF + 4, 2), np.int64)
    room = len(rows) - LEAF - 1
    filled = proposed = 0
    # One exponential variable is carried from block to block, so an empty block costs no draw.
    wait, draws = -np.log(uniform(seed, 0)), 1
    for target in range(len(targets)):
        table = np.uint64(targets[target, 1])
        near, far_rate = bounds.near[table], bounds.far_rate[table]
        for source in sources:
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
                if b_end <= a_start + 1:
                    continue
                gap *= boxes[cell_b, 2 * axes]
                rate = rates[table, np.uint64(table_bin(gap, shift, first_bin, bins))]
                width = b_end - b_start
                block = (a_end - a_start) * width
                compared = False
                if rate * block > _SKIP_BELOW:
                    b_child, b_extent = np.int64(child[cell_b]), boxes[cell_b, 2 * axes + 1]
                    top = np.uint64(size)
                    if a_child and (a_extent >= b_extent or not b_child):
                        stack[top, 0] = a_child + 1
                        stack[size + 1, 0], stack[size + 1, 1] = a_child, b
                        size += 2
                        continue
                    if b_child and a_extent > _SCATTER_ABOVE * b_extent:
                        for point in range(a_end - 1, a_start - 1, -1):
                            stack[np.uint64(size), 0], stack[np.uint64(size), 1] = ~point, b
                            size += 1
                        continue
                    if b_child:
                        stack[top, 1] = b_child + 1
                        stack[size + 1, 0], stack[size + 1, 1] = a, b_child
                        size += 2
                        continue
                    if rate > far_rate:
                        if filled > room:
                            return -1, -1
                        compared, rate = True, far_rate
                        for point in range(a_start, a_end):
                            reach = near / points[axes, np.uint64(point)]
                            mask = near_mask(points, point, b_start, reach) & ((1 << width) - 1)
                            mask &= -1 << max(point + 1 - b_start, 0)
                            row = np.uint64(filled)
                            rows[row, 0], rows[row, 1], rows[row, 2] = point, b_start, mask
                            rows[row, 3], chances[row] = table, 1.0
                            filled += mask != 0
                            proposed += bit_count(mask)
                # The rest of the block is proposed at one rate, by skipping geometrically.
                if wait >= rate * block:
                    wait -= rate * block
                    continue
                chance = -np.expm1(-rate)
                passed = 0
                while wait < rate * (block - passed):
                    passed = min(passed + np.int64(wait / rate), block - 1)
                    point, lane = a_start + passed // width, passed % width
                    passed += 1
                    wait, draws = -np.log(uniform(seed, draws)), draws + 1
                    if b_start + lane <= point:
                        continue
                    if compared:
                        reach = near / points[axes, point]
                        if near_mask(points, point, b_start, reach) >> lane & 1:
                            continue
                    if filled > room:
                        return -1, -1
                    row = np.uint64(filled)
                    rows[row, 0], rows[row, 1], rows[row, 2] = point, b_start + lane, 1
                    rows[row, 3], chances[row] = table, chance
                    filled += 1
                    proposed += 1
                wait -= rate * (block - passed)
    return filled, proposed


@jit
def settle(
    tree: Tree, bounds: Bounds, rows: Integers, chances: Floats, proposed: int, seed: np.uint64
) -> tuple[Integers, Integers, Floats]:
    """Decide the proposals that the tables can decide.

    Returns the pairs of nodes that are kept, and those in doubt. For each of these it returns a
    draw, which the pair's probability must exceed, and the upper bound that it must not.
    """
    points, order, limits = tree.points, tree.order, bounds.limits
    shift, first_bin, lower_reach = bounds.shift, bounds.first, bounds.lower_reach
    axes, bins = np.uint64(len(points) - 1), limits.shape[1]
    kept = np.empty((proposed + 1, 2), np.int32)
    doubted = np.empty((proposed, 2), np.int32)
    tests = np.empty((proposed, 2))
    sure = doubts = 0
    row, mask = -1, 0
    for draw in range(proposed):
        # One flat loop with no branch on the data: a loop for each row would mispredict its end.
        row += mask == 0
        at = np.uint64(row)
        mask |= np.int64(np.uint32(rows[at, 2])) & -np.int64(mask == 0)
        first, second = np.uint64(rows[at, 0]), np.uint64(rows[at, 1] + lowest_bit(mask))
        mask &= mask - 1
        chord = squared_chord(points, first, second)
        x = chord * points[axes, first] * points[axes, second]
        table, place = np.uint64(rows[at, 3]), np.uint64(table_bin(x, shift, first_bin, bins))
        level = chances[at] * uniform(seed, draw)
        certain = (level < limits[table, place, 0]) & (chord <= lower_reach)
        kept[np.uint64(sure), 0], kept[np.uint64(sure), 1] = order[first], order[second]
        sure += certain
        if (level < limits[table, place, 1]) != certain:
            doubted[doubts, 0], doubted[doubts, 1] = order[first], order[second]
            tests[doubts, 0], tests[doubts, 1] = level, limits[table, place, 1]
            doubts += 1
    return kept[:sure], doubted[:doubts], tests[:doubts]
