"""The Fermi law, on the sphere and in hyperbolic space."""

import math
from abc import ABC
from typing import ClassVar, TypeGuard

import attrs
import numpy as np

from hypsim.arrays import Floats
from hypsim.component import number, require_one
from hypsim.errors import InputError
from hypsim.kernels.base import ConnectionKernel, has_formula
from hypsim.kernels.model import Model, Pairs
from hypsim.spaces.base import Space
from hypsim.spaces.sphere import Sphere

_COLDNESS = number(above=0, infinite=True)


@attrs.frozen(kw_only=True)
class ThermalKernel(ConnectionKernel, ABC):
    """A kernel with an inverse temperature.

    beta: β. It is hot up to D, cold above D, and a hard threshold at inf.
    beta_per_dimension: β/D, in place of `beta`.
    """

    beta: float | None = attrs.field(default=None, validator=_COLDNESS)
    beta_per_dimension: float | None = attrs.field(default=None, validator=_COLDNESS)

    def __attrs_post_init__(self) -> None:
        require_one(self, "beta", "beta_per_dimension")

    def beta_at(self, dimension: int) -> float:
        """β, whichever key gave it."""
        return float(self.beta or (self.beta_per_dimension or 0) * dimension)

    def kappa_power(self, dimension: int) -> float:
        return min(self.beta_at(dimension), dimension)

    def parameters(self, dimension: int) -> dict[str, float]:
        return {"beta": self.beta_at(dimension)}

    def closed_form_mu(self, space: Space, mean_degree: float) -> float | None:
        dimension = space.dimension
        temperature = dimension / self.beta_at(dimension)
        if temperature >= 1 or not is_fermi_law(self):
            return None
        return float(np.sinc(temperature)) / (space.unit_ball * mean_degree)


@attrs.frozen(kw_only=True)
class Fermi(ThermalKernel):
    """The S^D model: p = 1 / (1 + χ^β), with χ = Rθ / (μκκ')^(1/b) and b = min(β, D)."""

    monotone: ClassVar[bool] = True

    def weight(self, pairs: Pairs) -> Floats:
        beta = self.beta_at(pairs.dimension)
        if math.isinf(beta):
            return (pairs.scaled_distance <= 1).astype(float)
        return 1 / (1 + pairs.scaled_distance**beta)


@attrs.frozen(kw_only=True)
class Hyperbolic(ThermalKernel):
    """The H^(D+1) model: p = 1 / (1 + exp(βζ(d − R_H)/2)), with d the exact distance.

    A node's radius is r = R_H − (2/ζb) ln(κ/κ₀), or 0 where that is negative.

    curvature: ζ. The space has sectional curvature −ζ².
    """

    curvature: float = attrs.field(default=1.0, validator=number(above=0))

    @property
    def zeta(self) -> float:
        return self.curvature

    def weight(self, pairs: Pairs) -> Floats:
        return self._at_distance(pairs.hyperbolic_distance, pairs.model)

    def bound(self, low: Pairs, high: Pairs) -> Floats:
        return self._at_distance(low.least_hyperbolic_distance(high), low.model)

    def check(self, space: Space) -> None:
        super().check(space)
        if not isinstance(space, Sphere):
            raise InputError(
                f"'hyperbolic' needs angles, which the space {space.type_name()!r} lacks. "
                "Use 'fermi', or a sphere.",
                "type",
            )

    def _at_distance(self, distance: Floats, model: Model) -> Floats:
        beta = self.beta_at(model.space.dimension)
        if math.isinf(beta):
            return (distance <= model.ball_radius).astype(float)
        return 1 / (1 + np.exp(beta * self.zeta / 2 * (distance - model.ball_radius)))


def is_fermi_law(kernel: ConnectionKernel) -> TypeGuard[ThermalKernel]:
    """Whether a kernel has the weight of `fermi` or of `hyperbolic`."""
    return has_formula(kernel, Fermi) or has_formula(kernel, Hyperbolic)
