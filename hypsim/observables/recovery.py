"""How well positions give back known communities."""

import math
import warnings

import attrs
import numpy as np

from hypsim.arrays import Floats, Integers
from hypsim.component import whole
from hypsim.errors import InputError
from hypsim.network import Network
from hypsim.observables.base import Observable

_MOST_NODES = 10_000
_MOST_COMMUNITIES = 256


@attrs.frozen(kw_only=True)
class CommunityRecovery(Observable):
    """The adjusted Rand index between the labels and a k-means clustering of the positions.

    It is 1 if the two agree, near 0 by chance, and nan with fewer than two communities. k is the
    number of labels, up to 256. After `embed` it tells how well the embedding keeps communities
    that it never saw. Above 10,000 nodes it takes a sample of that many.

    restarts: how often k-means starts anew. The tightest clustering counts.
    """

    requires = ("positions", "labels")

    restarts: int = attrs.field(default=10, validator=whole(at_least=1))

    def measure(self, network: Network, rng: np.random.Generator) -> float:
        if network.positions is None or network.labels is None:
            raise InputError("needs a network with positions and labels.")
        some = rng.choice(network.nodes, min(network.nodes, _MOST_NODES), replace=False)
        names, labels = np.unique(network.labels[some], return_inverse=True)
        if len(names) > _MOST_COMMUNITIES:
            raise InputError(
                f"takes up to {_MOST_COMMUNITIES} communities, but there are {len(names):,} or "
                "more. Use coarser labels."
            )
        if len(names) < 2:
            return math.nan
        points = network.positions[some]
        coordinates = network.model.space.coordinates(points) if network.model else None
        points = points if coordinates is None else coordinates
        trials = (_k_means(points, len(names), rng) for _ in range(self.restarts))
        return adjusted_rand(labels, min(trials, key=lambda trial: trial[0])[1])


def _k_means(points: Floats, count: int, rng: np.random.Generator) -> tuple[float, Integers]:
    """A clustering's sum of squares, and each point's cluster."""
    from scipy.cluster.vq import kmeans2

    with warnings.catch_warnings(action="ignore"):  # Coincident points leave clusters empty.
        centres, clusters = kmeans2(points, count, iter=30, minit="++", seed=rng)
    return float(np.sum((points - centres[clusters]) ** 2)), clusters


def adjusted_rand(first: Integers, second: Integers) -> float:
    """Hubert and Arabie's agreement of two partitions, given as numbers from 0."""

    def pairs(groups: Integers) -> int:
        sizes = np.bincount(groups)
        return int(sizes @ (sizes - 1))

    one, other, both = pairs(first), pairs(second), pairs(first * (second.max() + 1) + second)
    chance = one * other / (len(first) * (len(first) - 1))
    room = (one + other) / 2 - chance
    return (both - chance) / room if room else 1.0
