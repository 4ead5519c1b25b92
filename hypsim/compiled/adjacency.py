"""Neighbour lists from edges."""

import numpy as np

from hypsim.arrays import Integers
from hypsim.compiled.jit import jit


@jit
def neighbour_lists(edges: Integers, degrees: Integers) -> tuple[Integers, Integers]:
    """Compressed rows: where each node's neighbours start, and the neighbours."""
    starts = np.zeros(len(degrees) + 1, np.int64)
    for node in range(1, len(degrees)):
        starts[node + 1] = starts[node] + degrees[node - 1]
    neighbours = np.empty(2 * len(edges), np.int32)
    # starts[node + 1] is the node's cursor, and so ends as the next node's start.
    for edge in range(len(edges)):
        for side in range(2):
            node = edges[edge, side]
            neighbours[starts[node + 1]] = edges[edge, 1 - side]
            starts[node + 1] += 1
    return starts, neighbours


@jit
def pair_keys(edges: Integers, nodes: int) -> tuple[Integers, int]:
    """A number for each unordered pair, and the first edge that is a loop or names no node."""
    keys = np.empty(len(edges), np.int64)
    for edge in range(len(edges)):
        low, high = min(edges[edge, 0], edges[edge, 1]), max(edges[edge, 0], edges[edge, 1])
        if not 0 <= low < high < nodes:
            return keys, edge
        keys[edge] = low * nodes + high
    return keys, -1


@jit
def count_ends(edges: Integers, nodes: int) -> Integers:
    """Each node's degree."""
    degrees = np.zeros(nodes, np.int32)  # Half as much memory to jump about in.
    for node in edges.ravel():
        degrees[np.uint64(node)] += 1
    return degrees.astype(np.int64)
