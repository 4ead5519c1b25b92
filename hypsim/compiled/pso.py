"""The links of popularity × similarity optimisation, by branch and bound on layered trees.

Drawing m nodes without replacement by weight w is a race: each gets the time E/w, with E
exponential, and the first m win. A key is that time as a distance: e^R (E/w)^(2T). At T = 0 it is
4 sinh²(d/2). No draw depends on another newborn's, so they can be made in any order.
"""

from typing import NamedTuple

import numpy as np

from hypsim.arrays import Floats, Integers
from hypsim.compiled.bits import table_bin, uniform
from hypsim.compiled.jit import inline, jit
from hypsim.compiled.tree import Tree, point_gap, squared_chord

_SKIP_BELOW = 2.0  # A cell that expects fewer contenders than this is not worth splitting.


class Race(NamedTuple):
    """The law of the links. Arrays are by point, unless they say otherwise."""

    temperature: float
    ages: Floats
    """At the birth of t, e^r of s is e^r of t times `ages[s] / ages[t]`."""
    spans: Floats
    """Each cell's least and greatest of `ages`."""
    rims: Floats
    """e^r at birth."""
    cutoffs: Floats
    """e^R at birth."""
    shift: int
    first: int
    rates: Floats
    """An upper bound on y^(−1/2T), in bins of y: see `table_bin`."""


@jit
def cell_spans(tree: Tree, values: Floats) -> Floats:
    """Each cell's least and greatest value, from a value for each point."""
    spans = np.empty((len(tree.child), 2))
    for cell in range(len(spans) - 1, -1, -1):
        left = tree.child[cell]
        low, high = np.inf, -np.inf
        if left:
            low = min(spans[left, 0], spans[left + 1, 0])
            high = max(spans[left, 1], spans[left + 1, 1])
        else:
            for point in range(tree.start[cell], tree.end[cell]):
                low, high = min(low, values[point]), max(high, values[point])
        spans[cell, 0], spans[cell, 1] = low, high
    return spans


@jit
def run_races(
    tree: Tree, race: Race, layer: int, newborns: Integers, seed: np.uint64, targets: Integers
) -> None:
    """Fill in the rows of `targets` for some points of one layer. Earlier layers are older."""
    points, order, ages, spans = tree.points, tree.order, race.ages, race.spans
    links = targets.shape[1]
    stack, gaps = np.empty(tree.depth + layer + 2, np.int64), np.empty(tree.depth + layer + 2)
    keys = np.empty(links)
    # One exponential variable is carried past the losers, so that they cost no draw.
    wait, draws = -np.log(uniform(seed, 0)), 1
    for newborn in newborns:
        node, age, rim = order[newborn], ages[newborn], race.rims[newborn]
        cutoff = race.cutoffs[newborn]
        if node <= links:
            continue
        for place in range(links):
            keys[place] = np.inf
        for root in range(layer + 1):
            stack[root], gaps[root] = root, 0.0
        height, last = layer + 1, np.inf
        while height:
            height -= 1
            cell = np.uint64(stack[np.uint64(height)])
            oldest, youngest = spans[cell, 0] / age, min(spans[cell, 1] / age, 1.0)
            if oldest > 1:
                continue
            nearest = _separation(rim, oldest, youngest, gaps[np.uint64(height)])
            rate = _rate(race, nearest, cutoff, last)
            if rate == 0:
                continue
            point, end = np.int64(tree.start[cell]), np.int64(tree.end[cell])
            skipping = rate * (end - point) < _SKIP_BELOW
            left = np.int64(tree.child[cell])
            if left and not skipping:
                one = point_gap(points, newborn, tree.boxes, left)
                other = point_gap(points, newborn, tree.boxes, left + 1)
                # The likelier child goes on top. Of coincident ones, the second is younger.
                above, below = np.uint64(height + (one < other)), np.uint64(height + (one >= other))
                stack[above], gaps[above], stack[below], gaps[below] = left, one, left + 1, other
                height += 2
                continue
            while point < end:
                if skipping:
                    if wait >= rate * (end - point):
                        wait -= rate * (end - point)
                        break
                    passed = min(np.int64(wait / rate), end - point - 1)
                    point, wait = point + passed, max(wait - passed * rate, 0.0)
                rival, ratio = order[np.uint64(point)], ages[np.uint64(point)] / age
                apart = _separation(rim, ratio, ratio, squared_chord(points, newborn, point))
                own = _rate(race, apart, cutoff, last) if rival < node else 0.0
                point += 1
                if wait < own:
                    key = _key(apart, cutoff, wait, race.temperature)
                    last = _enter(keys, targets[node], key, rival)
                elif not skipping:
                    wait -= own
                    continue
                if race.temperature > 0:
                    wait, draws = -np.log(uniform(seed, draws)), draws + 1


@inline
def _separation(rim: float, oldest: float, youngest: float, chord: float) -> float:
    """The least 4 sinh²(d/2) from e^r = rim to points whose e^r is a range of shares of that."""
    inner = oldest * rim
    return (1 - youngest) ** 2 / youngest + (inner - 1 / inner) * (rim - 1 / rim) * chord / 4


@inline
def _rate(race: Race, apart: float, cutoff: float, last: float) -> float:
    """A node at this separation or more beats the key `last` only if its E is below this."""
    if race.temperature == 0:
        return np.inf if apart < last else 0.0
    ratio = max(1 + apart, cutoff) / last
    return race.rates[np.uint64(table_bin(ratio, race.shift, race.first, len(race.rates)))]


@inline
def _key(apart: float, cutoff: float, draw: float, temperature: float) -> float:
    if temperature == 0:
        return apart
    stretch = 1 + apart / 2 + np.sqrt(apart) * np.sqrt(1 + apart / 4)  # e^d
    low, high = min(stretch, cutoff), max(stretch, cutoff)
    return high * (draw * (1 + (low / high) ** (0.5 / temperature))) ** (2 * temperature)


@inline
def _enter(keys: Floats, winners: Integers, key: float, rival: int) -> float:
    """Put a rival among the sorted winners if it beats the last. Return the last one's key."""
    place = len(keys) - 1
    if key < keys[place]:
        while place and key < keys[place - 1]:
            keys[place], winners[place] = keys[place - 1], winners[place - 1]
            place -= 1
        keys[place], winners[place] = key, rival
    return keys[len(keys) - 1]
