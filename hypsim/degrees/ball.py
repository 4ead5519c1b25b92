"""Latent degrees from the radial density of a hyperbolic ball."""

from typing import TYPE_CHECKING

import attrs
import numpy as np

from hypsim.arrays import Floats
from hypsim.component import number
from hypsim.degrees.base import DegreeModel

if TYPE_CHECKING:
    from hypsim.kernels.model import Model


@attrs.frozen(kw_only=True)
class HyperbolicBall(DegreeModel):
    """Radii with density ∝ sinh^D(αr) in a ball, mapped to κ ∝ exp(ζb(R_H − r)/2).

    With b = min(β, D), degrees follow a power law with γ = 1 + 2αD/(ζb). The ball is uniform at
    α = ζ, which gives γ = 3 in the cold regime.

    alpha: α.
    radius: the radius that is drawn in. By default it is the R_H that goes with `mean`. Solving
        for μ then shifts all radii by one small amount.
    """

    alpha: float = attrs.field(default=1.0, validator=number(above=0))
    radius: float | None = attrs.field(default=None, validator=number(above=0))

    def sample(self, count: int, rng: np.random.Generator, model: "Model") -> Floats:
        dimension = model.space.dimension
        growth = model.kernel.zeta * model.kernel.kappa_power(dimension) / 2
        radius = self.radius or self._radius(model, growth)
        kappa = np.exp(growth * self._depths(count, rng, dimension, radius))
        return kappa * (self.mean / kappa.mean())

    def _radius(self, model: "Model", growth: float) -> float:
        """R_H and κ₀ = mean / ⟨κ/κ₀⟩ depend on each other, so iterate to their fixed point."""
        radius = 1.0
        for _ in range(30):
            depths = np.linspace(0, radius, 2000)
            density = self._log_density(depths, model.space.dimension, radius)
            log_mean = np.logaddexp.reduce(density + growth * depths) - np.logaddexp.reduce(density)
            guess = attrs.evolve(model, kappa_min=self.mean * np.exp(-log_mean)).ball_radius
            radius = max((radius + guess) / 2, 0.1)
        return radius

    def _log_density(self, depths: Floats, dimension: int, radius: float) -> Floats:
        with np.errstate(divide="ignore"):
            correction = np.log(-np.expm1(-2 * self.alpha * (radius - depths)))
        return dimension * (correction - self.alpha * depths)

    def _depths(
        self, count: int, rng: np.random.Generator, dimension: int, radius: float
    ) -> Floats:
        """Draw R_H − r exactly, by rejection from the tangent of the concave log density."""
        slope = dimension * self.alpha / np.tanh(self.alpha * radius)
        at_rim = self._log_density(np.zeros(1), dimension, radius)
        depths = np.empty(0)
        while len(depths) < count:
            trial = rng.exponential(1 / slope, count - len(depths))
            trial = trial[trial < radius]
            excess = at_rim - slope * trial - self._log_density(trial, dimension, radius)
            depths = np.append(depths, trial[rng.standard_exponential(len(trial)) > excess])
        return depths
