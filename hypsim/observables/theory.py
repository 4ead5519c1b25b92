"""Curves from theory. They need only a scenario's tables, and draw no network."""

import math
from abc import ABC
from typing import ClassVar

import attrs
import numpy as np

from hypsim import theory
from hypsim.arrays import Floats
from hypsim.calibration.roots import bracket
from hypsim.component import number, whole
from hypsim.errors import InputError
from hypsim.kernels.model import Model
from hypsim.network import Network
from hypsim.observables.base import Observable
from hypsim.parts import Parts
from hypsim.processes.static import Static, first_model
from hypsim.results import Curve
from hypsim.spaces.sphere import Sphere
from hypsim.theory.ensemble import beta_of


@attrs.frozen(kw_only=True)
class SphereTheory(Observable, ABC):
    """A formula that holds on the sphere."""

    requires: ClassVar[tuple[str, ...]] = ("space",)

    def check(self, parts: Parts) -> None:
        if not isinstance(parts.space, Sphere):
            raise InputError(f"holds on a sphere, not in the space {parts.space.type_name()!r}.")


@attrs.frozen(kw_only=True)
class AngleTheory(SphereTheory, ABC):
    """A density of angles.

    points: the number of angles.
    longest: the last angle.
    """

    points: int = attrs.field(default=400, validator=whole(at_least=2, at_most=100_000))
    longest: float = attrs.field(default=math.pi, validator=number(above=0, at_most=math.pi))

    @property
    def angles(self) -> Floats:
        return np.linspace(0, self.longest, self.points)


@attrs.frozen(kw_only=True)
class AngleDensity(AngleTheory):
    """The density of the angle between two uniform points: sin^(D−1) θ / I_D (Eq. 11)."""

    def measure(self, network: Network, rng: np.random.Generator) -> Curve:
        density = theory.angle_density(self.angles, network.parts.space.dimension)
        return Curve(self.angles, density, "angle θ", "density")


@attrs.frozen(kw_only=True)
class EdgeAngleDensity(AngleTheory):
    """The density of an edge's angle in the S^D model on uniform positions (Eq. 24).

    With constant latent degrees it is Eq. 17. It predicts what `edge_lengths` measures.
    """

    requires: ClassVar[tuple[str, ...]] = ("nodes", "space", "degrees", "kernel")

    def check(self, parts: Parts) -> None:
        Static().check(parts)
        beta_of(first_model(parts))
        if not parts.layout.is_uniform or parts.degrees.calibrate == "nodes":
            raise InputError(
                "holds for uniform positions and latent degrees as they are drawn. Remove "
                '[layout] and calibrate = "nodes", or measure edge_lengths instead.'
            )

    def measure(self, network: Network, rng: np.random.Generator) -> Curve:
        model = _ensemble_model(network.parts)
        density = theory.edge_angle_density(self.angles, model, network.parts.degrees)
        return Curve(self.angles, density, "angle θ", "density")


@attrs.frozen(kw_only=True)
class NearestNeighbours(SphereTheory):
    """The nearest neighbours of each of n evenly spread points, against n (Eqs. 26 to 30).

    The column `.limit` is the value as n → ∞, 3^D − 1, and the curve `.all` is n − 1.

    most: the largest n.
    """

    most: int = attrs.field(default=10**6, validator=whole(at_least=3))

    def measure(self, network: Network, rng: np.random.Generator) -> dict[str, Curve | float]:
        dimension = network.parts.space.dimension
        counts = np.unique(np.geomspace(2, float(self.most), 200).round())
        labels = "points n", "nearest neighbours"
        return {
            "": Curve(counts, theory.nearest_neighbours(counts, dimension), *labels),
            "all": Curve(counts, counts - 1, *labels),
            "limit": float(theory.nearest_neighbours_limit(dimension)),
        }


def _ensemble_model(parts: Parts) -> Model:
    """The model with μ as stated, or solved for the mean degree over all draws of the nodes."""
    model, degrees = first_model(parts), parts.degrees
    if degrees.calibrate == "none":
        return model

    def miss(log_mu: float) -> float:
        chance = theory.marginal_probability(attrs.evolve(model, mu=math.exp(log_mu)), degrees)
        return math.log(chance * (parts.nodes - 1) / degrees.mean_degree)

    found, _ = bracket(miss, math.log(model.mu), 0.0, 1e-5, math.log(model.mu))
    if abs(found.value) > 1e-3:
        raise InputError(f"no μ gives a mean degree of {degrees.mean_degree:g}. Lower the mean.")
    return attrs.evolve(model, mu=math.exp(found.place))
