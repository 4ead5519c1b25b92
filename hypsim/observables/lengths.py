"""The lengths of edges in the similarity space."""

import math
from typing import ClassVar

import attrs
import numpy as np

from hypsim.component import number, whole
from hypsim.machine import thread_map
from hypsim.network import Network
from hypsim.observables.base import Observable
from hypsim.results import Curve, Measured

_EDGES_AT_ONCE = 2**16


@attrs.frozen(kw_only=True)
class EdgeLengths(Observable):
    """The density of the distance between linked nodes: on a sphere, the angle θ.

    The column `.mean` is the mean length. With no edges, the density and the mean are 0.

    bins: the number of equal bins.
    longest: where the bins end. Longer edges still count in the mean and the normalisation.
    """

    requires: ClassVar[tuple[str, ...]] = ("edges", "positions")

    bins: int = attrs.field(default=100, validator=whole(at_least=1, at_most=10**6))
    longest: float = attrs.field(default=math.pi, validator=number(above=0))

    def measure(self, network: Network, rng: np.random.Generator) -> Measured:
        space = network.model.space if network.model else network.parts.space
        positions, edges = np.asarray(network.positions), network.edges

        def tally(first: int) -> tuple[np.ndarray, float]:
            ends = positions.take(edges[first : first + _EDGES_AT_ONCE].T, axis=0)
            lengths = space.distance(*ends)
            return np.histogram(lengths, self.bins, (0, self.longest))[0], lengths.sum()

        count, width = max(len(edges), 1), self.longest / self.bins
        counts, totals = zip(*thread_map(tally, range(0, count, _EDGES_AT_ONCE)), strict=True)
        middles = (np.arange(self.bins) + 0.5) * width
        density = Curve(middles, sum(counts) / (count * width), "angle θ", "density")
        return {"": density, "mean": sum(totals) / count}
