"""A kernel with its space and its resolved parameters, and the pairs that it is asked about."""

import math
from typing import TYPE_CHECKING

import attrs
import numpy as np

from hypsim.arrays import Floats
from hypsim.errors import ComponentError
from hypsim.spaces.base import Space
from hypsim.spaces.hyperbolic import hyperbolic_distance, least_hyperbolic_distance

if TYPE_CHECKING:
    from hypsim.kernels.base import ConnectionKernel


def least_positive(kappa: Floats) -> float:
    """The κ₀ of some nodes. Those with κ = 0 have no edges, and do not count."""
    return float(kappa.min() or (kappa[kappa > 0].min() if kappa.any() else 1.0))


@attrs.frozen(kw_only=True)
class Model:
    """The connection law. It holds R and μ as numbers, so dropping nodes does not change it."""

    space: Space
    kernel: "ConnectionKernel"
    radius: float
    """R, the scale of the similarity space."""
    mu: float = 1.0
    kappa_min: float = 1.0
    """κ₀, the latent degree at the rim of the hyperbolic ball."""

    @property
    def kappa_power(self) -> float:
        """b, which is min(β, D) for the Fermi kernels."""
        return self.kernel.kappa_power(self.space.dimension)

    @property
    def ball_radius(self) -> float:
        """R_H = (2/ζ) ln[2R / (μκ₀²)^(1/b)], or 0 where that is negative."""
        if (fixed := self.kernel.ball_radius(self)) is not None:
            return fixed
        log_reach = (math.log(self.mu) + 2 * math.log(self.kappa_min)) / self.kappa_power
        return max(2 / self.kernel.zeta * (math.log(2 * self.radius) - log_reach), 0.0)

    def radii(self, kappa: Floats) -> Floats:
        """The hyperbolic radii of latent degrees. A κ too large for the ball sits at r = 0."""
        with np.errstate(divide="ignore"):
            depth = np.log(kappa / self.kappa_min) * (2 / (self.kernel.zeta * self.kappa_power))
        return np.maximum(self.ball_radius - depth, 0.0)

    def kappas(self, radii: Floats) -> Floats:
        """The latent degrees of hyperbolic radii: κ₀ exp(ζb(R_H − r)/2)."""
        growth = self.kernel.zeta * self.kappa_power / 2
        return self.kappa_min * np.exp(growth * (self.ball_radius - radii))

    def weights(self, distance: Floats, kappa1: Floats, kappa2: Floats) -> Floats:
        """The kernel's weights, checked against its contract. The arguments broadcast."""
        shape = np.broadcast(distance, kappa1, kappa2).shape
        # These views are read-only, so a formula cannot change its caller's arrays.
        pairs = Pairs(self, *(np.broadcast_to(each, shape) for each in (distance, kappa1, kappa2)))
        with np.errstate(all="ignore"):
            weights = self._checked_shape(self.kernel.weight(pairs), pairs)
        if not weights.size:
            return weights
        if self.kernel.uses_kappa and min(np.min(kappa1), np.min(kappa2)) == 0:
            weights = np.where((pairs.kappa1 > 0) & (pairs.kappa2 > 0), weights, 0.0)
        ceiling = 1.0 if self.kernel.is_probability else math.inf
        if not (weights.min() >= 0 and weights.max() <= ceiling):
            worst = np.argmin((weights >= 0) & (weights <= ceiling))
            raise ComponentError(
                f"gave the weight {weights.flat[worst]} at {pairs.describe(int(worst))}. "
                f"It must lie between 0 and {ceiling:g}.",
                self.kernel,
            )
        return weights

    def bounds(self, low: "Pairs", high: "Pairs") -> Floats | None:
        """The kernel's bounds between two sets of corners, or None if it has none."""
        with np.errstate(all="ignore"):
            bounds = self.kernel.bound(low, high)
        if bounds is None:
            return None
        bounds = self._checked_shape(bounds, low)
        if np.isnan(bounds).any():
            where = low.describe(int(np.isnan(bounds).argmax()))
            raise ComponentError(f"gave nan at {where}. It must give a number.", self.kernel)
        return bounds

    def _checked_shape(self, values: Floats, pairs: "Pairs") -> Floats:
        values = np.asarray(values, dtype=float)
        if not (values.ndim and values.flags.writeable):  # A constant, or one of the inputs.
            values = values + np.zeros(pairs.distance.shape)
        if values.shape != pairs.distance.shape:
            raise ComponentError(
                f"gave an array of shape {values.shape} for pairs of shape "
                f"{pairs.distance.shape}. It must give one number for each pair.",
                self.kernel,
            )
        return values


@attrs.frozen(eq=False)
class Pairs:
    """Pairs of nodes, as arrays of one shape: what a kernel's formula can use."""

    model: Model
    distance: Floats
    """The distance at unit scale: on a sphere, the angle θ."""
    kappa1: Floats
    kappa2: Floats

    @property
    def mu(self) -> float:
        return self.model.mu

    @property
    def radius(self) -> float:
        return self.model.radius

    @property
    def dimension(self) -> int:
        return self.model.space.dimension

    @property
    def scaled_distance(self) -> Floats:
        """χ = Rθ / (μκκ')^(1/b), where b is the kernel's `kappa_power`: by default D."""
        reach = (self.mu * (self.kappa1 * self.kappa2)) ** (1 / self.model.kappa_power)
        return self.radius * self.distance / np.maximum(reach, np.finfo(float).tiny)

    @property
    def hyperbolic_distance(self) -> Floats:
        """The exact distance in H^(D+1) (Eq. 1)."""
        radii = self.model.radii
        zeta = self.model.kernel.zeta
        return hyperbolic_distance(radii(self.kappa1), radii(self.kappa2), self.distance, zeta)

    def least_hyperbolic_distance(self, high: "Pairs") -> Floats:
        """No more than any distance in H^(D+1) from these pairs up to `high`: for a `bound`."""
        radii = self.model.radii
        first = radii(high.kappa1), radii(self.kappa1)
        second = radii(high.kappa2), radii(self.kappa2)
        return least_hyperbolic_distance(first, second, self.distance, self.model.kernel.zeta)

    def describe(self, index: int) -> str:
        """One pair in words, for an error message."""
        return (
            f"distance {self.distance.flat[index]:.6g} and latent degrees "
            f"{self.kappa1.flat[index]:.6g} and {self.kappa2.flat[index]:.6g}"
        )
