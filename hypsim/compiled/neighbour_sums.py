"""Sums over each node's neighbours."""

import numpy as np

from hypsim.arrays import Integers
from hypsim.compiled.jit import jit


@jit
def neighbour_sums(edges: Integers, values: Integers) -> Integers:
    """For each node, the sum of the values at the far ends of its edges."""
    sums = np.zeros(len(values), np.int64)
    for edge in range(len(edges)):
        first, second = np.uint64(edges[edge, 0]), np.uint64(edges[edge, 1])
        sums[first] += values[second]
        sums[second] += values[first]
    return sums
