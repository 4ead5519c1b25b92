"""Observables of the degrees."""

import attrs
import numpy as np

from hypsim.network import Network
from hypsim.observables.base import Observable


@attrs.frozen(kw_only=True)
class MeanDegree(Observable):
    """2M/N."""

    def measure(self, network: Network, rng: np.random.Generator) -> float:
        return 2 * len(network.edges) / network.nodes
