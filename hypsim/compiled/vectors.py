"""Passes over arrays of short vectors, where NumPy's inner loops are slow."""

import numpy as np

from hypsim.arrays import Floats
from hypsim.compiled.bits import uniform
from hypsim.compiled.jit import jit


@jit
def normalise(rows: Floats) -> Floats:
    """Scale each row to unit length, in place."""
    for row in range(len(rows)):
        square = 0.0
        for axis in range(rows.shape[1]):
            square += rows[row, axis] ** 2
        factor = 1 / np.sqrt(square)
        for axis in range(rows.shape[1]):
            rows[row, axis] *= factor
    return rows


@jit
def largest_square(rows: Floats) -> float:
    """The greatest squared length of a row."""
    largest = 0.0
    for row in range(len(rows)):
        square = 0.0
        for axis in range(rows.shape[1]):
            square += rows[row, axis] ** 2
        largest = max(largest, square)
    return largest


@jit
def circle_points(count: int, seed: np.uint64) -> Floats:
    """Uniform unit vectors, as the doubled angles of uniform points of a disk."""
    points = np.empty((count, 2))
    filled = draws = 0
    while filled < count:
        x, y = 2 * uniform(seed, draws) - 1, 2 * uniform(seed, draws + 1) - 1
        square = x * x + y * y
        factor = 1 / square
        points[np.uint64(filled), 0] = (x * x - y * y) * factor
        points[np.uint64(filled), 1] = 2 * x * y * factor
        filled += square <= 1
        draws += 2
    return points
