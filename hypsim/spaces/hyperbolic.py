"""Distances in the hyperbolic space that a sphere bounds."""

import numpy as np

from hypsim.arrays import Floats

_ASYMPTOTIC = 30.0  # Past this y, arcsinh(e^y) is y + ln 2 to double precision.


def hyperbolic_distance(first: Floats, second: Floats, angle: Floats, zeta: float = 1.0) -> Floats:
    """The distance between points at two radii and an angle, at curvature −ζ² (Eq. 1)."""
    return _distance(zeta * first, zeta * second, zeta * np.abs(first - second), angle) / zeta


def least_hyperbolic_distance(
    first: tuple[Floats, Floats], second: tuple[Floats, Floats], angle: Floats, zeta: float = 1.0
) -> Floats:
    """A lower bound on the distance, for radii in two (inner, outer) ranges, from this angle up."""
    gap = np.maximum(np.maximum(first[0] - second[1], second[0] - first[1]), 0.0)
    return _distance(zeta * first[0], zeta * second[0], zeta * gap, angle) / zeta


def _distance(first: Floats, second: Floats, gap: Floats, angle: Floats) -> Floats:
    """Solve sinh²(d/2) = sinh²(gap/2) + sinh r sinh r' sin²(θ/2).

    This form has no cancellation, and with e^(r+r')/4 taken out it cannot overflow.
    """
    middle = (first + second) / 2
    radial = np.exp(gap / 2 - middle) * np.expm1(-gap)
    angular = np.sqrt(np.expm1(-2 * first) * np.expm1(-2 * second)) * np.sin(angle / 2)
    with np.errstate(divide="ignore"):
        log_sinh = np.log(np.hypot(radial, angular) / 2) + middle
    capped = np.minimum(log_sinh, _ASYMPTOTIC)
    distance = 2 * (np.arcsinh(np.exp(capped)) + np.maximum(log_sinh - _ASYMPTOTIC, 0.0))
    return np.maximum(distance, gap)
