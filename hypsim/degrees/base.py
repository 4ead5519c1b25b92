"""The abstract degree model."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, ClassVar

import attrs
import numpy as np

from hypsim.arrays import Floats
from hypsim.component import Component, number, one_of
from hypsim.degrees.feasibility import why_impossible
from hypsim.errors import ComponentError, InputError

if TYPE_CHECKING:
    from hypsim.kernels.model import Model

_DRAWS = 100


@attrs.frozen(kw_only=True)
class DegreeModel(Component, ABC):
    """The latent degrees κ. Write `sample`.

    mean: the mean degree asked for.
    calibrate: "mean" solves for μ, so that the expected mean degree is `mean`. "nodes" takes
        the drawn values as `target_degrees`, and solves for the κ that give each node its own.
        "none" takes μ from the kernel's `mu`, or else from its closed form.
    tolerance: for "nodes", the largest relative error of a node's expected degree. By default it
        is 0.001 for up to 5,000 nodes, and 0.01 for more.
    """

    kind: ClassVar[str] = "degrees"

    mean: float = attrs.field(validator=number(above=0))
    calibrate: str = attrs.field(default="mean", validator=one_of("mean", "nodes", "none"))
    tolerance: float | None = attrs.field(
        default=None, validator=number(at_least=1e-8, at_most=0.5), metadata={"seeds": False}
    )

    @abstractmethod
    def sample(self, count: int, rng: np.random.Generator, model: "Model") -> Floats:
        """Each node's κ, finite and not negative. `model` has a first guess of μ."""

    @property
    def mean_degree(self) -> float:
        """The mean degree to aim for."""
        return self.mean

    def survival(self, kappa: Floats) -> Floats | None:
        """The share of the nodes above each κ, if it is known. Theory otherwise draws a sample."""
        return None

    def draw(self, count: int, rng: np.random.Generator, model: "Model") -> Floats:
        """What `sample` gives, checked against its contract."""
        kappa = np.asarray(self.sample(count, rng, model), float)
        if kappa.shape != (count,) or not 0 <= kappa.min() <= kappa.max() < np.inf:
            wanted = f"one finite number, 0 or more, for each of the {count} nodes"
            raise ComponentError(f"must give {wanted}.", self)
        return kappa

    def targets(self, count: int, rng: np.random.Generator, model: "Model") -> tuple[Floats, int]:
        """Expected degrees that some graph can have, and how many sequences were set aside.

        A value above N−1 is drawn again, and so is a whole sequence that is still impossible.
        """
        for set_aside in range(_DRAWS):
            targets = self.draw(count, rng, model)
            for _ in range(_DRAWS):
                if (fits := targets <= count - 1).all():
                    break
                targets = np.where(fits, targets, self.draw(count, rng, model))
            if not (reason := why_impossible(targets)):
                return targets, set_aside
        raise InputError(f"{reason} That was so of {_DRAWS} sequences in a row.")

    def check(self, count: int) -> None:
        """Raise InputError if this many nodes cannot have these degrees."""
        if self.tolerance is not None and self.calibrate != "nodes":
            raise InputError(
                'would be ignored. Remove it, or set calibrate = "nodes".', "tolerance"
            )
        if self.mean_degree >= count - 1:
            raise InputError(
                f"a mean degree of {self.mean_degree:g} is too high. Keep it below nodes − 1 = "
                f"{count - 1}, or raise nodes to {int(self.mean_degree) + 2} or more.",
                "mean",
            )
