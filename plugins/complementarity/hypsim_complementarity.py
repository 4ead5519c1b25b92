"""A kernel under which opposites attract."""

import attrs
import numpy as np

from hypsim import (
    Component,
    ConnectionKernel,
    Floats,
    InputError,
    Pairs,
    Space,
    Sphere,
    hookimpl,
    number,
)


@attrs.frozen(kw_only=True)
class Complementarity(ConnectionKernel):
    """The Fermi law of the distance to a node's antipode: p = 1 / (1 + χ(π − θ)^β).

    It rises with distance and gives no bound, so hypsim visits every pair: exact, but quadratic.

    beta: β.
    """

    beta: float = attrs.field(validator=number(above=0))

    def weight(self, pairs: Pairs) -> Floats:
        opposite = attrs.evolve(pairs, distance=np.pi - pairs.distance)
        return 1 / (1 + opposite.scaled_distance**self.beta)

    def check(self, space: Space) -> None:
        if not isinstance(space, Sphere):
            raise InputError("'complementarity' needs antipodes. Use a sphere.", "type")


@hookimpl
def hypsim_components() -> list[type[Component]]:
    return [Complementarity]
