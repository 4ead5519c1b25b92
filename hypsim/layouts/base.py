"""The abstract layout."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import ClassVar

import attrs
import numpy as np

from hypsim.arrays import Array, Floats
from hypsim.component import Component
from hypsim.spaces.base import Space


@attrs.frozen(eq=False)
class Placement:
    """Each node's position, its community if it has one, and any other per-node arrays."""

    positions: Floats
    labels: Array | None = None
    node_data: Mapping[str, Array] = attrs.field(factory=dict)


@attrs.frozen(kw_only=True)
class Layout(Component, ABC):
    """Where nodes sit. Write `place`."""

    kind: ClassVar[str] = "layout"

    ordered: ClassVar[bool] = False
    """Its order of the nodes can serve as the order of birth. Otherwise growth shuffles them."""

    @abstractmethod
    def place(self, count: int, space: Space, rng: np.random.Generator) -> Placement:
        """Place this many nodes."""

    @property
    def provides(self) -> frozenset[str]:
        """What a placement holds besides positions: "labels", and the keys of `node_data`."""
        return frozenset()

    @property
    def is_uniform(self) -> bool:
        """Whether the positions are independent draws of `space.sample`."""
        return False

    def check(self, count: int, space: Space) -> None:
        """Raise InputError if this many nodes cannot be placed in this space."""
