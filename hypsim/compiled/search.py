"""Breadth-first search, and connected components."""

import numpy as np

from hypsim.arrays import Integers
from hypsim.compiled.bits import bit_count
from hypsim.compiled.jit import inline, jit

SOURCES_AT_ONCE = 64


@jit
def path_totals(starts: Integers, neighbours: Integers, sources: Integers) -> tuple[int, int]:
    """The summed length of the shortest paths from some distinct sources, and their number.

    Each source has one bit of a word, so searches that reach a node together share its visit.
    """
    nodes = len(starts) - 1
    seen = np.zeros(nodes, np.int64)
    spread = np.zeros(nodes, np.int64)  # `seen`, as it was when the node last joined the frontier
    frontier, reached = np.empty(nodes + 1, np.int32), np.empty(nodes + 1, np.int32)
    size = len(sources)
    for bit in range(size):
        frontier[bit] = sources[bit]
        seen[sources[bit]] = spread[sources[bit]] = 1 << bit
    queued = np.zeros(nodes, np.bool_)
    length = paths = hops = 0
    while size:
        hops += 1
        count = 0
        for node in frontier[:size]:
            searches = spread[node]
            for slot in range(starts[node], starts[node + 1]):
                other = np.uint32(neighbours[np.uint64(slot)])
                joins = (searches & ~seen[other] != 0) & ~queued[other]
                seen[other] |= searches
                queued[other] |= joins
                reached[count] = other
                count += joins
        for node in reached[:count]:
            arrivals = bit_count(seen[node] ^ spread[node])
            paths += arrivals
            length += hops * arrivals
            spread[node], queued[node] = seen[node], False
        frontier, reached, size = reached, frontier, count
    return length, paths


@inline
def _root(parents: Integers, node: int) -> int:
    while parents[node] != node:
        parents[node] = parents[parents[node]]
        node = parents[node]
    return node


@jit
def label_components(edges: Integers, nodes: int) -> Integers:
    """Number the components from 0, in the order of their first nodes."""
    parents = np.empty(nodes, np.int32)
    for node in range(nodes):
        parents[node] = node
    for edge in range(len(edges)):
        first, second = _root(parents, edges[edge, 0]), _root(parents, edges[edge, 1])
        parents[max(first, second)] = min(first, second)
    # A parent comes before its children, so its entry already holds the label.
    count = 0
    for node in range(nodes):
        is_root = parents[node] == node
        parents[node] = count if is_root else parents[parents[node]]
        count += is_root
    return parents
