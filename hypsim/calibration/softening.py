"""Gentler versions of a steep kernel, which lead Newton's method to the real one."""

import math

import attrs
import numpy as np

from hypsim.arrays import Floats
from hypsim.kernels.model import Model, Pairs

_GENTLE = 5.0  # Up to this β/D, or its like, a kernel needs no softening.
STEEPENING = 2.0
"""The ratio of one stage's steepness to that of the one before."""


@attrs.frozen(kw_only=True)
class Softened(Model):
    """The kernel with ln χ drawn in towards its steepest point. For a Fermi kernel, β × `share`."""

    edge: float
    share: float

    def weights(self, distance: Floats, kappa1: Floats, kappa2: Floats) -> Floats:
        scaled = Pairs(self, distance, kappa1, kappa2).scaled_distance / self.edge
        return super().weights(distance * (scaled + 1e-300) ** (self.share - 1), kappa1, kappa2)


def profile(model: Model) -> tuple[Pairs, Floats]:
    """Two of the least nodes, at distances about where they stop linking, and their weights."""
    kappa = np.array(model.kappa_min)
    points = model.space.sample(16, np.random.default_rng(0))
    longest = model.space.distance(points[0], points).max()
    distance = longest * np.exp(np.linspace(-70, 0, 200))
    for _ in range(2):
        pairs = Pairs(model, distance, kappa, kappa)
        weights = model.weights(distance, kappa, kappa)
        steepest = np.abs(np.diff(weights)).argmax()
        distance = min(2 * distance[steepest], longest) * np.exp(np.linspace(-1.2, 0, 600))
    return pairs, weights


def approaches(model: Model) -> list[Model]:
    """Ever steeper kernels that end with the model's own. A gentle one stands alone."""
    pairs, weights = profile(model)
    slopes = np.abs(np.diff(weights) / np.diff(np.log(pairs.distance)))
    steepness = 4 * slopes.max() / model.kappa_power
    stages = math.ceil(math.log(max(steepness / _GENTLE, 1), STEEPENING))
    fields = attrs.asdict(model, recurse=False) | {"edge": pairs.scaled_distance[slopes.argmax()]}
    return [
        *(Softened(**fields, share=STEEPENING**-stage) for stage in range(stages, 0, -1)),
        model,
    ]
