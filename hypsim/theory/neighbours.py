"""How many nearest neighbours each of n evenly spread points has (Désy et al., section III.2)."""

import numpy as np
from numpy.typing import ArrayLike

from hypsim.arrays import Floats
from hypsim.errors import InputError


def cap_share(angle: ArrayLike, dimension: ArrayLike) -> Floats:
    """The share of S^D that lies within an angle of a point (Eq. 29). Beyond π it is 1."""
    from scipy.special import betainc

    half = np.divide(dimension, 2)
    return betainc(half, half, np.sin(np.clip(angle, 0, np.pi) / 2) ** 2)


def cap_radius(count: ArrayLike, dimension: ArrayLike) -> Floats:
    """φ_n, the angular radius of a cap that holds 1/n of S^D (Eq. 25)."""
    from scipy.special import betaincinv

    if not np.all(np.greater_equal(count, 1)):
        raise InputError("must be at least 1.", "count")
    half = np.divide(dimension, 2)
    return 2 * np.arcsin(np.sqrt(betaincinv(half, half, np.divide(1, count))))


def nearest_neighbours(count: ArrayLike, dimension: ArrayLike) -> Floats:
    """n_nn: the other points within 3φ_n of one (Eqs. 26 to 30). It is at most n − 1."""
    return np.multiply(count, cap_share(3 * cap_radius(count, dimension), dimension)) - 1


def nearest_neighbours_limit(dimension: ArrayLike) -> Floats:
    """n_nn as n → ∞: 3^D − 1 (Eq. 31)."""
    return np.power(3.0, dimension) - 1
