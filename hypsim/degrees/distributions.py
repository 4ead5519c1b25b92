"""Latent degrees drawn independently from a named distribution."""

import math
from typing import TYPE_CHECKING

import attrs
import numpy as np

from hypsim.arrays import Floats
from hypsim.component import number
from hypsim.degrees.base import DegreeModel

if TYPE_CHECKING:
    from hypsim.kernels.model import Model


@attrs.frozen(kw_only=True)
class Pareto(DegreeModel):
    """A power law: ρ(κ) ∝ κ^(−γ) for κ ≥ κ₀ = mean (γ−2)/(γ−1).

    exponent: γ, above 2.
    """

    exponent: float = attrs.field(default=2.5, validator=number(above=2))

    @property
    def minimum(self) -> float:
        """κ₀ (Eq. 10)."""
        return self.mean * (self.exponent - 2) / (self.exponent - 1)

    def sample(self, count: int, rng: np.random.Generator, model: "Model") -> Floats:
        kappa = rng.standard_exponential(count)
        kappa /= self.exponent - 1
        kappa += math.log(self.minimum)
        return np.exp(kappa, out=kappa)

    def survival(self, kappa: Floats) -> Floats:
        return np.minimum(self.minimum / kappa, 1.0) ** (self.exponent - 1)


@attrs.frozen(kw_only=True)
class Constant(DegreeModel):
    """Every node has κ = mean."""

    def sample(self, count: int, rng: np.random.Generator, model: "Model") -> Floats:
        return np.full(count, float(self.mean))


@attrs.frozen(kw_only=True)
class Poisson(DegreeModel):
    """Whole numbers from a Poisson distribution. A node with κ = 0 has no edges."""

    def sample(self, count: int, rng: np.random.Generator, model: "Model") -> Floats:
        return rng.poisson(self.mean, count).astype(float)


@attrs.frozen(kw_only=True)
class Exponential(DegreeModel):
    """ρ(κ) ∝ exp(−κ/mean)."""

    def sample(self, count: int, rng: np.random.Generator, model: "Model") -> Floats:
        return rng.exponential(self.mean, count)

    def survival(self, kappa: Floats) -> Floats:
        return np.exp(-kappa / self.mean)


@attrs.frozen(kw_only=True)
class LogNormal(DegreeModel):
    """ln κ is normal, and κ has the given mean.

    sigma: the standard deviation of ln κ.
    """

    sigma: float = attrs.field(default=1.0, validator=number(above=0, at_most=10))

    def sample(self, count: int, rng: np.random.Generator, model: "Model") -> Floats:
        return rng.lognormal(math.log(self.mean) - self.sigma**2 / 2, self.sigma, count)

    def survival(self, kappa: Floats) -> Floats:
        from scipy.special import ndtr

        return ndtr(np.log(self.mean / kappa) / self.sigma - self.sigma / 2)
