"""Stratified samples of each node's partners, and the sums and linear solves on their rows.

A row is a run of entries. Each entry is a partner that stands for some number of nodes, so that
the sum of probability × that number estimates the row's whole sum without bias.
"""

from typing import NamedTuple

import numpy as np

from hypsim.arrays import Floats, Integers
from hypsim.compiled.bits import table_bin, uniform
from hypsim.compiled.jit import fast_jit, inline, jit
from hypsim.compiled.tree import LEAF, Tree, point_gap, squared_chord

EXACT, LONE, TWIN = 0, 1, 2
"""An entry stands for itself, for a sample of one, or for half a cell, with the other half next."""

_UNSEEN = 20  # A sum this many times `faint` goes unsampled twice in a billion.
_FEWEST = 8  # It takes this many entries to make up a cover.
_EVEN = 30.0  # A cell is split if its bound falls by more than this from end to end.


class Guide(NamedTuple):
    """What the walk knows beside the tree. Per-point arrays are in the tree's order."""

    shift: int
    first: int
    upper: Floats
    """Bounds on the probability, with a row for each table. See `table_bin`."""
    tables: Integers
    """The table for each pair of layers."""
    appeal: Floats
    """Running sums, from 0, of the weights by which a cell's members are picked."""
    groups: Integers
    """Each point's group. A point has no partner in its own."""
    runs: Integers
    """The first later point whose group differs."""


@inline
def _pick(appeal: Floats, start: int, end: int, chance: float, draw: float) -> tuple[int, float]:
    """A point of a range, and the inverse of the chance that it had."""
    if chance > 0.5:  # Probabilities near 1 hardly depend on κ.
        return min(start + np.int64(draw * (end - start)), end - 1), float(end - start)
    total = appeal[end] - appeal[start]
    level = appeal[start] + draw * total
    while end - start > 1:
        middle = (start + end) >> 1
        start, end = (middle, end) if appeal[np.uint64(middle)] <= level else (start, middle)
    return start, total / (appeal[start + 1] - appeal[start])


@jit
def draw_rows(
    tree: Tree,
    guide: Guide,
    sources: Integers,
    demands: Floats,
    later_only: bool,
    ends: Integers,
    doubts: Floats,
    partners: Integers,
    stands_for: Floats,
    kinds: Integers,
) -> int:
    """Fill a row for each source point, until the entries run out. Return the number of rows.

    `demands` holds each source's grain, faint, cover and most entries: see `Partners.map`.
    `doubts` gets the error that a row may have even if its entries show no variance.
    """
    points, start, end, child, boxes = tree.points, tree.start, tree.end, tree.child, tree.boxes
    upper, appeal, groups, runs = guide.upper, guide.appeal, guide.groups, guide.runs
    axes, bins, layers = len(points) - 1, upper.shape[1], len(guide.tables)
    shift, first = guide.shift, guide.first
    stack, squares = np.empty(tree.depth + 2, np.int64), np.empty(LEAF)
    row, filled, coarsening, deepening = 0, 0, 1.0, 1.0
    while row < len(sources):
        source, cover, most = sources[row], demands[row, 2], demands[row, 3]
        grain = demands[row, 0] * coarsening
        faint = max(demands[row, 1] * coarsening * deepening, 1e-300)
        own_layer = 0
        while end[own_layer] <= source:
            own_layer += 1
        scale, group, seed = points[axes, source], groups[source], np.uint64(source << 32)
        opening, draws, twinned, faded = filled, 1, 0.0, 0.0
        # Faint cells and points are sampled systematically: one whenever their chances add up to 1.
        credit = uniform(seed, 0)
        layer, size = (own_layer if later_only else 0) - 1, 0
        while (size or layer + 1 < layers) and filled - opening <= most:
            if filled + LEAF + 2 > len(partners):
                return row
            if not size:
                layer += 1
                stack[0], size = layer, 1
            size -= 1
            cell = np.uint64(stack[np.uint64(size)])
            low, high = np.int64(start[cell]), np.int64(end[cell])
            pure = runs[np.uint64(low)] >= high
            if (pure and groups[np.uint64(low)] == group) or (later_only and high <= source):
                continue
            table = np.uint64(guide.tables[own_layer, layer])
            gap, stretch = point_gap(points, source, boxes, cell), scale * boxes[cell, 2 * axes]
            chance = upper[table, np.uint64(table_bin(gap * stretch, shift, first, bins))]
            bound = chance * (high - low)
            whole = bound <= grain and high - low > 2 and not low <= source < high
            if whole and bound > faint:
                across = (np.sqrt(gap) + np.sqrt(boxes[cell, 2 * axes + 1])) ** 2 * stretch
                whole = upper[table, table_bin(across, shift, first, bins)] * _EVEN >= chance
            if whole and bound > faint:
                twinned = max(twinned, bound)
                for half in range(2):
                    point, many = _pick(
                        appeal, low, high, chance, (half + uniform(seed, draws)) / 2
                    )
                    partners[filled], kinds[filled] = tree.order[point], TWIN
                    stands_for[filled] = many / 2 * (groups[point] != group)
                    filled, draws = filled + 1, draws + 1
            elif whole:
                faded, credit = faded + bound, credit + bound / faint
                if credit >= 1:
                    point, many = _pick(appeal, low, high, chance, uniform(seed, draws))
                    many *= faint / bound
                    # A cell's bound can be far above its member's own, which then thins it again.
                    gap = squared_chord(points, source, point) * scale * points[axes, point]
                    share = min(
                        upper[table, table_bin(gap, shift, first, bins)] * many / faint, 1.0
                    )
                    partners[filled], kinds[filled] = tree.order[point], LONE
                    stands_for[filled] = many / share
                    filled += groups[point] != group and uniform(seed, draws + 1) < share
                    credit, draws = credit - 1, draws + 2
            elif child[cell]:
                stack[size], stack[size + 1] = child[cell] + 1, child[cell]
                size += 2
            else:
                squares[:] = 0.0
                for axis in range(axes):
                    own = points[axis, source]
                    for lane in range(LEAF):
                        squares[lane] += (points[axis, np.uint64(low + lane)] - own) ** 2
                rarity = 1 / faint
                for point in range(max(low, source + 1) if later_only else low, high):
                    at, slot = np.uint64(point), np.uint64(filled)
                    gap = squares[np.uint64(point - low)] * scale * points[axes, at]
                    chance = upper[table, np.uint64(table_bin(gap, shift, first, bins))]
                    chance *= groups[at] != group
                    share = min(chance * rarity, 1.0)
                    faded, credit = faded + chance * (share < 1), credit + share
                    taken = credit >= 1
                    partners[slot], kinds[slot] = tree.order[at], share < 1
                    stands_for[slot] = 1 / share
                    credit, filled = credit - taken, filled + taken
        for entry in range(opening, filled):
            cover -= min(stands_for[entry], demands[row, 2] / _FEWEST)
        if filled - opening > most:
            filled, coarsening = opening, coarsening * 4
        elif cover > 0 and coarsening == 1 and faded > 0 and faint > 1e-250:
            filled, deepening = opening, deepening * min(0.25, faded / faint / 8)
        else:
            ends[row], doubts[row] = filled, twinned + min(faded, _UNSEEN * faint)
            row, coarsening, deepening = row + 1, 1.0, 1.0
    return row


