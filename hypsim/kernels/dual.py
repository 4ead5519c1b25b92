"""The connection law of the static dual of preferential attachment."""

import math

import attrs
import numpy as np

from hypsim.arrays import Floats
from hypsim.component import number
from hypsim.kernels.base import ConnectionKernel
from hypsim.kernels.model import Model, Pairs


@attrs.frozen(kw_only=True)
class HyperbolicDecay(ConnectionKernel):
    """p = min(1, μ exp(−γd)), with d the exact distance at curvature −1.

    The process `static_dual` builds this kernel itself. In the terms of Ferretti et al.,
    γ = Dα/2. A node's radius is r = ln(κ_c/κ) / γ, or 0 where that is negative.

    gamma: γ. At 0 the law is its limit, min(1, μκκ'/κ_c²).
    central_degree: κ_c, the latent degree at the centre of the ball.
    """

    gamma: float = attrs.field(validator=number(at_least=0))
    central_degree: float = attrs.field(validator=number(above=0))

    def weight(self, pairs: Pairs) -> Floats:
        if self.gamma == 0:
            return self._limit(pairs)
        return self._at_distance(pairs.hyperbolic_distance, pairs.mu)

    def bound(self, low: Pairs, high: Pairs) -> Floats:
        if self.gamma == 0:
            return self._limit(high)
        return self._at_distance(low.least_hyperbolic_distance(high), low.mu)

    def kappa_power(self, dimension: int) -> float:
        return 2 * self.gamma or dimension

    def ball_radius(self, model: Model) -> float:
        depth = max(math.log(self.central_degree / model.kappa_min), 0.0)
        return depth / self.gamma if self.gamma else math.inf

    def parameters(self, dimension: int) -> dict[str, float]:
        return {"gamma": self.gamma}

    def _at_distance(self, distance: Floats, mu: float) -> Floats:
        return np.minimum(mu * np.exp(-self.gamma * distance), 1.0)

    def _limit(self, pairs: Pairs) -> Floats:
        first, second = (
            np.minimum(kappa / self.central_degree, 1.0) for kappa in (pairs.kappa1, pairs.kappa2)
        )
        return np.minimum(pairs.mu * (first * second), 1.0)
