"""Kernels of the distance alone, which attachment reads as f(θ)."""

from abc import ABC
from typing import ClassVar

import attrs
import numpy as np

from hypsim.arrays import Floats
from hypsim.component import number, require_one
from hypsim.errors import InputError
from hypsim.kernels.base import ConnectionKernel
from hypsim.kernels.model import Pairs
from hypsim.spaces.base import Space


@attrs.frozen(kw_only=True)
class DistanceKernel(ConnectionKernel, ABC):
    """A weight that never rises with distance, and uses neither κ nor μ. Write `weight`."""

    uses_kappa: ClassVar[bool] = False
    uses_mu: ClassVar[bool] = False
    monotone: ClassVar[bool] = True


@attrs.frozen(kw_only=True)
class PowerLaw(DistanceKernel):
    """An attachment weight that is singular at 0: f = (1 − cos θ)^(−γ).

    gamma: γ, below D/2. At 0, attachment is the Barabási–Albert model.
    gamma_per_dimension: γ/D, in place of `gamma`.
    """

    is_probability: ClassVar[bool] = False

    gamma: float | None = attrs.field(default=None, validator=number(at_least=0))
    gamma_per_dimension: float | None = attrs.field(default=None, validator=number(at_least=0))

    def __attrs_post_init__(self) -> None:
        require_one(self, "gamma", "gamma_per_dimension")

    def gamma_at(self, dimension: int) -> float:
        """γ, whichever key gave it."""
        return float(self.gamma or (self.gamma_per_dimension or 0) * dimension)

    def weight(self, pairs: Pairs) -> Floats:
        return (2 * np.sin(pairs.distance / 2) ** 2) ** -self.gamma_at(pairs.dimension)

    def parameters(self, dimension: int) -> dict[str, float]:
        return {"gamma": self.gamma_at(dimension)}

    def check(self, space: Space) -> None:
        super().check(space)
        if (gamma := self.gamma_at(space.dimension)) >= space.dimension / 2:
            raise InputError(
                f"γ must be below D/2 = {space.dimension / 2:g}, not {gamma:g}. From there on "
                "(1 − cos θ)^(−γ) has no finite mean, so the nearest nodes take the links and "
                "there is no dual. Lower it.",
                "gamma" if self.gamma else "gamma_per_dimension",
            )


@attrs.frozen(kw_only=True)
class ExponentialDecay(DistanceKernel):
    """f = exp(−θ/scale). In the static process it gives the Waxman graph.

    scale: the angle over which f falls by a factor e. It is at least 0.005, because below that
        the weights of distant nodes round to zero.
    """

    scale: float = attrs.field(validator=number(at_least=0.005))

    def weight(self, pairs: Pairs) -> Floats:
        return np.exp(pairs.distance / -self.scale)


@attrs.frozen(kw_only=True)
class HardRange(DistanceKernel):
    """f = 1 up to an angle, and 0 beyond. In the static process it gives the geometric graph.

    range: the angle, in radians.
    """

    range: float = attrs.field(validator=number(above=0))

    def weight(self, pairs: Pairs) -> Floats:
        return (pairs.distance <= self.range).astype(float)
