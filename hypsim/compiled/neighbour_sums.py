"""Sums over the ends of edges."""

import numpy as np

from hypsim.arrays import Integers
from hypsim.compiled.jit import fast_jit, jit


@jit
def neighbour_sums(edges: Integers, values: Integers) -> Integers:
    """For each node, the sum of the values at the far ends of its edges."""
    sums = np.zeros(len(values), np.int64)
    for edge in range(len(edges)):
        first, second = np.uint64(edges[edge, 0]), np.uint64(edges[edge, 1])
        sums[first] += values[second]
        sums[second] += values[first]
    return sums


@fast_jit
def end_moments(edges: Integers, values: Integers, centre: float) -> tuple[float, float]:
    """About a centre: the sum of the products of each edge's two values, and of their squares."""
    products = squares = 0.0
    for edge in range(len(edges)):
        first = values[np.uint64(edges[edge, 0])] - centre
        second = values[np.uint64(edges[edge, 1])] - centre
        products += first * second
        squares += first * first + second * second
    return products, squares
