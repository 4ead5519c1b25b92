"""The mean field of attachment with f = (1 − cos θ)^(−γ), and its map to hyperbolic space.

Ferretti et al. leave ν and ζ free. Both are 1 here, as in their simulations, so Dα = 2γ.
"""

import math

import numpy as np
from numpy.typing import ArrayLike

from hypsim.arrays import Floats
from hypsim.errors import InputError


def mean_attraction(gamma: ArrayLike, dimension: int) -> Floats:
    """⟨f⟩ over the sphere: 2^(−γ) Γ(D/2−γ) Γ(D) / (Γ(D/2) Γ(D−γ))."""
    power, half = np.asarray(gamma, float), dimension / 2
    if not np.all(power < half):
        raise InputError(f"must be below D/2 = {half:g}, or f has no finite mean.", "gamma")
    log_gamma = np.vectorize(math.lgamma, otypes=[float])
    ratio = log_gamma(half - power) - log_gamma(half) + log_gamma(dimension)
    return 2**-power * np.exp(ratio - log_gamma(dimension - power))


def predicted_mu(gamma: ArrayLike, dimension: int, links: int) -> Floats:
    """The dual's μ as N → ∞: m / (2^(1+γ) ⟨f⟩)."""
    return links / (2 ** np.add(gamma, 1.0) * mean_attraction(gamma, dimension))


def mean_field_degree(birth: ArrayLike, time: ArrayLike, links: int) -> Floats:
    """The expected degree at a time t of a node born at t₀: m √(t/t₀)."""
    return links * np.sqrt(np.divide(time, birth))


def mean_field_probability(
    first: ArrayLike, second: ArrayLike, angle: ArrayLike, gamma: float, dimension: int, links: int
) -> Floats:
    """The chance of a link between two birth times at an angle: m f / (2⟨f⟩ √(t₁t₂)), up to 1."""
    with np.errstate(divide="ignore"):
        closeness = np.sin(np.divide(angle, 2)) ** (-2 * gamma)
    chance = predicted_mu(gamma, dimension, links) * closeness / (np.sqrt(first) * np.sqrt(second))
    return np.minimum(chance, 1.0)


def birth_to_radius(birth: ArrayLike, gamma: float) -> Floats:
    """The dual's radius of a birth time: ln t₀ / (2γ)."""
    return np.log(birth) / _radial_growth(gamma)


def radius_to_birth(radius: ArrayLike, gamma: float) -> Floats:
    """The birth time of a radius in the dual: exp(2γr)."""
    return np.exp(np.multiply(radius, _radial_growth(gamma)))


def _radial_growth(gamma: float) -> float:
    if not gamma > 0:
        raise InputError("must be above 0. At 0 the radii are infinite.", "gamma")
    return 2 * gamma
