"""Observables of what can reach what."""

import math

import attrs
import numpy as np

from hypsim.compiled.search import SOURCES_AT_ONCE, path_totals
from hypsim.component import whole
from hypsim.machine import thread_map
from hypsim.network import Network
from hypsim.observables.base import Observable
from hypsim.transforms.largest_component import component_labels


@attrs.frozen(kw_only=True)
class Components(Observable):
    """The number of connected components, and in `.largest` the largest one's share of the nodes.

    A node with no edges is a component.
    """

    def measure(self, network: Network, rng: np.random.Generator) -> dict[str, float]:
        sizes = np.bincount(component_labels(network))
        return {"": len(sizes), "largest": sizes.max(initial=0) / max(network.nodes, 1)}


@attrs.frozen(kw_only=True)
class PathLength(Observable):
    """The mean length of a shortest path, over the pairs that have one. It is nan if none has.

    sources: how many random nodes to search from. With as many as there are nodes, it is exact.
    """

    sources: int = attrs.field(default=128, validator=whole(at_least=1))

    def measure(self, network: Network, rng: np.random.Generator) -> float:
        linked = np.flatnonzero(network.degrees)
        if not len(linked):
            return math.nan
        sources = rng.choice(linked, min(self.sources, len(linked)), replace=False)
        batches = np.array_split(sources, math.ceil(len(sources) / SOURCES_AT_ONCE))
        starts, neighbours = network.adjacency
        totals = thread_map(lambda batch: path_totals(starts, neighbours, batch), batches)
        length, paths = map(sum, zip(*totals, strict=True))
        return length / paths
