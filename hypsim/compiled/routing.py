"""Greedy and shortest routes between pairs of nodes.

A pair is (source, target). Consecutive pairs with one target share their work, so all sources of
a target cost one pass over the edges, and a lone pair costs only what it touches.
"""

import numpy as np

from hypsim.arrays import Floats, Integers
from hypsim.compiled.jit import inline, jit

FAILED = -1
_LN2 = np.log(2)


@inline
def _next_hop(neighbours: Integers, places: Floats, target: int) -> int:
    """The neighbour nearest to the target, and the lowest of equals."""
    axes = places.shape[1] - 2
    aim, depth = places[target], places[target, axes + 1]
    best, least = FAILED, np.inf
    for slot in range(len(neighbours)):
        node = np.uint32(neighbours[slot])
        if node == target:
            return target
        chord = 0.0
        for axis in range(axes):
            chord += (places[node, axis] - aim[axis]) ** 2
        # This is ln cosh ζd, less a constant, in a form that no radius can overflow.
        own = places[node, axes + 1]
        inner = own + depth + (1 - own) * (1 - depth) * chord / 4
        # A float's bits bound its logarithm from below, which rules out most of a hub's neighbours.
        floor = (np.float64(inner).view(np.int64) * 2.0**-52 - 1023.001) * _LN2
        if places[node, axes] + floor > least:
            continue
        key = places[node, axes] + np.log(inner)
        if key < least or (key == least and node < best):
            best, least = np.int64(node), key
    return best


@jit
def greedy_hops(
    starts: Integers, neighbours: Integers, places: Floats, pairs: Integers
) -> Integers:
    """Each greedy route's hops, or FAILED. A place is a unit vector, then ζr, then e^(−2ζr)."""
    known_for = np.full(len(places), -1, np.int32)
    hops = np.empty(len(places), np.int32)
    trail = np.empty(len(places), np.int32)
    result = np.empty(len(pairs), np.int32)
    for pair in range(len(pairs)):
        node, target = pairs[pair, 0], pairs[pair, 1]
        known_for[target], hops[target] = target, 0
        length = 0
        while node != FAILED and known_for[node] != target:
            # A route that comes back to this node finds it failed.
            known_for[node], hops[node], trail[length] = target, FAILED, node
            length += 1
            node = _next_hop(neighbours[starts[node] : starts[node + 1]], places, target)
        if node != FAILED and hops[node] != FAILED:
            for step in range(length):
                hops[trail[step]] = hops[node] + length - step
        result[pair] = hops[pairs[pair, 0]]
    return result


@jit
def shortest_hops(
    starts: Integers, neighbours: Integers, pairs: Integers, patience: float, budget: float
) -> Integers:
    """The distances of connected pairs, by a breadth-first search from both ends.

    The target's side grows until it costs `patience` times the source's. The result ends early
    once `budget` edges have been followed.
    """
    nodes = len(starts) - 1
    # Side 0 is the source's, and side 1 the target's. Each frontier is queue[head:tail].
    depth = np.full((2, nodes), -1, np.int32)
    queue = np.empty((2, nodes), np.int32)
    head, tail, cost = np.zeros(2, np.int64), np.zeros(2, np.int64), np.zeros(2)
    result = np.empty(len(pairs), np.int32)
    for pair in range(len(pairs)):
        if budget < 0:
            return result[:pair]
        for side in range(2):
            root = pairs[pair, side]
            if side == 0 or depth[side, root] != 0:
                for place in range(tail[side]):
                    depth[side, queue[side, place]] = -1
                depth[side, root], queue[side, 0], head[side], tail[side] = 0, root, 0, 1
                cost[side] = starts[root + 1] - starts[root]
        found = depth[1, pairs[pair, 0]]
        while found < 0:
            side = int(cost[1] <= patience * cost[0])
            budget -= cost[side]
            first, last = head[side], tail[side]
            head[side], cost[side] = last, 0
            for place in range(first, last):
                node = queue[side, place]
                for other in neighbours[starts[node] : starts[node + 1]]:
                    if depth[side, other] < 0:
                        depth[side, other], queue[side, tail[side]] = depth[side, node] + 1, other
                        tail[side] += 1
                        cost[side] += starts[other + 1] - starts[other]
                        if depth[1 - side, other] >= 0:
                            found = depth[0, other] + depth[1, other]
        result[pair] = found
    return result
