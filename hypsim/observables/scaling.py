"""Curves on which self-similar networks of different sizes collapse."""

import attrs
import numpy as np

from hypsim.component import whole
from hypsim.network import Network
from hypsim.observables.base import Observable
from hypsim.observables.clustering import local_clustering
from hypsim.results import Curve

_X_LABEL = "rescaled degree k/⟨k⟩"


@attrs.frozen(kw_only=True)
class RescaledCurves(Observable):
    """Two curves against k/⟨k⟩, which renormalisation should leave as they are.

    `rescaled_curves.degrees` is the share of nodes with that degree or more, and
    `rescaled_curves.clustering` is the mean local clustering of the nodes of degree 2 or more.

    bins_per_decade: how finely k/⟨k⟩ is cut.
    """

    bins_per_decade: int = attrs.field(default=5, validator=whole(at_least=1, at_most=1000))

    def measure(self, network: Network, rng: np.random.Generator) -> dict[str, Curve]:
        linked, width = network.degrees > 0, 1 / self.bins_per_decade
        degrees = network.degrees[linked]
        steps = np.log10(degrees * (network.nodes / max(degrees.sum(), 1))) / width
        bins = np.floor(steps).astype(int)
        first = bins.min(initial=0)
        reaching = np.cumsum(np.bincount(bins - first)[::-1])[::-1]
        starts = 10 ** ((first + np.arange(len(reaching))) * width)
        filled, index, nodes = np.unique(bins[degrees > 1], return_inverse=True, return_counts=True)
        clustering = np.bincount(index, local_clustering(network)[linked][degrees > 1]) / nodes
        return {
            "degrees": Curve(starts, reaching / network.nodes, _X_LABEL, "share with k or more"),
            "clustering": Curve(10 ** ((filled + 0.5) * width), clustering, _X_LABEL, "clustering"),
        }
