"""Edges from rows of targets."""

import numpy as np

from hypsim.arrays import Integers
from hypsim.compiled.jit import jit


def edges_to(targets: Integers) -> Integers:
    """The (older, younger) edges from each node to its row of targets, where −1 is no target."""
    edges = np.empty((targets.size, 2), np.int64)
    return edges[: _fill(targets, edges)]


@jit
def _fill(targets: Integers, edges: Integers) -> int:
    count = 0
    for node in range(len(targets)):
        for place in range(targets.shape[1]):
            edges[count, 0], edges[count, 1] = targets[node, place], node
            count += targets[node, place] >= 0
    return count
