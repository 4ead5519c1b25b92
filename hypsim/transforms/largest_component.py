"""Connected components, and keeping the largest."""

import attrs
import numpy as np

from hypsim.arrays import Integers
from hypsim.compiled.search import label_components
from hypsim.network import Network
from hypsim.transforms.base import Transform


def component_labels(network: Network) -> Integers:
    """Each node's connected component, numbered from 0 in the order of their first nodes."""
    return network.shared("components", lambda: label_components(network.edges, network.nodes))


def largest_component_nodes(network: Network) -> Integers:
    """The nodes of the largest component, in order. In a tie it is the one with the first node."""
    labels = component_labels(network)
    return np.flatnonzero(labels == np.bincount(labels, minlength=1).argmax())


@attrs.frozen(kw_only=True)
class LargestComponent(Transform):
    """Keep the largest connected component. The model, and so each pair's probability, stays."""

    def apply(self, network: Network, rng: np.random.Generator) -> Network:
        return network.subgraph(largest_component_nodes(network))
