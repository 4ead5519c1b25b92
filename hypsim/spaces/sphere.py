"""The sphere S^D."""

import math

import attrs
import numpy as np

from hypsim.arrays import Floats
from hypsim.compiled.vectors import circle_points, normalise
from hypsim.errors import InputError
from hypsim.spaces.base import Space

_MANY = 2**17  # From here on, normal draws would be a tenth of the time for a graph on the circle.


@attrs.frozen(kw_only=True)
class Sphere(Space):
    """The sphere S^D, which is the boundary of the hyperbolic space H^(D+1).

    Positions are unit vectors with D+1 entries, and distances are angles.

    dimension: D. The circle has D = 1.
    """

    def sample(self, count: int, rng: np.random.Generator) -> Floats:
        if self.dimension == 1 and count > _MANY:
            return circle_points(count, rng.integers(2**64, dtype=np.uint64))
        return normalise(rng.standard_normal((count, self.dimension + 1)))

    def distance(self, first: Floats, second: Floats) -> Floats:
        # The arc cosine of a dot product loses the small angles that matter in large graphs.
        difference = first - second
        return self.angle(np.sqrt(np.einsum("...i,...i->...", difference, difference)))

    @staticmethod
    def angle(chord: Floats) -> Floats:
        """The angle that a chord subtends."""
        return 2 * np.arcsin(np.minimum(0.5 * chord, 1.0))

    @property
    def volume(self) -> float:
        half = (self.dimension + 1) / 2
        return 2 * math.pi**half / math.gamma(half)

    def coordinates(self, positions: Floats) -> Floats:
        return positions

    def distance_range(self, shortest: Floats, longest: Floats) -> tuple[Floats, Floats]:
        return self.angle(shortest), self.angle(longest)

    def distance_density(self, distance: Floats) -> Floats:
        """sin^(D−1) θ / I_D (Eq. 11)."""
        half = self.dimension / 2
        integral = math.sqrt(math.pi) * math.gamma(half) / math.gamma(half + 0.5)
        inside = (distance >= 0) & (distance <= math.pi)
        return np.where(inside, np.sin(distance) ** (self.dimension - 1) / integral, 0.0)

    def as_positions(self, table: Floats) -> Floats:
        """Scale vectors to unit length. On the circle, a single column holds radians."""
        columns = table.shape[1]
        if columns == self.dimension == 1:
            if (largest := np.abs(table).max()) > 2.01 * math.pi:
                raise InputError(f"has the angle {largest:g}. Give radians, from −2π to 2π.")
            return np.hstack([np.cos(table), np.sin(table)])
        if columns != self.dimension + 1:
            raise InputError(
                f"has {columns} numbers a row, but a position on S^{self.dimension} has "
                f"{self.dimension + 1}. Change space.dimension, or the columns."
            )
        lengths = np.linalg.norm(table, axis=1)
        if not lengths.all():
            raise InputError(f"row {lengths.argmin() + 1} is all zeros. Give it a direction.")
        return table / lengths[:, None]
