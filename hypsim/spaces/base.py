"""The abstract space."""

import math
from abc import ABC, abstractmethod
from typing import ClassVar

import attrs
import numpy as np

from hypsim.arrays import Floats
from hypsim.component import Component, whole


@attrs.frozen(kw_only=True)
class Space(Component, ABC):
    """The similarity space, at unit scale. A position is one row of a 2-D array.

    Write `sample` and `distance`. For the fast sampler, write `coordinates` and
    `distance_range` too.
    """

    kind: ClassVar[str] = "space"

    dimension: int = attrs.field(default=1, validator=whole(at_least=1, at_most=64))

    @abstractmethod
    def sample(self, count: int, rng: np.random.Generator) -> Floats:
        """Independent, uniform positions."""

    @abstractmethod
    def distance(self, first: Floats, second: Floats) -> Floats:
        """Distances between positions, which lie along the last axis. Other axes broadcast."""

    @property
    def volume(self) -> float:
        """The volume at unit scale."""
        return 1.0

    @property
    def unit_ball(self) -> float:
        """The volume within a small distance d of a point, over d^D. By default it is Euclid's."""
        return math.pi ** (self.dimension / 2) / math.gamma(self.dimension / 2 + 1)

    def radius(self, nodes: int) -> float:
        """The scale R at which this many nodes have unit density (Eq. 9)."""
        return (nodes / self.volume) ** (1 / self.dimension)

    def coordinates(self, positions: Floats) -> Floats | None:
        """The positions as points of a Euclidean space, or None if there is no fast path."""
        return None

    def distance_range(self, shortest: Floats, longest: Floats) -> tuple[Floats, Floats]:
        """The least and the greatest distance of two points whose chord lies in a range.

        A chord is the Euclidean distance between `coordinates`. Neither distance may pass the
        space's diameter, however long the chord.
        """
        raise NotImplementedError

    def distance_density(self, distance: Floats) -> Floats | None:
        """The density of the distance to a uniform position, if it is the same from every point.

        With it, μ for a large, uniform layout comes from an integral and not from a survey.
        """
        return None

    def as_positions(self, table: Floats) -> Floats:
        """A user's table of numbers as positions. Raise InputError if it cannot be."""
        return table
