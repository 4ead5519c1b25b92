"""The angle between two uniform nodes whose threshold η is known (Désy et al., section III).

Angles and η may be arrays, which broadcast. β may be infinite.
"""

import math

import numpy as np
from numpy.typing import ArrayLike

from hypsim.arrays import Floats
from hypsim.errors import InputError
from hypsim.kernels.fermi import Fermi
from hypsim.kernels.model import Model
from hypsim.spaces.sphere import Sphere

_ETAS_AT_ONCE = 64


def angle_density(angle: ArrayLike, dimension: int) -> Floats:
    """The density of the angle between two uniform points: sin^(D−1) θ / I_D (Eq. 11)."""
    return Sphere(dimension=dimension).distance_density(np.asarray(angle, float))


def link_probability(angle: ArrayLike, eta: ArrayLike, beta: float) -> Floats:
    """p = 1 / (1 + (θ/η)^β) (Eqs. 7 and 8)."""
    unit = Model(space=Sphere(), kernel=Fermi(beta=beta), radius=1.0)
    return unit.weights(np.abs(angle) / _positive(eta), np.array(1.0), np.array(1.0))


def pair_probability(eta: ArrayLike, beta: float, dimension: int) -> Floats:
    """The probability that two nodes link, wherever they are: Z(η) / I_D (Eq. 16)."""
    etas, places = np.unique(_positive(eta), return_inverse=True)
    pieces = np.array_split(etas, 1 + len(etas) // _ETAS_AT_ONCE)
    integrals = np.concatenate([_integral(piece[:, None], beta, dimension) for piece in pieces])
    return integrals[places].reshape(np.shape(eta))


def pair_angle_density(angle: ArrayLike, eta: ArrayLike, beta: float, dimension: int) -> Floats:
    """The density of the angle between two nodes, given that they are linked (Eq. 17)."""
    linked = angle_density(angle, dimension) * link_probability(angle, eta, beta)
    return linked / pair_probability(eta, beta, dimension)


def threshold_angle_density(angle: ArrayLike, eta: ArrayLike, dimension: int) -> Floats:
    """The same at β = ∞ and η ≪ 1: D θ^(D−1) / η^D up to η (Eq. 21)."""
    ratio = np.divide(angle, _positive(eta))
    density = dimension * np.clip(ratio, 0, 1) ** (dimension - 1) / _positive(eta)
    return np.where((ratio >= 0) & (ratio <= 1), density, 0.0)


def pair_angle_mode(eta: ArrayLike, beta: float, dimension: int) -> Floats:
    """The likeliest angle between linked nodes (Eq. 19).

    It is 0 for D = 1, and where the density falls from θ = 0 on.
    """
    low, high = np.full(np.shape(eta), -700.0), np.full(np.shape(eta), math.log(math.pi / 2))
    if math.isinf(beta):
        return np.minimum(_positive(eta), math.pi / 2) * (dimension > 1)
    for _ in range(64):  # The density rises while (D−1) θ/tan θ > β(1 − p), and then falls.
        middle = (low + high) / 2
        angle = np.exp(middle)
        rising = (dimension - 1) * angle / np.tan(angle) > beta * (
            1 - link_probability(angle, eta, beta)
        )
        low, high = np.where(rising, middle, low), np.where(rising, high, middle)
    return np.where(low > -700, np.exp(low), 0.0)


def approximate_angle_mode(eta: ArrayLike, beta: float, dimension: int) -> Floats:
    """The mode while it is small: η (β/(D−1) − 1)^(−1/β) (Eq. 20). It needs β > D − 1."""
    if not beta > dimension - 1:
        raise InputError(f"must be above D − 1 = {dimension - 1} for this approximation.", "beta")
    return (
        _positive(eta) * ((dimension - 1) / (beta - dimension + 1)) ** (1 / beta) * (dimension > 1)
    )


def _positive(eta: ArrayLike) -> Floats:
    values = np.asarray(eta, float)
    if not np.all(values > 0):
        raise InputError("must be above 0.", "eta")
    return values


def _integral(eta: Floats, beta: float, dimension: int) -> Floats:
    """Gauss–Legendre panels for a column of η, which crowd towards θ = η and towards θ = 0."""
    offsets = np.geomspace(1 / (min(beta, 1e6) + dimension), 8, 10)
    fixed = math.pi * np.append(np.linspace(0, 1, 9), 4.0 ** -np.arange(2, 14))
    moving = np.minimum(eta * np.exp(np.concatenate([-offsets, [0], offsets])), math.pi)
    edges = np.sort(np.hstack([moving, np.tile(fixed, (len(eta), 1))]))
    points, weights = np.polynomial.legendre.leggauss(10)
    halves = np.diff(edges)[..., None] / 2
    angles = edges[:, :-1, None] + halves * (1 + points)
    values = angle_density(angles, dimension) * link_probability(angles, eta[..., None], beta)
    return (values * halves * weights).sum(axis=(1, 2))
