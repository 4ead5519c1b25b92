"""Geometric preferential attachment."""

import math
from functools import cache

import attrs
import numpy as np

from hypsim.arrays import Floats
from hypsim.compiled.crowding import Caps, crowd
from hypsim.component import number
from hypsim.layouts.base import Placement
from hypsim.parts import Parts
from hypsim.processes.pso import PSO
from hypsim.streams import Streams
from hypsim.theory.neighbours import cap_radius

_ANGLE_STEPS = 2**12


@attrs.frozen(kw_only=True)
class GeometricPreferentialAttachment(PSO):
    """PSO whose newborns prefer crowded places, so that soft communities form (Zuev et al.).

    Node t takes one of t uniform candidate positions, with the weight Λ + A. A counts the older
    nodes s within the angle 2 / (s^β t^(1−β)), where β = 1/(γ − 1). For D > 1, each of these caps
    holds the same share of the sphere as it does of the circle.

    exponent: γ, the degree exponent, at least 2.
    initial_attractiveness: Λ. At 0 the communities are sharpest, and a large one gives PSO.
    """

    exponent: float = attrs.field(default=2.5, validator=number(at_least=2))
    initial_attractiveness: float = attrs.field(default=1.0, validator=number(at_least=0))

    def uses(self, parts: Parts) -> frozenset[str]:
        return super().uses(parts) - {"layout"}

    def place(self, parts: Parts, streams: Streams) -> Placement:
        rng, dimension = streams.rng(purpose="positions"), parts.space.dimension
        times, decay = np.arange(1.0, parts.nodes + 1), 1 / (self.exponent - 1)
        sizes = 2 / math.pi * times**-decay
        positions = parts.space.sample(parts.nodes, rng)
        caps = Caps(sizes, np.cumsum(sizes), times ** (decay - 1), _cap_angles(dimension))
        crowd(positions, caps, float(self.initial_attractiveness), rng)
        return Placement(positions)


@cache
def _cap_angles(dimension: int) -> Floats:
    shares = np.linspace(0, 1, _ANGLE_STEPS + 1)[1:] ** dimension
    return np.append(0.0, cap_radius(1 / shares, dimension))
