"""A flat torus. With Pareto degrees and the `fermi` kernel, it gives GIRGs."""

import attrs
import numpy as np

from hypsim import Component, Floats, InputError, Space, hookimpl


@attrs.frozen(kw_only=True)
class Torus(Space):
    """The unit cube with opposite faces joined. The distance is the largest along any axis.

    dimension: D.
    """

    def sample(self, count: int, rng: np.random.Generator) -> Floats:
        return rng.random((count, self.dimension))

    def distance(self, first: Floats, second: Floats) -> Floats:
        apart = first - second
        along = np.abs(apart - np.rint(apart))
        return np.maximum.reduce(list(np.moveaxis(along, -1, 0)))  # quicker than max(axis=-1)

    @property
    def unit_ball(self) -> float:
        return 2.0**self.dimension

    def coordinates(self, positions: Floats) -> Floats:
        """D circles, on each of which a distance d has the chord sin(πd)."""
        angles = 2 * np.pi * positions
        return np.hstack([np.cos(angles), np.sin(angles)]) / 2

    def distance_range(self, shortest: Floats, longest: Floats) -> tuple[Floats, Floats]:
        """The distance is least if all circles share the chord, and greatest if one has it all."""
        shared = shortest / np.sqrt(self.dimension)
        return np.arcsin(np.minimum(shared, 1)) / np.pi, np.arcsin(np.minimum(longest, 1)) / np.pi

    def distance_density(self, distance: Floats) -> Floats:
        density = self.unit_ball * self.dimension * distance ** (self.dimension - 1)
        return np.where(distance <= 0.5, density, 0.0)

    def as_positions(self, table: Floats) -> Floats:
        if table.shape[1] != self.dimension:
            raise InputError(f"must have {self.dimension} numbers a row, one for each axis.")
        return table % 1


@hookimpl
def hypsim_components() -> list[type[Component]]:
    return [Torus]
