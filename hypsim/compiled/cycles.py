"""Counting the chordless cycles through edges, without listing them."""

import numpy as np

from hypsim.arrays import Floats, Integers
from hypsim.compiled.jit import inline, jit

# A node's place, as bits: it is next to the edge's first end, to its second, or to both.
_FAR, _FIRST, _SECOND, _BOTH = 0, 1, 2, 3


@inline
def _add(starts: Integers, neighbours: Integers, node: int, values: Integers, step: int) -> None:
    for slot in range(starts[node], starts[node + 1]):
        values[np.uint32(neighbours[np.uint64(slot)])] += step


@inline
def _add_paths(
    starts: Integers,
    neighbours: Integers,
    end: int,
    place: Integers,
    wanted: int,
    paths: Integers,
    step: int,
) -> None:
    """Count the two-step paths from `end` whose middle node has the wanted place."""
    for slot in range(starts[end], starts[end + 1]):
        if place[neighbours[slot]] == wanted:
            _add(starts, neighbours, neighbours[slot], paths, step)


@jit
def edge_cycles(starts: Integers, neighbours: Integers, edges: Integers) -> Floats:
    """For each edge, the triangles, chordless squares and pentagons, over the most possible.

    Both ends need a degree of 2 or more. Edges in a row with one first end share the work on
    that end, so it should be the larger one.

    Call the edge (u, v), and let a be next to u alone and b next to v alone. A square is a linked
    (a, b). A pentagon is an unlinked (a, b) with a common neighbour that is next to neither end.
    """
    nodes = len(starts) - 1
    densities = np.zeros((len(edges), 3))
    place = np.zeros(nodes, np.int8)
    paths = np.zeros(nodes, np.int32)  # How many a each node is next to.
    beyond = np.zeros(nodes, np.int8)  # Whether it is far, and next to the present b.
    linked = np.empty(nodes, np.int32)
    first, stubs = -1, 0
    for edge in range(len(edges)):
        if edges[edge, 0] != first:
            if first >= 0:
                _add_paths(starts, neighbours, first, place, _FIRST, paths, -1)
                _add(starts, neighbours, first, place, -_FIRST)
            first, stubs = edges[edge, 0], 0
            _add(starts, neighbours, first, place, _FIRST)
            _add_paths(starts, neighbours, first, place, _FIRST, paths, 1)
            for a in neighbours[starts[first] : starts[first + 1]]:
                stubs += starts[a + 1] - starts[a] - 1
        second = edges[edge, 1]
        _add(starts, neighbours, second, place, _SECOND)
        place[first], place[second] = -1, -1
        _add_paths(starts, neighbours, second, place, _BOTH, paths, -1)

        around = neighbours[starts[second] : starts[second + 1]]
        triangles, squares, pentagons, room = 0, 0, 0, 0
        first_stubs = stubs - (len(around) - 1)
        for common in around:
            if place[common] == _BOTH:
                triangles += 1
                first_stubs -= starts[common + 1] - starts[common] - 1
        for b in around:
            if place[b] != _SECOND:
                continue
            onward = neighbours[starts[b] : starts[b + 1]]
            count = 0
            for node in onward:
                pentagons += paths[np.uint32(node)] * (place[np.uint32(node)] == _FAR)
                linked[np.uint64(count)] = node
                count += place[np.uint32(node)] == _FIRST
            room += first_stubs * (len(onward) - 1)
            if count == 0:
                continue
            squares += count
            for node in onward:
                beyond[np.uint32(node)] = place[np.uint32(node)] == _FAR
            for a in linked[:count]:
                room -= (starts[a + 1] - starts[a] - 1) * (len(onward) - 1)
                for slot in range(starts[a], starts[a + 1]):
                    pentagons -= beyond[np.uint32(neighbours[np.uint64(slot)])]
            for node in onward:
                beyond[np.uint32(node)] = 0

        others = starts[first + 1] - starts[first] - 1, len(around) - 1
        densities[edge, 0] = triangles / min(others)
        densities[edge, 1] = squares / max((others[0] - triangles) * (others[1] - triangles), 1)
        densities[edge, 2] = pentagons / max(room, 1)
        _add_paths(starts, neighbours, second, place, _BOTH, paths, 1)
        place[first], place[second] = _SECOND, _FIRST
        _add(starts, neighbours, second, place, -_SECOND)
    return densities
