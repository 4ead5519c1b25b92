"""Observables of the triangles."""

import attrs
import numpy as np

from hypsim.arrays import Floats, Integers
from hypsim.compiled.triangles import count_triangles, fill, lay_out, orient, rank_by_degree
from hypsim.machine import thread_map
from hypsim.network import Network
from hypsim.observables.base import Observable
from hypsim.observables.degrees import DegreeCurve, degree_counts, edge_shares
from hypsim.results import Curve


def triangles(network: Network) -> Integers:
    """How many triangles each node is in."""
    return network.shared("triangles", lambda: _count(network))


def local_clustering(network: Network) -> Floats:
    """The share of each node's pairs of neighbours that are linked, or 0 below degree 2."""
    return network.shared(
        "local_clustering", lambda: triangles(network) / np.maximum(_wedges(network.degrees), 1)
    )


def _wedges(degrees: Integers) -> Integers:
    return degrees * (degrees - 1) >> 1


def _count(network: Network) -> Integers:
    """Point each edge at its end of higher degree, which leaves even a hub a short list."""
    edges, shares = network.edges, edge_shares(network)
    turns = range(len(shares))
    ranks = rank_by_degree(network.degrees, degree_counts(network))

    arcs = np.empty(edges.shape, np.uint32)
    cursors = np.zeros((len(turns), network.nodes), np.uint32 if len(edges) < 2**32 else np.uint64)
    list(thread_map(lambda i: orient(edges[shares[i]], ranks, arcs[shares[i]], cursors[i]), turns))
    starts = lay_out(cursors)
    heads = np.empty(len(edges), np.uint32)
    list(thread_map(lambda i: fill(arcs[shares[i]], cursors[i], heads), turns))

    tallies = np.zeros(cursors.shape, np.int64)
    list(thread_map(lambda i: count_triangles(starts, heads, i, len(turns), tallies[i]), turns))
    return tallies.sum(axis=0).take(ranks) >> 1


@attrs.frozen(kw_only=True)
class Clustering(Observable):
    """The mean local clustering coefficient. A node of degree below 2 counts as 0."""

    def measure(self, network: Network, rng: np.random.Generator) -> float:
        return float(local_clustering(network).sum()) / max(network.nodes, 1)


@attrs.frozen(kw_only=True)
class Transitivity(Observable):
    """3 × triangles / paths of two edges, or 0 if there is no such path."""

    def measure(self, network: Network, rng: np.random.Generator) -> float:
        return int(triangles(network).sum()) / max(int(_wedges(network.degrees).sum()), 1)


@attrs.frozen(kw_only=True)
class ClusteringByDegree(DegreeCurve):
    """The curve c(k): the mean local clustering of the nodes of degree k ≥ 2."""

    def measure(self, network: Network, rng: np.random.Generator) -> Curve:
        return self.mean_by_degree(network, local_clustering(network), 2, "clustering c(k)")