@jit
def row_variances(ends: Integers, terms: Floats, kinds: Integers) -> Floats:
    """The variance of each row's sum, from twins and from lone entries, erring high."""
    variances = np.zeros((2, len(ends)))
    entry = 0
    for row in range(len(ends)):
        while entry < ends[row]:
            if kinds[entry] == TWIN:
                variances[0, row] += (terms[entry] - terms[entry + 1]) ** 2
                entry += 1
            elif kinds[entry] == LONE:
                variances[1, row] += terms[entry] ** 2
            entry += 1
    return variances


@fast_jit
def row_sums(ends: Integers, terms: Floats) -> Floats:
    sums = np.empty(len(ends))
    for row in range(len(ends)):
        total = 0.0
        for entry in range(ends[row - 1] if row else 0, ends[row]):
            total += terms[np.uint64(entry)]
        sums[row] = total
    return sums


@fast_jit
def relax(
    nodes: Integers,
    starts: Integers,
    partners: Integers,
    slopes: Floats,
    diagonal: Floats,
    wanted: Floats,
    enough: Floats,
    reach: Floats,
) -> Floats:
    """Solve diagonal × step + Σ slopes × step[partners] = wanted, by Gauss–Seidel sweeps.

    Arrays are by node, and row k is that of `nodes[k]`. A step stays within `reach`, and a node is
    settled once a sweep moves its equation by less than `enough`. The few that settle slowly get
    sweeps of their own.
    """
    steps = np.zeros(len(nodes))
    unsettled = np.empty(len(nodes), np.int64)
    for _ in range(12):
        count, work = len(nodes), 0
        for sweep in range(200):
            left = 0
            for place in range(count):
                row = unsettled[place] if sweep else place
                node = nodes[row]
                rest = wanted[node]
                for entry in range(starts[row], starts[row + 1]):
                    rest -= slopes[np.uint64(entry)] * steps[np.uint32(partners[np.uint64(entry)])]
                step = min(max(rest / diagonal[node], -reach[node]), reach[node])
                unsettled[left] = row
                left += abs(step - steps[node]) * diagonal[node] > enough[node]
                steps[node] = step
            if not left and not sweep:
                return steps
            count, work = left, work + left
            if not left or work > len(nodes):
                break
    return steps
