"""The abstract connection kernel."""

from abc import ABC, abstractmethod
from typing import ClassVar, TypeGuard, TypeVar

import attrs

from hypsim.arrays import Floats
from hypsim.component import Component, number
from hypsim.errors import InputError
from hypsim.kernels.model import Model, Pairs
from hypsim.spaces.base import Space


@attrs.frozen(kw_only=True)
class ConnectionKernel(Component, ABC):
    """How strongly a pair attracts. Write `weight`, and set the flags that differ.

    mu: μ, for when it is not solved for.
    """

    kind: ClassVar[str] = "kernel"

    is_probability: ClassVar[bool] = True
    """The weight lies between 0 and 1."""
    uses_kappa: ClassVar[bool] = True
    """The weight depends on the latent degrees."""
    uses_mu: ClassVar[bool] = True
    """The weight grows with μ."""
    monotone: ClassVar[bool] = False
    """The weight never rises with distance, and never falls with either κ."""

    mu: float | None = attrs.field(default=None, validator=number(above=0))

    @abstractmethod
    def weight(self, pairs: Pairs) -> Floats:
        """Each pair's weight. It must not change when `kappa1` and `kappa2` are swapped."""

    def bound(self, low: Pairs, high: Pairs) -> Floats | None:
        """No less than any weight whose distance and two κ lie between `low`'s and `high`'s.

        None means that there is no bound, and that every pair must be visited.
        """
        if not self.monotone:
            return None
        return self.weight(attrs.evolve(high, distance=low.distance))

    def kappa_power(self, dimension: int) -> float:
        """The b in the scaled distance Rθ / (μκκ')^(1/b)."""
        return dimension

    @property
    def zeta(self) -> float:
        """ζ, where the hyperbolic space has curvature −ζ²."""
        return 1.0

    def ball_radius(self, model: Model) -> float | None:
        """R_H, if it does not follow from R, μ and κ₀."""
        return None

    def closed_form_mu(self, space: Space, mean_degree: float) -> float | None:
        """The μ that gives this mean degree as N → ∞ on uniform positions, if it is known."""
        return None

    def parameters(self, dimension: int) -> dict[str, float]:
        """The resolved values to report beside μ and R."""
        return {}

    def check(self, space: Space) -> None:
        """Raise InputError if the kernel has no meaning in this space."""
        if self.mu is not None and not self.uses_mu:
            raise InputError(f"the kernel {self.type_name()!r} does not use it. Remove it.", "mu")


Kernel = TypeVar("Kernel", bound=ConnectionKernel)


def has_formula(kernel: ConnectionKernel, cls: type[Kernel]) -> TypeGuard[Kernel]:
    """Whether results about a class hold for a kernel. A subclass may have another weight."""
    return isinstance(kernel, cls) and type(kernel).weight is cls.weight
