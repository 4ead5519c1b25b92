"""Attachment in proportion to pull × f, on a fixed tree that holds sums of pulls.

A node's pull is its fitness times its degree, and 0 before its birth. A newborn covers the older
nodes with a few cells and points, finer where f varies. It then draws from this cover by the upper
bounds of f, and rejects the excess. What the tables cannot decide goes back to the caller.
"""

from typing import NamedTuple

import numpy as np

from hypsim.arrays import Floats, Integers
from hypsim.compiled.bits import prefetch, table_bin, uniform
from hypsim.compiled.jit import inline, jit
from hypsim.compiled.tree import LEAF, Tree, point_gap, squared_chord

NODE, FOUND, FAILURES, DRAWS = range(4)
"""The entries of `Growth.cursor`: the newborn, its links so far, its rejections since the last
link, and the random numbers used."""

_WASTE = 0.12  # A cell is split if its bound wastes more than this share of the total weight.
_PATIENCE = 8  # Rejections in a row before the cover is made finer.
_GIVE_UP = 512  # Rejections in a row before every candidate is handed back.
_SPARE = 1.4  # Draws for each link that is still wanted.
_BATCH = 16  # Draws that descend together, so that their cache misses overlap.


class Attraction(NamedTuple):
    """Bounds on f, in bins of the squared chord: see `table_bin`."""

    shift: int
    first: int
    limits: Floats
    """For each bin, a lower and an upper bound."""
    coarser: int
    envelope: Floats
    """For each run of 2^coarser bins, an upper bound on it and on all later ones."""
    singular: bool
    """Whether f(0) is infinite."""


