"""The abstract degree model."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, ClassVar

import attrs
import numpy as np

from hypsim.arrays import Floats
from hypsim.component import Component, number, one_of
from hypsim.errors import InputError

if TYPE_CHECKING:
    from hypsim.kernels.model import Model


@attrs.frozen(kw_only=True)
class DegreeModel(Component, ABC):
    """The latent degrees κ. Write `sample`.

    mean: the mean degree asked for.
    calibrate: "mean" solves for μ, so that the expected mean degree is `mean`. "none" takes μ
        from the kernel's `mu`, or else from its closed form.
    """

    kind: ClassVar[str] = "degrees"

    mean: float = attrs.field(validator=number(above=0))
    calibrate: str = attrs.field(default="mean", validator=one_of("mean", "none"))

    @abstractmethod
    def sample(self, count: int, rng: np.random.Generator, model: "Model") -> Floats:
        """Each node's κ, finite and not negative. `model` has a first guess of μ."""

    @property
    def mean_degree(self) -> float:
        """The mean degree to aim for."""
        return self.mean

    def check(self, count: int) -> None:
        """Raise InputError if this many nodes cannot have these degrees."""
        if self.mean_degree >= count - 1:
            raise InputError(
                f"a mean degree of {self.mean_degree:g} needs more than {count} nodes. "
                f"Keep it below nodes − 1 = {count - 1}.",
                "mean",
            )
