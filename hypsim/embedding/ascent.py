"""Stochastic ascent of the likelihood in the positions, the latent degrees and β.

Exact positions would explain the graph too well: β would come out too large, and unseen links
would be predicted badly. So each node is a Gaussian cloud, and the ascent maximises the mean
log-likelihood over the clouds plus their entropy, as variational EM does. In the last steps β is
held and the entropy's weight falls, so that the clouds shrink.
"""

import math

import attrs
import numpy as np

from hypsim.arrays import Floats
from hypsim.compiled.embedding import gather_pulls
from hypsim.compiled.vectors import normalise
from hypsim.embedding.evidence import Points, weigh
from hypsim.embedding.jumps import better_places
from hypsim.kernels.fermi import Fermi
from hypsim.network import Network
from hypsim.spaces.sphere import Sphere

BETA_RANGE = (0.1, 10.0)
"""The least and the greatest β/D that is inferred."""

_FIRST_BETA = 1.5
_ENTROPY = 0.75  # A Gaussian fits a node's posterior badly, so a weight of 1 gives too low a β.
_COOLING = 0.1  # The share of that weight which is left at the end.
_WIDEST = 0.7
_BLUR = 0.2  # In widths. It tames the pull of two nodes that are drawn very close.
_STRIDE, _MOMENTUM = 0.05, 0.8
_JUMP_EVERY = 10
_COOLING_FROM, _JUMPS_UNTIL = 0.6, 0.95
_CHEAP_PAIRS = 10_000  # A step's fixed cost is about that of this many pairs.


@attrs.define(eq=False)
class Ascent:
    """The state of a fit. A node's steps are in units of its cloud's width."""

    network: Network
    rng: np.random.Generator
    infers_beta: bool
    beta: float
    centres: Floats
    reach: Floats
    widths: Floats
    velocity: Floats
    power: Floats
    """The running mean square of each node's pull, per dimension."""
    information: Floats
    """The running mean of each node's Σ p(1 − p)."""

    @classmethod
    def begin(
        cls, network: Network, positions: Floats, beta: float | None, rng: np.random.Generator
    ) -> "Ascent":
        """Start with κ = k, as on uniform positions."""
        space, degrees = Sphere(dimension=positions.shape[1] - 1), network.degrees
        mu = Fermi(beta_per_dimension=_FIRST_BETA).closed_form_mu(space, degrees.mean())
        assert mu is not None
        reach = np.log(degrees * math.sqrt(mu / network.nodes * space.volume)) / space.dimension
        return cls(
            network,
            rng,
            infers_beta=beta is None,
            beta=beta or _FIRST_BETA * space.dimension,
            centres=positions,
            reach=reach,
            widths=np.full(network.nodes, min(0.5 * math.exp(2 * np.median(reach)), 0.3)),
            velocity=np.zeros_like(positions),
            power=np.ones(network.nodes),
            information=degrees / 2,
        )

    @property
    def points(self) -> Points:
        return Points(self.centres, self.reach, self.beta)

    def step(self, index: int, steps: int) -> None:
        """Take one of so many steps."""
        progress = index / steps
        cooled = max(progress - _COOLING_FROM, 0.0) / (1 - _COOLING_FROM)
        dimension = self.centres.shape[1] - 1
        boost = min(max(_CHEAP_PAIRS / len(self.network.edges), 1.0), 8.0)
        widths = self.widths
        noise = _tangent(self.rng.standard_normal(self.centres.shape), self.centres)
        drawn = normalise(self.centres + widths[:, None] * noise)

        evidence = weigh(self.network, Points(drawn, self.reach, self.beta), boost, self.rng)
        surprise, information = evidence.slopes()
        pulls, missing_degree, own_information = gather_pulls(
            drawn, (_BLUR * widths) ** 2, evidence.pairs, evidence.angles, surprise, information
        )
        pulls = _tangent(pulls, drawn) * (self.beta * widths)[:, None]

        # Damped Newton steps in reach and β. A width settles where pull and entropy balance.
        self.information += 0.1 * (own_information - self.information)
        newton = missing_degree / (self.information + 1.0)
        self.reach += np.clip(0.15 * (1 - 0.9 * cooled) * newton, -0.5, 0.5) / self.beta
        widening = 1 + _dot(pulls, noise) / (dimension * _ENTROPY * _COOLING**cooled)
        self.widths = np.minimum(widths * np.exp(0.05 * np.clip(widening, -8, 8)), _WIDEST)
        if self.infers_beta and not cooled:
            odds = evidence.odds
            growth = np.sum(surprise * odds) / (np.sum(information * odds**2) + 1.0)
            beta = self.beta * math.exp(np.clip(0.5 * growth, -0.02, 0.02))
            self.beta = float(np.clip(beta, *np.multiply(BETA_RANGE, dimension)))

        self.power += 0.05 * (_dot(pulls, pulls) / dimension - self.power)
        self.velocity *= _MOMENTUM
        self.velocity += pulls / np.sqrt(self.power + 1e-3)[:, None]
        strides = _STRIDE * (1 - 0.8 * cooled) * widths
        self.centres = normalise(self.centres + strides[:, None] * self.velocity)
        if index % _JUMP_EVERY == 1 and progress < _JUMPS_UNTIL:
            self._jump(Points(drawn, self.reach, self.beta), widths, 2 * boost)

    def _jump(self, drawn: Points, widths: Floats, boost: float) -> None:
        nodes, places, reach = better_places(self.network, drawn, boost, self.rng)
        outside = np.linalg.norm(places - self.centres[nodes], axis=1) > widths[nodes]
        nodes = nodes[outside]
        self.centres[nodes], self.reach[nodes] = places[outside], reach[outside]
        self.velocity[nodes] = 0.0


def _dot(first: Floats, second: Floats) -> Floats:
    return np.einsum("ij,ij->i", first, second)


def _tangent(vectors: Floats, positions: Floats) -> Floats:
    return vectors - positions * _dot(vectors, positions)[:, None]
