"""The edges within and between a network's communities, which block observables share."""

from abc import ABC

import attrs
import numpy as np

from hypsim.arrays import Array, Floats, Integers
from hypsim.calibration.expected import expected_blocks, sum_blocks
from hypsim.component import one_of
from hypsim.errors import InputError, suggest
from hypsim.network import Network
from hypsim.observables.base import Observable


@attrs.frozen(eq=False)
class Blocks:
    """Communities are numbered in the order of their labels. A label that no node has is none."""

    labels: Array
    within: Floats
    """The edges inside each community."""
    pairs: Integers
    """Two rows, with a column for each pair of communities that has edges."""
    between: Floats
    """Those pairs' edges."""

    @property
    def shares(self) -> Floats:
        """Each pair's B_uv (Eq. 32)."""
        return self.between / self.between.sum() if len(self.between) else self.between

    def by_community(self, values: Floats) -> Array:
        """For each community, the sum of a value over its pairs."""
        return np.bincount(self.pairs.ravel(), np.tile(values, 2), len(self.labels))

    def matrix(self, values: Floats) -> Floats:
        """The symmetric matrix of a value for each pair."""
        matrix = np.zeros((len(self.labels),) * 2)
        matrix[tuple(self.pairs)] = values
        return matrix + matrix.T


@attrs.frozen(kw_only=True)
class BlockObservable(Observable, ABC):
    """A measure of the edges between communities.

    source: "probabilities" counts the expected edges, and "edges" those of the graph.
    labels: the per-node array that gives the communities, such as a hierarchy's "level_1".
    """

    source: str = attrs.field(default="probabilities", validator=one_of("probabilities", "edges"))
    labels: str = "labels"

    def needs(self) -> frozenset[str]:
        return frozenset({self.source, self.labels})

    def way_to(self, need: str, has: frozenset[str]) -> str:
        if need == "probabilities":
            return 'Set source = "edges", to count the graph\'s own.'
        return super().way_to(need, has)

    def communities(self, network: Network) -> tuple[Array, Integers]:
        """The labels in order, and each node's index among them."""
        arrays = {
            key: values for key, values in network.node_arrays().items() if np.ndim(values) == 1
        }
        if self.labels not in arrays:
            raise InputError(
                f"the nodes have no {self.labels!r}. {suggest(self.labels, arrays)}", "labels"
            )
        labels = np.asarray(arrays[self.labels])
        return network.shared(
            ("communities", self.labels),
            lambda: np.unique(
                labels.astype(str) if labels.dtype == object else labels, return_inverse=True
            ),
        )

    def blocks(self, network: Network) -> Blocks:
        """The network's blocks, which are computed once for each source and labelling."""
        return network.shared(("blocks", self.source, self.labels), lambda: self._count(network))

    def _count(self, network: Network) -> Blocks:
        labels, groups = self.communities(network)
        if self.source == "edges":
            one, other = groups.take(network.edges.T)
            first, second, edges = sum_blocks(one, other, np.ones(len(one)))
        else:
            first, second, edges = expected_blocks(*network.geometry(), groups)
        apart = first != second
        within: Array = np.bincount(first[~apart], edges[~apart], len(labels))
        return Blocks(labels, within, np.stack([first[apart], second[apart]]), edges[apart])
