"""Hiding edges, to test how well they are predicted."""

from collections.abc import Container

import attrs
import numpy as np

from hypsim.arrays import Integers
from hypsim.component import number
from hypsim.errors import InputError
from hypsim.network import Network
from hypsim.transforms.base import Transform

FITTED = "fitted_to"
"""A key of `info`, and a word of `provides`: the model was inferred from these very edges."""


@attrs.frozen(kw_only=True)
class HoldOut(Transform):
    """Remove edges uniformly at random, and keep them aside for `link_prediction`.

    Put it before `embed`, which then never sees them.

    fraction: the share of the edges to remove.
    """

    fraction: float = attrs.field(default=0.1, validator=number(above=0, below=1))

    def provides(self, before: frozenset[str]) -> frozenset[str]:
        _refuse_leak(before)
        return before | {"hold_out"}

    def apply(self, network: Network, rng: np.random.Generator) -> Network:
        _refuse_leak(network.info)
        edges = network.edges
        hidden = rng.permutation(len(edges)) < round(self.fraction * len(edges))
        if not hidden.any():
            raise InputError(f"removes none of the {len(edges)} edges. Raise it.", "fraction")
        earlier = held_out_edges(network) if "hold_out" in network.node_data else edges[:0]
        # Later stages may drop and renumber nodes, so each node carries its present number.
        return network.replace(
            edges=edges[~hidden],
            data={**network.data, "hold_out": np.concatenate([earlier, edges[hidden]])},
            node_data={**network.node_data, "hold_out": np.arange(network.nodes)},
        )


def _refuse_leak(has: Container[str]) -> None:
    if FITTED in has:
        raise InputError("would hide edges that the embedding has seen. Put it before 'embed'.")


def held_out_edges(network: Network) -> Integers:
    """The removed edges whose two ends are still in the network, by its present numbers."""
    if "hold_out" not in network.node_data:
        raise InputError("no edges were held out. Add the transform 'hold_out' before 'embed'.")
    former, edges = network.node_data["hold_out"], network.data["hold_out"]
    present = np.full(max(former.max(initial=0), edges.max()) + 1, -1)
    present[former] = np.arange(network.nodes)
    edges = present[edges]
    return edges[edges.min(axis=1) >= 0]
