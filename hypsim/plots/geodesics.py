"""Shortest paths as rows of points, in any dimension. Each result is (edges, points, axes)."""

import numpy as np

from hypsim.arrays import Floats

POINTS = 24


def _dot(first: Floats, second: Floats) -> Floats:
    return np.einsum("...i,...i->...", first, second)[..., None]


def poincare_arcs(first: Floats, second: Floats) -> Floats:
    """Geodesics between points of the Poincaré ball: arcs that meet its rim at right angles."""
    chord = second - first
    square = np.maximum(_dot(chord, chord), 1e-30)
    # The arc leaves a for b along the Möbius sum (−a) ⊕ b.
    tangent = (1 - _dot(first, first)) * chord / square - first
    tangent /= np.sqrt(np.maximum(_dot(tangent, tangent), 1e-30))
    # A rational Bézier curve with this middle weight is exactly the circular arc.
    length = np.sqrt(square)
    weight = _dot(tangent, chord) / length
    controls = np.stack([first, weight * first + tangent * length / 2, second], axis=1)
    t = np.linspace(0, 1, POINTS)[:, None]
    basis = np.hstack([(1 - t) ** 2, 2 * t * (1 - t), t**2])
    return basis @ controls / (1 + basis[:, 1:2] * (weight[:, None] - 1))


def great_arcs(first: Floats, second: Floats) -> Floats:
    """Great circles between unit vectors."""
    cosine = _dot(first, second)
    side = second - cosine * first
    # Between opposite points any way round will do.
    spare = np.eye(first.shape[1])[np.abs(first).argmin(axis=1)]
    side = np.where(_dot(side, side) > 1e-12, side, spare - _dot(spare, first) * first)
    side /= np.sqrt(_dot(side, side))
    angles = np.arccos(np.clip(cosine, -1, 1)) * np.linspace(0, 1, POINTS)
    return np.stack([np.cos(angles), np.sin(angles)], axis=2) @ np.stack([first, side], axis=1)
