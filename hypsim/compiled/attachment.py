"""Attachment in proportion to pull × f, on a fixed tree that holds sums of pulls.

A node's pull is its fitness times its degree, and 0 before its birth. A newborn covers the older
nodes with a few cells and points, finer where f varies. It then draws from this cover by the upper
bounds of f, and rejects the excess. What the tables cannot decide goes back to the caller.
"""

from typing import NamedTuple

import numpy as np

from hypsim.arrays import Floats, Integers
from hypsim.compiled.bits import table_bin, uniform
from hypsim.compiled.jit import inline, jit
from hypsim.compiled.tree import LEAF, Tree, point_gap, squared_chord

NODE, FOUND, FAILURES, DRAWS = range(4)
"""The entries of `Growth.cursor`: the newborn, its links so far, its rejections since the last
link, and the random numbers used."""

_WASTE = 0.08  # A cell is split if its bound wastes more than this share of the total weight.
_PATIENCE = 8  # Rejections in a row before the cover is made finer.
_GIVE_UP = 512  # Rejections in a row before every candidate is handed back.
_BATCH = 8  # Draws that descend together, so that their cache misses overlap.


class Attraction(NamedTuple):
    """Bounds on f, in bins of the squared chord: see `table_bin`."""

    shift: int
    first: int
    limits: Floats
    """For each bin, a lower and an upper bound."""
    envelope: Floats
    """For each bin, an upper bound on it and on all later ones."""
    singular: bool
    """Whether f(0) is infinite."""


class Growth(NamedTuple):
    """A growth under way. Nodes are named by their points in the tree."""

    cursor: Integers
    targets: Integers
    """A row for each node, in order of birth, of the points that it has linked to. −1 pads it."""
    point_of: Integers
    leaf_of: Integers
    parent: Integers
    sums: Floats
    """Each cell's sum of pulls."""
    pulls: Floats
    """By point, with LEAF entries of padding."""
    stats: Floats
    """Each point's fitness and degree."""
    cover: Integers
    """Room for the cover: cells, and complements of points."""
    weights: Floats
    """Room for each entry's bound on f, and for the running sum of bound × pull."""


