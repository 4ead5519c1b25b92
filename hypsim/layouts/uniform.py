"""Uniform positions."""

import attrs
import numpy as np

from hypsim.layouts.base import Layout, Placement
from hypsim.spaces.base import Space


@attrs.frozen(kw_only=True)
class Uniform(Layout):
    """Independent, uniform positions."""

    def place(self, count: int, space: Space, rng: np.random.Generator) -> Placement:
        return Placement(space.sample(count, rng))
