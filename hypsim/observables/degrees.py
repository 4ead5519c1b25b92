"""Observables of the degrees."""

from abc import ABC

import attrs
import numpy as np

from hypsim.arrays import Floats, Integers
from hypsim.compiled.neighbour_sums import degree_correlation, neighbour_sums
from hypsim.component import whole
from hypsim.machine import thread_map, threads
from hypsim.network import Network
from hypsim.observables.base import Observable
from hypsim.results import Curve

_EDGES_A_THREAD = 2**16
_MOST_SHARES = 8  # Each share keeps its own per-node arrays, and more gain little.


def edge_shares(network: Network) -> list[slice]:
    """The edges, cut into one run for each thread that is worth starting."""
    edges = len(network.edges)
    count = min(threads(), _MOST_SHARES, 1 + edges // _EDGES_A_THREAD)
    return [slice(edges * share // count, edges * (share + 1) // count) for share in range(count)]


def degree_counts(network: Network) -> Integers:
    """How many nodes have each degree, from 0 to the largest."""
    return network.shared("degree_counts", lambda: np.bincount(network.degrees))


@attrs.frozen(kw_only=True)
class DegreeCurve(Observable, ABC):
    """A curve over the degree k.

    bins_per_decade: group the degrees in logarithmic bins. By default each degree is a bin.
    """

    bins_per_decade: int | None = attrs.field(
        default=None, validator=whole(at_least=1, at_most=1000)
    )

    def binned(self, by_degree: Floats | Integers) -> tuple[Floats, Integers, Floats]:
        """Each bin's centre, its number of degrees, and its sum of an array indexed by degree.

        The bins do not depend on the network, so replicas share their centres.
        """
        top = len(by_degree)
        if self.bins_per_decade is None:
            limits = np.arange(top + 1)
        else:
            steps = np.arange(self.bins_per_decade * len(str(top)) + 1)
            powers = np.round(10.0 ** (steps / self.bins_per_decade), 4)
            limits = np.unique(np.append(0, np.ceil(powers).astype(int)))
            limits = limits[: np.searchsorted(limits, top) + 1]
        first, last = limits[:-1], limits[1:] - 1
        return np.sqrt(first * last), np.diff(limits), np.add.reduceat(by_degree, first)

    def mean_by_degree(self, network: Network, values: Floats, least: int, label: str) -> Curve:
        """The mean of per-node values in each bin that has nodes of degree `least` or more."""
        counts = degree_counts(network)
        counted = np.arange(len(counts)) >= least
        centres, _, nodes = self.binned(counts * counted)
        *_, totals = self.binned(np.bincount(network.degrees, values) * counted)
        filled = nodes > 0
        return Curve(centres[filled], totals[filled] / nodes[filled], "degree k", label)


@attrs.frozen(kw_only=True)
class MeanDegree(Observable):
    """The mean degree, 2M/N."""

    def measure(self, network: Network, rng: np.random.Generator) -> float:
        return 2 * len(network.edges) / max(network.nodes, 1)


@attrs.frozen(kw_only=True)
class DegreeDistribution(DegreeCurve):
    """The curve p(k): the share of nodes that have degree k. A bin gives its mean p(k)."""

    def measure(self, network: Network, rng: np.random.Generator) -> Curve:
        centres, widths, nodes = self.binned(degree_counts(network))
        return Curve(centres, nodes / (widths * network.nodes), "degree k", "p(k)", absent=0.0)


@attrs.frozen(kw_only=True)
class NeighbourDegree(DegreeCurve):
    """The curve k_NN(k): the mean degree of a node's neighbours, over the nodes of degree k ≥ 1."""

    def measure(self, network: Network, rng: np.random.Generator) -> Curve:
        edges, degrees = network.edges, network.degrees
        sums = thread_map(lambda share: neighbour_sums(edges[share], degrees), edge_shares(network))
        means = sum(sums) / np.maximum(degrees, 1)
        return self.mean_by_degree(network, means, 1, "mean neighbour degree")


@attrs.frozen(kw_only=True)
class Assortativity(Observable):
    """Pearson's correlation of the degrees at an edge's two ends. It is nan if none differ."""

    def measure(self, network: Network, rng: np.random.Generator) -> float:
        return degree_correlation(network.edges, network.degrees)
