"""A hierarchy of communities, as ever coarser graphs."""

import attrs
import numpy as np

from hypsim.arrays import Array, Integers
from hypsim.compiled.embedding import merge_nodes
from hypsim.network import Network


@attrs.frozen(eq=False)
class Level:
    """A weighted graph, in compressed rows, whose nodes are groups of the network's."""

    starts: Integers
    neighbours: Integers
    weights: Array
    members: Array
    volumes: Array
    """The sum of each group's degrees."""

    @classmethod
    def of(cls, network: Network) -> "Level":
        """The finest level, where each node is alone."""
        (starts, neighbours), degrees = network.adjacency, network.degrees
        # A small node's few edges are its only routes, while hubs link from anywhere.
        weights = np.minimum(degrees.repeat(degrees), degrees[neighbours]) ** -0.5
        return cls(starts, neighbours, weights, np.ones(network.nodes), degrees.astype(float))

    def __len__(self) -> int:
        return len(self.members)

    @property
    def rows(self) -> Integers:
        """The node that each entry of `neighbours` is a neighbour of."""
        return np.arange(len(self)).repeat(np.diff(self.starts))

    def groups(self, rng: np.random.Generator) -> Integers:
        """Numbers for groups of two or more nodes. Small nodes choose first."""
        order = np.argsort(self.volumes * rng.uniform(1, 1.5, len(self)))
        heads = merge_nodes(self.starts, self.neighbours, self.weights, self.volumes, order)
        return np.unique(heads, return_inverse=True)[1]

    def merged(self, groups: Integers) -> "Level":
        """The level whose nodes are these groups."""
        count = groups.max() + 1
        first, second = groups[self.rows], groups[self.neighbours]
        between = first != second
        keys, entry = np.unique((first * count + second)[between], return_inverse=True)
        return Level(
            np.searchsorted(keys, np.arange(count + 1) * count),
            (keys % count).astype(np.int32),
            np.bincount(entry, self.weights[between]),
            np.bincount(groups, self.members),
            np.bincount(groups, self.volumes),
        )
