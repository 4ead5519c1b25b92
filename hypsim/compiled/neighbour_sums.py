"""Sums over the ends of edges."""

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


@jit
def degree_correlation(edges: Integers, degrees: Integers) -> float:
    """Pearson's correlation of the degrees at the ends of the edges, or nan if none differ.

    Degrees are taken about a whole number near their mean, so that nothing large cancels.
    """
    total, ends = 0, max(2 * len(edges), 1)
    for degree in degrees:
        total += degree * degree
    centre = (total + ends // 2) // ends
    products = squares = 0.0
    for degree in degrees:
        squares += float(degree) * (degree - centre) ** 2
    for edge in range(len(edges)):
        first, second = np.uint64(edges[edge, 0]), np.uint64(edges[edge, 1])
        products += (degrees[first] - centre) * (degrees[second] - centre)
    shift = float(total - centre * ends) ** 2 / ends
    return (2 * products - shift) / (squares - shift) if squares else np.nan