class Growth(NamedTuple):
    """A growth under way. Arrays are by cell or by point of the tree, unless they say otherwise."""

    cursor: Integers
    targets: Integers
    """A row for each node, in order of birth, of its targets, padded with −1. They are points
    until the node is done, and then nodes."""
    point_of: Integers
    """By node."""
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
    bounds: Floats
    """Room for each entry's bound on f."""
    totals: Floats
    """Room for the running sum of bound × pull."""
    queue: Integers
    """Room for the cells that `_cover` visits, and in a second row for the leaves that it opens."""
    queued: Floats
    """Room for each visited cell's bound on f, and for a guess of its weight."""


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
                older, younger = np.int64(slots[slot]), np.int64(slot // np.uint64(links))
                # A mask picks the end, as a branch would stall the loads. An empty slot stays −1.
                mask = -np.int64(end & np.uint64(1)) & ~(older >> 63)
                targets[node, place] = younger & mask | older & ~mask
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
    cursor, targets, bounds, totals = growth.cursor, growth.targets, growth.bounds, growth.totals
    links = targets.shape[1]
    climbers, gains = np.empty(links + 1, np.int64), np.empty(links + 1)
    entries, drawn = np.empty(_BATCH, np.int64), np.empty(_BATCH, np.int64)
    depths, chords = np.empty(_BATCH), np.empty(_BATCH)
    while cursor[NODE] < stop:
        node = cursor[NODE]
        newborn = np.int64(growth.point_of[node])
        _fetch_ahead(tree, growth, node)
        while cursor[FOUND] < links and node > links:
            # Targets are drawn without replacement, so they pull no more until the node is done.
            for place in range(cursor[FOUND]):
                _withdraw(tree, growth, targets[node, place])
            failures = cursor[FAILURES]
            tolerance = _WASTE / (1 + failures) if failures < _GIVE_UP else 0.0
            size, cells = _cover(tree, attraction, growth, newborn, tolerance)
            if size == 0:
                break
            if failures >= _PATIENCE and not cells:
                return size, -1.0
            coincident = totals[size - 1] == np.inf
            if coincident:
                size = _keep_coincident(tree, growth, newborn, size) if attraction.singular else 0
                if size == 0:
                    cursor[FAILURES] = _GIVE_UP
                    continue
            repeats = 0
            while (
                cursor[FOUND] < links
                and repeats < 3
                and cursor[FAILURES] < 2 * failures + _PATIENCE + size // 8
            ):
                count = min(int(_SPARE * (links - cursor[FOUND])) + 1, _BATCH)
                _propose(tree, growth, size, count, seed, entries, drawn, depths)
                for trial in range(count):
                    chords[trial] = squared_chord(tree.points, newborn, max(drawn[trial], 0))
                for trial in range(count):
                    point, row = drawn[trial], _bin(attraction, chords[trial])
                    level = bounds[entries[trial]] * _draw(cursor, seed)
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
                        growth.cover[0] = ~point
                        return 1, level
        _link(tree, growth, node, climbers, gains)
        cursor[NODE], cursor[FOUND], cursor[FAILURES] = node + 1, 0, 0
    return 0, -1.0


@inline
def _draw(cursor: Integers, seed: np.uint64) -> float:
    cursor[DRAWS] += 1
    return uniform(seed, cursor[DRAWS])


@inline
def _bin(attraction: Attraction, chord: float) -> int:
    return np.uint64(table_bin(chord, attraction.shift, attraction.first, len(attraction.limits)))


@inline
def _has(targets: Integers, node: int, found: int, target: int) -> bool:
    seen = False
    for place in range(found):
        seen |= targets[np.uint64(node), np.uint64(place)] == target
    return seen


@inline
def _fetch_ahead(tree: Tree, growth: Growth, node: int) -> None:
    """Start to load what the next newborns will need."""
    last = len(growth.point_of) - 1
    prefetch(growth.leaf_of, growth.point_of[min(node + 2, last)])
    point = growth.point_of[min(node + 1, last)]
    prefetch(growth.stats, 2 * point)
    _fetch_points(tree, growth, point - LEAF // 2)
    cell = np.uint32(growth.leaf_of[point])
    for _ in range(8):
        for near in range(-2, 3):
            prefetch(tree.boxes, (cell + near) * tree.boxes.shape[1])
        prefetch(growth.sums, cell)
        prefetch(tree.child, cell)
        cell = np.uint32(growth.parent[cell])


@inline
def _fetch_points(tree: Tree, growth: Growth, start: int) -> None:
    """Start to load a leaf's worth of points."""
    for point in range(start, start + LEAF, 8):
        prefetch(growth.pulls, point)
        for axis in range(len(tree.points) - 1):
            prefetch(tree.points, axis * tree.points.shape[1] + point)


@inline
def _withdraw(tree: Tree, growth: Growth, point: int) -> None:
    """Zero a pull. Sums are added up afresh, as taking it away would round off smaller ones."""
    growth.pulls[point] = 0.0
    cell = growth.leaf_of[point]
    growth.sums[cell] = 0.0
    for member in range(tree.start[cell], tree.end[cell]):
        growth.sums[cell] += growth.pulls[member]
    while cell:
        cell = growth.parent[cell]
        growth.sums[cell] = growth.sums[tree.child[cell]] + growth.sums[tree.child[cell] + 1]


@inline
def _link(tree: Tree, growth: Growth, node: int, cells: Integers, gains: Floats) -> None:
    """Raise the pulls of a newborn and its targets. `cells` and `gains` are room for m + 1."""
    targets, stats, pulls, sums = growth.targets, growth.stats, growth.pulls, growth.sums
    count = 0
    while count < targets.shape[1] and targets[node, count] >= 0:
        count += 1
    for place in range(count + 1):
        point = np.uint32(targets[node, place] if place < count else growth.point_of[node])
        stats[point, 1] += 1 if place < count else count
        pull = stats[point, 0] * max(stats[point, 1], 1.0)
        cells[place], gains[place] = growth.leaf_of[point], pull - pulls[point]
        pulls[point] = pull
    for place in range(count):
        targets[node, place] = tree.order[np.uint32(targets[node, place])]
    climbing = True
    while climbing:  # All climb together, so that their cache misses overlap.
        climbing = False
        for place in range(count + 1):
            cell = np.uint64(cells[place])
            sums[cell] += gains[place]
            gains[place] *= cell > 0
            cells[place] = growth.parent[cell]
            climbing |= cell > 0


@inline
def _cover(
    tree: Tree, attraction: Attraction, growth: Growth, newborn: int, tolerance: float
) -> tuple[int, int]:
    """Cover all that attracts the newborn. Return the numbers of entries, and of cells in them.

    It goes a level at a time, and counts rather than branches, so that cache misses overlap.
    """
    points, boxes, envelope = tree.points, tree.boxes, attraction.envelope
    cover, bounds, totals, sums = growth.cover, growth.bounds, growth.totals, growth.sums
    queue, leaves, queued = growth.queue[0], growth.queue[1], growth.queued
    diagonal, coarser = np.uint64(boxes.shape[1] - 1), np.uint64(attraction.coarser)
    # A low guess of each weight steers the splitting. It is trusted until draws begin to fail.
    trust = 1.0 if tolerance == _WASTE else 0.0
    size = opened = head = 0
    queue[0], tail, total, settled = 0, 1, 0.0, 0.0
    while head < tail:
        level, guessed = range(np.uint64(head), np.uint64(tail)), settled
        head = tail
        for at in level:
            cell = np.uint64(queue[at])
            gap = point_gap(points, newborn, boxes, cell)
            beyond = envelope[_bin(attraction, gap + boxes[cell, diagonal]) >> coarser]
            queued[at, 0] = envelope[_bin(attraction, gap) >> coarser]
            queued[at, 1] = min(beyond, 1e100) * sums[cell]
            guessed += queued[at, 1]
        for at in level:
            cell, bound, guess = np.uint64(queue[at]), queued[at, 0], queued[at, 1]
            weight, left = bound * sums[cell], np.int64(tree.child[cell])
            tight = weight - trust * guess < tolerance * guessed
            tight |= (boxes[cell, diagonal] == 0) & (tolerance > 0)
            kept, split = (weight > 0) & tight, (weight > 0) & (not tight)
            total += weight if kept else 0.0
            settled += guess * (tight | (left == 0))
            entry = np.uint64(size)
            cover[entry], bounds[entry], totals[entry] = cell, bound, total
            leaves[np.uint64(opened)] = cell
            queue[np.uint64(tail)], queue[np.uint64(tail + 1)] = left, left + 1
            size += kept
            opened += split & (left == 0)
            tail += 2 * (split & (left > 0))
    cells = size
    for leaf in range(opened):
        _fetch_points(tree, growth, tree.start[leaves[leaf]])
    for leaf in range(opened):
        cell = np.uint64(leaves[leaf])
        for point in range(np.uint64(tree.start[cell]), np.uint64(tree.end[cell])):
            bound = attraction.limits[_bin(attraction, squared_chord(points, newborn, point)), 1]
            weight = bound * growth.pulls[point]
            total += weight if weight > 0 else 0.0
            entry = np.uint64(size)
            cover[entry], bounds[entry], totals[entry] = ~np.int64(point), bound, total
            size += weight > 0
    return size, cells


@inline
def _keep_coincident(tree: Tree, growth: Growth, newborn: int, size: int) -> int:
    """Cut the cover down to its infinite weights. Return its size, or 0 if one may be finite."""
    cover, bounds, totals = growth.cover, growth.bounds, growth.totals
    kept, total = 0, 0.0
    for at in range(size):
        entry = cover[at]
        if bounds[at] == np.inf:
            if squared_chord(tree.points, newborn, ~entry if entry < 0 else tree.start[entry]) > 0:
                return 0
            total += growth.pulls[~entry] if entry < 0 else growth.sums[entry]
            cover[kept], bounds[kept], totals[kept] = entry, 1.0, total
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
    totals, sums, pulls = growth.totals, growth.sums, growth.pulls
    for trial in range(count):
        level = _draw(growth.cursor, seed) * totals[size - 1]
        entry = 0
        for earlier in range(size - 1):
            entry += totals[earlier] <= level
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
        start = np.int64(tree.start[np.uint64(max(drawn[trial], 0))])
        for point in range(start, start + LEAF, 8):
            prefetch(pulls, point)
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
        for axis in range(len(tree.points) - 1):
            prefetch(tree.points, axis * tree.points.shape[1] + point)
        prefetch(growth.stats, 2 * point)
        prefetch(growth.leaf_of, point)
        prefetch(tree.order, point)
        drawn[trial] = point | -np.int64(point >= tree.end[np.uint64(cell)])
