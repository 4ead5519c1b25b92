"""The S^D model on uniform positions, averaged over the latent degrees (Désy et al., appendix A).

`model` is a network's `model`, which holds R, μ and β. Integrals over κ use bins 1% wide.
"""

import math

import numpy as np
from numpy.typing import ArrayLike

from hypsim.arrays import Floats
from hypsim.degrees.base import DegreeModel
from hypsim.degrees.distributions import Pareto
from hypsim.errors import InputError
from hypsim.kernels.base import has_formula
from hypsim.kernels.fermi import Fermi
from hypsim.kernels.model import Model
from hypsim.spaces.sphere import Sphere
from hypsim.theory.pairs import angle_density, link_probability, pair_probability

_BIN = 0.01
_NEGLIGIBLE = 1e-13
_DRAWS = 2**19
_TERMS_AT_ONCE = 2**16


def beta_of(model: Model) -> float:
    """β, if this is the model that the formulas describe."""
    if not (has_formula(model.kernel, Fermi) and isinstance(model.space, Sphere)):
        raise InputError(
            "these formulas are those of the kernel 'fermi' on a sphere, not of "
            f"{model.kernel.type_name()!r} in the space {model.space.type_name()!r}."
        )
    return model.kernel.beta_at(model.space.dimension)


def eta(kappa1: ArrayLike, kappa2: ArrayLike, model: Model) -> Floats:
    """The angle at which two nodes link half the time: η = (μκκ')^(1/b) / R (Eq. 6)."""
    return (model.mu * np.multiply(kappa1, kappa2)) ** (1 / model.kappa_power) / model.radius


def eta_density(values: ArrayLike, model: Model, degrees: DegreeModel) -> Floats:
    """The density of η over all pairs (Eq. 47).

    A value that many pairs share is a spike one bin wide. Pairs with a κ of 0 are left out.
    """
    etas, masses = _eta_masses(model, degrees)
    step, values = _BIN / model.kappa_power, np.asarray(values, float)
    places = math.log(etas[0]) + step * np.arange(-1, len(etas) + 1)
    safe = np.maximum(values, np.finfo(float).tiny)
    return np.interp(np.log(safe), places, np.pad(masses, 1)) / step / safe


def pareto_eta_density(values: ArrayLike, model: Model, degrees: Pareto) -> Floats:
    """The same in closed form, for Pareto latent degrees (Eq. 49)."""
    least, power = eta(degrees.minimum, degrees.minimum, model), model.kappa_power
    values = np.maximum(values, least)
    excess, decay = power * np.log(values / least), degrees.exponent - 1
    return power * decay**2 * excess * np.exp(-decay * excess) / values


def marginal_probability(model: Model, degrees: DegreeModel) -> float:
    """The probability that two random nodes link (Eq. 50). N − 1 times it is the mean degree."""
    etas, masses = _eta_masses(model, degrees)
    return float(masses @ pair_probability(etas, beta_of(model), model.space.dimension))


def edge_angle_density(angle: ArrayLike, model: Model, degrees: DegreeModel) -> Floats:
    """The density of the angle between the ends of a random edge (Eq. 24)."""
    etas, masses = _eta_masses(model, degrees)
    beta, angles = beta_of(model), np.asarray(angle, float)
    pieces = np.array_split(angles.ravel(), 1 + angles.size * len(etas) // _TERMS_AT_ONCE)
    linked = np.concatenate(
        [link_probability(some[:, None], etas, beta) @ masses for some in pieces]
    )
    density = angle_density(angles, model.space.dimension) * linked.reshape(angles.shape)
    return density / marginal_probability(model, degrees)


def _eta_masses(model: Model, degrees: DegreeModel) -> tuple[Floats, Floats]:
    """Values of η in equal ratios, and the share of the pairs at each."""
    first, masses = _log_kappa_masses(model, degrees)
    masses = np.convolve(masses, masses)
    kept = np.flatnonzero(masses > _NEGLIGIBLE * masses.max() * _BIN)
    places = np.arange(kept[0], kept[-1] + 1)
    kappa = np.exp(first + _BIN * places / 2)
    return eta(kappa, kappa, model), masses[places]


def _log_kappa_masses(model: Model, degrees: DegreeModel) -> tuple[float, Floats]:
    """The middle of the first bin of ln κ, and the share of the nodes in each bin."""
    edges = math.log(degrees.mean_degree) + _BIN * np.arange(-15_000, 10_000)
    if (above := degrees.survival(np.exp(edges))) is not None:
        masses = -np.diff(above)
        kept = np.flatnonzero(masses > _NEGLIGIBLE * _BIN)
        return edges[kept[0]] + _BIN / 2, masses[kept[0] : kept[-1] + 1]
    kappa = np.asarray(degrees.sample(_DRAWS, np.random.default_rng(0), model), float)
    if not kappa.any():
        raise InputError("gives only latent degrees of 0. Raise the mean.", "degrees")
    logs = np.log(kappa[kappa > 0])
    # Each draw is shared between the two nearest bins, which keeps the mean of ln κ.
    upper, places = np.modf((logs - logs.min()) / _BIN)
    places = places.astype(int)
    counts = np.bincount(np.append(places, places + 1), np.append(1 - upper, upper))
    return float(logs.min()), counts / len(kappa)
