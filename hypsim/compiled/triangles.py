"""Counting triangles, each once, from its corner of least degree."""

import numpy as np

from hypsim.arrays import Integers
from hypsim.compiled.bits import prefetch
from hypsim.compiled.jit import jit

_BLOCK = 256  # Threads take nodes in turns of this many, since work grows with rank.
_AHEAD = 16  # How many edges ahead a list is fetched.


@jit
def rank_by_degree(degrees: Integers, degree_counts: Integers) -> Integers:
    """Each node's place in order of rising degree. The hubs then sit together in the cache."""
    cursors = np.empty(len(degree_counts), np.int64)
    total = 0
    for degree in range(len(degree_counts)):
        cursors[degree] = total
        total += degree_counts[degree]
    ranks = np.empty(len(degrees), np.uint32)
    for node in range(len(degrees)):
        ranks[node] = cursors[degrees[node]]
        cursors[degrees[node]] += 1
    return ranks


@jit
def orient(edges: Integers, ranks: Integers, arcs: Integers, counts: Integers) -> None:
    """Write each edge as an arc from its lower rank to its higher, and count each rank's arcs."""
    for edge in range(len(edges)):
        first, second = ranks[np.uint64(edges[edge, 0])], ranks[np.uint64(edges[edge, 1])]
        arcs[edge, 0], arcs[edge, 1] = min(first, second), max(first, second)
    for edge in range(len(edges)):
        counts[arcs[edge, 0]] += 1


@jit
def lay_out(counts: Integers) -> Integers:
    """Where each rank's list starts. Each thread's row of counts becomes its place in the list."""
    starts = np.empty(counts.shape[1] + 1, counts.dtype)
    total = 0
    for rank in range(counts.shape[1]):
        starts[rank] = total
        for row in range(len(counts)):
            count = np.int64(counts[row, rank])
            counts[row, rank] = total
            total += count
    starts[-1] = total
    return starts


@jit
def fill(arcs: Integers, cursors: Integers, heads: Integers) -> None:
    """Put each arc's head in its tail's list."""
    for arc in range(len(arcs)):
        prefetch(heads, cursors[arcs[min(arc + _AHEAD, len(arcs) - 1), 0]])
        heads[cursors[arcs[arc, 0]]] = arcs[arc, 1]
        cursors[arcs[arc, 0]] += 1


@jit
def count_triangles(
    starts: Integers, heads: Integers, turn: int, turns: int, tally: Integers
) -> None:
    """Add to `tally` twice each rank's triangles, of those found from one thread's nodes.

    A tally's lowest bit marks the present node's heads, so the inner loop has no branch.
    """
    nodes, last = len(tally), len(heads) - 1
    for block in range(turn * _BLOCK, nodes, turns * _BLOCK):
        for node in range(block, min(block + _BLOCK, nodes)):
            begin, end = np.int64(starts[node]), np.int64(starts[node + 1])
            for arc in range(begin, end):
                tally[heads[np.uint64(arc)]] += 1
            total = 0
            for arc in range(begin, end):
                prefetch(starts, heads[np.uint64(min(arc + 2 * _AHEAD, last))])
                coming = heads[np.uint64(min(arc + _AHEAD, last))]
                prefetch(heads, starts[coming])
                prefetch(tally, coming)
                middle = heads[np.uint64(arc)]
                found = 0
                for onward in range(np.int64(starts[middle]), np.int64(starts[middle + 1])):
                    third = heads[np.uint64(onward)]
                    closed = 2 * (tally[third] & 1)
                    tally[third] += closed
                    found += closed
                tally[middle] += found
                total += found
            tally[node] += total
            for arc in range(begin, end):
                tally[heads[np.uint64(arc)]] -= 1
