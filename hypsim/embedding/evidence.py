"""The Fermi law as a logistic regression, and a sparse sample of its likelihood's terms."""

import attrs
import numpy as np

from hypsim.arrays import Floats, Integers
from hypsim.compiled.embedding import squared_chords
from hypsim.embedding.likelihood import linked
from hypsim.kernels.fermi import Fermi
from hypsim.kernels.model import Model
from hypsim.network import Network
from hypsim.sampling.sampler import sampler_for
from hypsim.spaces.sphere import Sphere


@attrs.frozen(eq=False)
class Points:
    """Points on the sphere. A pair's log-odds are β (reach + reach′ − ln θ), hot or cold."""

    positions: Floats
    reach: Floats
    beta: float

    def law(self) -> tuple[Model, Floats]:
        """The same probabilities, as a model with R = μ = 1 and its latent degrees."""
        space = Sphere(dimension=self.positions.shape[1] - 1)
        model = Model(space=space, kernel=Fermi(beta=self.beta), radius=1.0)
        return model, np.exp(self.reach * model.kappa_power)


@attrs.frozen(eq=False)
class Evidence:
    """All the edges, and then a sample of the other pairs, weighted to stand for them all."""

    pairs: Integers
    edges: int
    angles: Floats
    odds: Floats
    """The log-odds of a link."""
    chances: Floats
    stands_for: Floats

    @classmethod
    def of(cls, points: Points, edges: Integers, others: Integers, boost: float) -> "Evidence":
        """`others` were drawn with probability min(1, boost × p)."""
        pairs = np.concatenate([edges, others])
        angles = Sphere.angle(np.sqrt(squared_chords(points.positions, pairs)))
        reach = points.reach.take(pairs[:, 0]) + points.reach.take(pairs[:, 1])
        odds = points.beta * (reach - np.log(angles))
        chances = 1 / (1 + np.exp(np.minimum(-odds, 500.0)))
        stands_for = np.maximum(1 / (boost * chances), 1.0)
        stands_for[: len(edges)] = 1.0
        return cls(pairs, len(edges), angles, odds, chances, stands_for)

    def slopes(self) -> tuple[Floats, Floats]:
        """The log-likelihood's slope in each pair's log-odds, and minus its curvature."""
        surprise = -self.chances * self.stands_for
        information = surprise * (self.chances - 1)
        surprise[: self.edges] += 1
        return surprise, information

    def losses(self) -> Floats:
        """Each pair's part of minus the log-likelihood."""
        losses = np.maximum(self.odds, 0) + np.log1p(np.exp(-np.abs(self.odds)))
        losses[: self.edges] -= self.odds[: self.edges]
        return losses * self.stands_for


def draw_pairs(points: Points, boost: float, rng: np.random.Generator) -> Integers:
    """Each pair of points, with probability min(1, boost × p)."""
    model, kappa = points.law()
    return sampler_for(model, points.positions, kappa).pairs(model, rng, boost)


def weigh(network: Network, points: Points, boost: float, rng: np.random.Generator) -> Evidence:
    """The evidence on points that are the network's nodes."""
    pairs = draw_pairs(points, boost, rng)
    others = pairs.compress(~linked(network, pairs), axis=0)
    return Evidence.of(points, network.edges, others, boost)