@jit
def attach_by_degree(targets: Integers, seed: np.uint64) -> None:
    """Where f is constant, a uniform end of an earlier edge is a draw by degree."""
    nodes, links = targets.shape
    slots = targets.reshape(-1)
    draws = 0
    for node in range(links + 1, nodes):
        found = 0
        while found < links:
            for place in range(found, links):
                end = np.uint64(uniform(seed, draws + place) * (2 * links * node))
                slot = end >> np.uint64(1)
                far, near = np.int64(slots[slot]), np.int64(slot // np.uint64(links))
                targets[node, place] = far ^ (
                    (far ^ near) & -np.int64(end & np.uint64(1)) & ~(far >> 63)
                )
            draws += links
            for place in range(found, links):
                target = targets[node, place]
                if target >= 0 and not _has(targets, node, found, target):
                    targets[node, found] = target
                    found += 1


@jit
def link_cells(tree: Tree, parent: Integers, leaf_of: Integers) -> None:
    """Fill in each cell's parent, and each point's leaf."""
    for cell in range(len(parent)):
        left = tree.child[cell]
        if left:
            parent[left] = parent[left + 1] = cell
        else:
            for point in range(tree.start[cell], tree.end[cell]):
                leaf_of[point] = cell


@jit
def attach(
    tree: Tree, attraction: Attraction, growth: Growth, stop: int, seed: np.uint64
) -> tuple[int, float]:
    """Grow up to the node `stop`, or until the caller has to decide.

    Returns a count of candidates, whose complements then start `growth.cover`, and a level. If the
    level is not negative, there is one candidate, to be linked if its f is above the level.
    Otherwise they are all that the newborn may link to, and the caller draws its remaining links.
    """
    cursor, targets, cover, weights = growth.cursor, growth.targets, growth.cover, growth.weights
    links = targets.shape[1]
    stack, stacked = np.empty(tree.depth + 2, np.int64), np.empty((tree.depth + 2, 2))
    entries, drawn = np.empty(_BATCH, np.int64), np.empty(_BATCH, np.int64)
    depths = np.empty(_BATCH)
    while cursor[NODE] < stop:
        node = cursor[NODE]
        newborn = np.int64(growth.point_of[node])
        while cursor[FOUND] < links and node > links:
            # Targets are drawn without replacement, so they pull no more until the node is done.
            for place in range(cursor[FOUND]):
                _set_pull(tree, growth, targets[node, place], 0.0)
            failures = cursor[FAILURES]
            tolerance = _WASTE / (1 + failures) if failures < _GIVE_UP else 0.0
            size, cells = _cover(tree, attraction, growth, newborn, tolerance, stack, stacked)
            if size == 0:
                break
            if failures >= _PATIENCE and not cells:
                return size, -1.0
            coincident = weights[size - 1, 1] == np.inf
            if coincident:
                size = _keep_coincident(tree, growth, newborn, size) if attraction.singular else 0
                if size == 0:
                    cursor[FAILURES] = _GIVE_UP
                    continue
            repeats = 0
            while (
                cursor[FOUND] < links
                and repeats < 3
                and cursor[FAILURES] < 2 * failures + _PATIENCE
            ):
                count = min(links - cursor[FOUND] + 1, _BATCH)
                _propose(tree, growth, size, count, seed, entries, drawn, depths)
                for trial in range(count):
                    depths[trial] = squared_chord(tree.points, newborn, max(drawn[trial], 0))
                for trial in range(count):
                    point, row = drawn[trial], _bin(attraction, depths[trial])
                    level = weights[entries[trial], 0] * _draw(cursor, seed)
                    if _has(targets, node, cursor[FOUND], point):
                        repeats += 1
                    elif point < 0 or level >= attraction.limits[row, 1]:
                        cursor[FAILURES] += 1
                    elif coincident or level < attraction.limits[row, 0]:
                        targets[node, cursor[FOUND]] = point
                        cursor[FOUND] += 1
                        cursor[FAILURES] = 0
                        if cursor[FOUND] == links:
                            break
                    else:
                        cover[0] = ~point
                        return 1, level
        made = 0
        for place in range(links + 1):
            point = targets[node, place] if place < links else newborn
            if point >= 0:
                growth.stats[point, 1] += 1 if place < links else made
                made += 1
                _set_pull(
                    tree, growth, point, growth.stats[point, 0] * max(growth.stats[point, 1], 1.0)
                )
        cursor[NODE], cursor[FOUND], cursor[FAILURES] = node + 1, 0, 0
    return 0, -1.0


@inline
def _draw(cursor: Integers, seed: np.uint64) -> float:
    cursor[DRAWS] += 1
    return uniform(seed, cursor[DRAWS])


@inline
def _bin(attraction: Attraction, chord: float) -> int:
    return np.uint64(table_bin(chord, attraction.shift, attraction.first, len(attraction.envelope)))


@inline
def _has(targets: Integers, node: int, found: int, target: int) -> bool:
    seen = False
    for place in range(found):
        seen |= targets[np.uint64(node), np.uint64(place)] == target
    return seen


@inline
def _set_pull(tree: Tree, growth: Growth, point: int, pull: float) -> None:
    """Sums are added up afresh, because taking a large pull away would round off small ones."""
    pulls, sums = growth.pulls, growth.sums
    pulls[np.uint64(point)] = pull
    cell = np.uint32(growth.leaf_of[np.uint64(point)])
    total = 0.0
    for member in range(tree.start[cell], tree.end[cell]):
        total += pulls[np.uint32(member)]
    while cell:
        sums[cell] = total
        total += sums[np.uint32(((cell - 1) ^ 1) + 1)]  # Siblings are the cells 2k + 1 and 2k + 2.
        cell = np.uint32(growth.parent[cell])
    sums[0] = total


@inline
def _cover(
    tree: Tree,
    attraction: Attraction,
    growth: Growth,
    newborn: int,
    tolerance: float,
    stack: Integers,
    stacked: Floats,
) -> tuple[int, int]:
    """Cover all that attracts the newborn. Return the numbers of entries, and of cells in them."""
    points, boxes, envelope = tree.points, tree.boxes, attraction.envelope
    cover, weights, sums = growth.cover, growth.weights, growth.sums
    diagonal = np.uint64(boxes.shape[1] - 1)
    # A typical weight is a low guess. It only steers the splitting, and is dropped once it fails.
    trust = 1.0 if tolerance == _WASTE else 0.0
    stack[0], stacked[0, 0], stacked[0, 1] = 0, envelope[0], 0.0
    size, cells, height, total, typical_total = 0, 0, 1, 0.0, 0.0
    while height:
        height -= 1
        top = np.uint64(height)
        cell, bound, typical = np.uint64(stack[top]), stacked[top, 0], stacked[top, 1]
        if sums[cell] == 0 or bound == 0:
            continue
        weight = bound * sums[cell]
        left = np.int64(tree.child[cell])
        tight = weight - trust * typical < tolerance * typical_total
        if tight or (boxes[cell, diagonal] == 0 and tolerance > 0):
            total += weight
            at = np.uint64(size)
            cover[at], weights[at, 0], weights[at, 1] = cell, bound, total
            size, cells = size + 1, cells + 1
        elif left:
            gaps = (
                point_gap(points, newborn, boxes, left),
                point_gap(points, newborn, boxes, left + 1),
            )
            gained = 0.0
            for side in range(2):
                # The nearer child goes on top, so that the total is known early.
                at = np.uint64(height + (side ^ (gaps[0] < gaps[1])))
                part = np.uint64(left + side)
                beyond = envelope[_bin(attraction, gaps[side] + boxes[part, diagonal])]
                guess = min(beyond, 1e200) * sums[part]
                stack[at], stacked[at, 1] = part, guess
                stacked[at, 0] = envelope[_bin(attraction, gaps[side])]
                gained += guess
            typical_total = max(typical_total - typical, 0.0) + gained
            height += 2
        else:
            before = total
            for point in range(tree.start[cell], tree.end[cell]):
                bound = attraction.limits[
                    _bin(attraction, squared_chord(points, newborn, point)), 1
                ]
                pull = growth.pulls[np.uint32(point)]
                weight = bound * pull if pull > 0 else 0.0
                total += weight
                at = np.uint64(size)
                cover[at], weights[at, 0], weights[at, 1] = ~point, bound, total
                size += weight > 0
            typical_total = max(typical_total - typical, 0.0) + (
                total - before if total < np.inf else 1e200
            )
    return size, cells


@inline
def _keep_coincident(tree: Tree, growth: Growth, newborn: int, size: int) -> int:
    """Cut the cover down to its infinite weights. Return its size, or 0 if one may be finite."""
    cover, weights = growth.cover, growth.weights
    kept, total = 0, 0.0
    for at in range(size):
        entry = cover[at]
        if weights[at, 0] == np.inf:
            if squared_chord(tree.points, newborn, ~entry if entry < 0 else tree.start[entry]) > 0:
                return 0
            total += growth.pulls[~entry] if entry < 0 else growth.sums[entry]
            cover[kept], weights[kept, 0], weights[kept, 1] = entry, 1.0, total
            kept += 1
    return kept


@inline
def _propose(
    tree: Tree,
    growth: Growth,
    size: int,
    count: int,
    seed: np.uint64,
    entries: Integers,
    drawn: Integers,
    depths: Floats,
) -> None:
    """Draw entries of the cover by weight, and a point of each by pull: −1 if rounding misses."""
    weights, sums, pulls = growth.weights, growth.sums, growth.pulls
    for trial in range(count):
        level = _draw(growth.cursor, seed) * weights[size - 1, 1]
        entry, span = 0, size
        while span > 1:
            half = span >> 1
            entry += half * (weights[np.uint64(entry + half - 1), 1] <= level)
            span -= half
        entries[trial], drawn[trial] = entry, growth.cover[np.uint64(entry)]
        depths[trial] = _draw(growth.cursor, seed) * sums[np.uint64(max(drawn[trial], 0))]
    moved = True
    while moved:
        moved = False
        for trial in range(count):
            cell = drawn[trial]
            left = np.int64(tree.child[np.uint64(max(cell, 0))]) * (cell >= 0)
            passed = sums[np.uint64(left)]
            right = (depths[trial] >= passed) & (left > 0)
            depths[trial] -= passed * right
            drawn[trial] = cell + (left + right - cell) * (left > 0)
            moved |= left > 0
    for trial in range(count):
        cell = drawn[trial]
        if cell < 0:
            drawn[trial] = ~cell
            continue
        start = np.int64(tree.start[np.uint64(cell)])
        point, total = start, 0.0
        for lane in range(LEAF):
            total += pulls[np.uint64(start + lane)]
            point += total <= depths[trial]
        drawn[trial] = point | -np.int64(point >= tree.end[np.uint64(cell)])
