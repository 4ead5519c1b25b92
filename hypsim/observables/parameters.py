"""The numbers that a run resolved."""

import attrs
import numpy as np

from hypsim.network import Network
from hypsim.observables.base import Observable


@attrs.frozen(kw_only=True)
class Parameters(Observable):
    """The model's resolved numbers, a column each. It draws no edges.

    They are `.mu` (μ), `.radius` (R), `.ball_radius` (R_H), the kernel's own such as `.beta`, and
    the numbers that the process and the transforms recorded.
    """

    def measure(self, network: Network, rng: np.random.Generator) -> dict[str, float]:
        values: dict[str, float] = {}
        if (model := network.model) is not None:
            values |= {"mu": model.mu} if model.kernel.uses_mu else {}
            values |= {"radius": model.radius, "ball_radius": model.ball_radius}
            values |= model.kernel.parameters(model.space.dimension)
        elif {"kernel", "space"} <= network.parts.given.keys():
            values |= network.parts.kernel.parameters(network.parts.space.dimension)
        return values | {
            key: float(value)
            for key, value in network.info.items()
            if isinstance(value, int | float | np.number) and key not in ("seed", "replica")
        }
