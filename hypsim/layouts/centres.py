"""The centres of clusters on a sphere: spreading them, and finding the nearest."""

from functools import lru_cache

import numpy as np

from hypsim.arrays import Floats, Integers
from hypsim.compiled.vectors import normalise

_SEARCH_FROM = 256  # With fewer centres, trying each one is quicker than a k-d tree.
_PRODUCTS_AT_ONCE = 2**16


@lru_cache(maxsize=32)
def even_centres(count: int, dimension: int) -> Floats:
    """Unit vectors spread evenly over S^D, always the same ones.

    They are a regular polygon for D = 1, the Fibonacci lattice for D = 2, and points that have
    pushed each other apart for D ≥ 3.
    """
    index = np.arange(count)
    if dimension == 1:
        angle = 2 * np.pi * index / count
        centres = np.column_stack([np.cos(angle), np.sin(angle)])
    elif dimension == 2:
        height = 1 - (2 * index + 1) / count
        angle = np.pi * (1 + np.sqrt(5)) * (index + 0.5)
        ring = np.sqrt(1 - height**2)
        centres = np.column_stack([ring * np.cos(angle), ring * np.sin(angle), height])
    else:
        centres = _repelled(count, dimension)
    centres.flags.writeable = False
    return centres


def even_ball(count: int, dimension: int) -> Floats:
    """Points spread evenly through the unit ball of D dimensions, with their mean at 0."""
    share = (np.arange(count) + 0.5) / count
    if dimension == 1:
        return 2 * share[:, None] - 1
    # Flatten the sphere about its pole, keeping volumes equal. For D = 2 this is a sunflower.
    centres = even_centres(count, dimension)
    points = normalise(centres[np.argsort(-centres[:, -1]), :-1].copy())
    points *= share[:, None] ** (1 / dimension)
    return points - points.mean(axis=0)


def nearest_centre(positions: Floats, centres: Floats) -> Integers:
    """The index of the centre that is nearest to each position."""
    if len(centres) >= _SEARCH_FROM:
        from scipy.spatial import KDTree

        return KDTree(centres).query(positions)[1]
    pieces = np.array_split(positions, 1 + len(positions) * len(centres) // _PRODUCTS_AT_ONCE)
    return np.concatenate([(piece @ centres.T).argmax(axis=1) for piece in pieces])


def _repelled(count: int, dimension: int) -> Floats:
    """Push points away from their near neighbours, in ever smaller steps."""
    from scipy.spatial import KDTree

    points = normalise(np.random.default_rng(0).standard_normal((count, dimension + 1)))
    if count == 1:
        return points
    ranks = range(2, min(count, 6 * dimension) + 1)
    for steps in np.geomspace(0.3, 0.005, 120).reshape(8, -1):
        gaps, neighbours = KDTree(points).query(points, ranks)
        for step in steps * gaps[:, 0].mean():
            away = points[:, None] - points[neighbours]
            squares = np.einsum("ijk,ijk->ij", away, away)
            strength = (squares.min(axis=1, keepdims=True) / squares) ** 4
            push = np.einsum("ij,ijk->ik", strength, away)
            push -= points * np.einsum("ik,ik->i", push, points)[:, None]
            points = normalise(
                points + step * push / (np.linalg.norm(push, axis=1)[:, None] + step)
            )
    return points
