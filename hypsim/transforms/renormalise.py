"""Geometric renormalisation."""

import attrs
import numpy as np

from hypsim.arrays import Integers
from hypsim.component import whole
from hypsim.errors import InputError
from hypsim.network import Network
from hypsim.transforms.scales import (
    ScaleChange,
    additive_power,
    block_sums,
    distinct_edges,
    inherited,
    nearby_blocks,
    rescaled,
)


@attrs.frozen(kw_only=True)
class Renormalise(ScaleChange):
    """Merge blocks of nearby nodes, and link two blocks if any of their nodes are linked.

    This is the geometric renormalisation of García-Pérez et al., for any D. With b = min(β, D),
    a block has κ' = (Σ κ^(β/b))^(b/β), and lies at its nodes' mean position, weighted by κ^(β/b).
    With r nodes a block, R' = R / r^(1/D) and μ' = μ / r^(b/D).

    A block takes the label, name and node data of its node of largest κ, and `parent_nodes` is
    that node. `data["blocks"]` holds the block of each node that was merged. Blocks of a `size`
    are numbered by position.

    size: r, which is 2 by default. The last block may be smaller.
    by: in place of `size`, merge the nodes that share a value of "labels" or of some node data.
        After `branch`, "parent_nodes" undoes it.
    """

    size: int | None = attrs.field(default=None, validator=whole(at_least=1, at_most=2**31))
    by: str | None = None

    def __attrs_post_init__(self) -> None:
        if self.size is not None and self.by is not None:
            raise InputError("give only one of size and by.")

    def needs(self) -> frozenset[str]:
        return super().needs() | {self.by or "positions"}

    def rescale(self, network: Network, rng: np.random.Generator) -> Network:
        model, positions, kappa = network.geometry()
        power, blocks = additive_power(model), self._blocks(network)
        count = int(blocks.max()) + 1
        largest, heads = np.zeros(count), np.empty(count, int)
        np.maximum.at(largest, blocks, kappa)
        is_largest = kappa == largest[blocks]
        heads[blocks[is_largest]] = np.flatnonzero(is_largest)
        weights = np.divide(kappa, largest[blocks], np.ones(len(kappa)), where=~is_largest) ** power
        merged_kappa = largest * np.bincount(blocks, weights) ** (1 / power)
        centres = block_sums(blocks, weights[:, None] * positions)
        balanced = ~centres.any(axis=1)
        centres[balanced] = positions[heads[balanced]]
        return inherited(network, heads).replace(
            edges=distinct_edges(blocks[network.edges], count),
            positions=model.space.as_positions(centres),
            latent_degrees=merged_kappa,
            data={"blocks": blocks},
            model=rescaled(model, count / network.nodes, merged_kappa),
        )

    def _blocks(self, network: Network) -> Integers:
        if self.by is None:
            return nearby_blocks(network.geometry()[1], self.size or 2)
        values = network.node_arrays().get(self.by)
        if values is None or values.ndim != 1:
            raise InputError(f"the network has no single value of {self.by!r} for each node.", "by")
        return np.unique(values, return_inverse=True)[1]
