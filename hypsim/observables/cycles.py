"""The densities of short chordless cycles."""

import math

import attrs
import numpy as np

from hypsim.arrays import Floats, Integers
from hypsim.compiled.cycles import edge_cycles
from hypsim.component import number
from hypsim.machine import thread_map, threads
from hypsim.network import Network
from hypsim.observables.base import Observable

CYCLES = ("triangles", "squares", "pentagons")
SAMPLES = 20_000


def inner_edges(network: Network) -> Integers:
    """The edges that could lie on a cycle: those whose ends both have another edge."""
    branching = network.degrees[network.edges] > 1
    return network.edges.compress(branching[:, 0] & branching[:, 1], axis=0)


def edge_densities(network: Network, edges: Integers) -> Floats:
    """The densities of the CYCLES at some inner edges, a row for each."""
    degrees, adjacency = network.degrees[edges], network.adjacency
    hub_first = np.where(degrees[:, :1] >= degrees[:, 1:], edges, edges[:, ::-1])
    order = np.argsort(hub_first[:, 0])
    pieces = np.array_split(hub_first[order], 4 * threads() - 3)
    densities = np.empty((len(edges), len(CYCLES)))
    densities[order] = np.concatenate(
        list(thread_map(lambda piece: edge_cycles(*adjacency, piece), pieces))
    )
    return densities


def some_edges(edges: Integers, most: float, rng: np.random.Generator) -> Integers:
    """All the edges, or a uniform sample of `most` of them."""
    return edges if len(edges) <= most else rng.choice(edges, int(most), replace=False)


@attrs.frozen(kw_only=True)
class Cycles(Observable):
    """The densities of triangles, chordless squares and chordless pentagons (Almagro et al.).

    Each is a mean, over the edges whose ends both have degree 2 or more, of the cycles through
    the edge over the most that the degrees allow. For an edge (u, v) in t triangles, that is
    min(k_u, k_v) − 1 triangles, (k_u − 1 − t)(k_v − 1 − t) squares, and Σ (k_a − 1)(k_b − 1)
    pentagons, summed over the unlinked a and b that are next to u alone and to v alone.

    The columns are `triangles`, `squares` and `pentagons`, each with its standard error from
    sampling, as in `squares_error`. With no such edge, all are 0.

    samples: the most edges to look at. With more, it takes a uniform sample. inf is always exact.
    """

    samples: float = attrs.field(default=SAMPLES, validator=number(at_least=2, infinite=True))

    def measure(self, network: Network, rng: np.random.Generator) -> dict[str, float]:
        edges = inner_edges(network)
        densities = edge_densities(network, some_edges(edges, self.samples, rng))
        count = len(densities)
        columns = {}
        for name, values in zip(CYCLES, densities.T, strict=True):
            columns[name] = values.sum() / max(count, 1)
            variance = values.var(ddof=1) * (1 / count - 1 / len(edges)) if count > 1 else 0.0
            columns[f"{name}_error"] = math.sqrt(variance)
        return columns
