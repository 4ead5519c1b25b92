"""Uniform positions."""

from typing import ClassVar

import attrs
import numpy as np

from hypsim.layouts.base import Layout, Placement
from hypsim.spaces.base import Space


@attrs.frozen(kw_only=True)
class Uniform(Layout):
    """Independent, uniform positions."""

    ordered: ClassVar[bool] = True

    @property
    def is_uniform(self) -> bool:
        return type(self).place is Uniform.place

    def place(self, count: int, space: Space, rng: np.random.Generator) -> Placement:
        return Placement(space.sample(count, rng))
