"""Geometric branching growth."""

import math
from collections.abc import Collection
from itertools import count

import attrs
import numpy as np

from hypsim.arrays import Array, Floats, Integers
from hypsim.component import number, whole
from hypsim.errors import InputError
from hypsim.machine import memory, thread_map
from hypsim.network import Network
from hypsim.sampling.sampler import sampler_for
from hypsim.transforms.scales import (
    ScaleChange,
    additive_power,
    block_sums,
    distinct_edges,
    inherited,
    nearby_blocks,
    rescaled,
)

_NEIGHBOURHOOD = 16  # The nodes from which a local density is taken.
_EDGES_AT_ONCE = 2**13


@attrs.frozen(kw_only=True)
class Branch(ScaleChange):
    """Split nodes in two, layer after layer: the inverse of `renormalise`.

    This is the geometric branching growth of Zheng et al., for any D. With b = min(β, D), two
    children share their parent's κ^(β/b) as two stable variables share their sum, and land on
    either side of it. Each edge passes to one or more pairs of children, by their probabilities.
    Siblings link with theirs.

    The node data `level_1`, `level_2` and so on hold each node's ancestor in the network that was
    given, in the first layer, and so on. Levels that the network has already come first.
    `parent_nodes` is the ancestor in the given network, and so is `labels` if there were none.

    layers: how many times to split.
    probability: the chance that a node splits in a layer.
    inflation: after each layer, μ is multiplied by this and the edges that it adds are drawn. At
        1 the mean degree falls if γ < 3, and renormalising by ancestry returns the parent.
    """

    layers: int = attrs.field(default=1, validator=whole(at_least=1, at_most=200))
    probability: float = attrs.field(default=1.0, validator=number(above=0, at_most=1))
    inflation: float = attrs.field(default=1.0, validator=number(at_least=1, at_most=10))

    def provides(self, before: frozenset[str]) -> frozenset[str]:
        return super().provides(before) - {"names"} | {"labels", *self._levels(before)}

    def rescale(self, network: Network, rng: np.random.Generator) -> Network:
        model, positions, _ = network.geometry()
        power = additive_power(model)
        spacing = np.minimum(_local_spacing(positions) * model.radius, 1.0)
        layer, ancestry = network, [np.arange(network.nodes, dtype=np.int32)]
        for left in range(self.layers, 0, -1):
            self._check_memory(layer, left)
            splits = rng.random(layer.nodes) < self.probability
            children = _children(layer, splits, spacing[ancestry[0]], power, rng)
            ancestry = [level.repeat(1 + splits) for level in ancestry]
            ancestry.append(np.arange(children.nodes, dtype=np.int32))
            layer = children.replace(edges=_child_edges(layer.edges, children, splits, rng))
            if self.inflation > 1:
                layer = _inflated(layer, self.inflation, rng)
        grown = inherited(network, ancestry[0])
        levels = dict(zip(self._levels(network.node_data), ancestry[:-1], strict=True))
        return grown.replace(
            edges=layer.edges,
            positions=layer.positions,
            latent_degrees=layer.latent_degrees,
            labels=ancestry[0] if grown.labels is None else grown.labels,
            names=None,
            node_data={**grown.node_data, **levels},
            model=layer.model,
        )

    def _levels(self, taken: Collection[str]) -> list[str]:
        free = (key for level in count(1) if (key := f"level_{level}") not in taken)
        return [next(free) for _ in range(self.layers)]

    def _check_memory(self, network: Network, left: int) -> None:
        """It is asked before each layer, as the mean degree can rise by more than the inflation."""
        growth = (1 + self.probability) ** left
        node_bytes = 100 + 8 * self.layers + 48 * network.geometry()[1].shape[1]
        edges = len(network.edges) * self.inflation**left
        if growth * (network.nodes * node_bytes + 48 * edges) > memory():
            raise InputError(
                f"would give about {growth * network.nodes:.3g} nodes, whose network will not "
                "fit in memory. Ask for fewer layers, or less inflation.",
                "layers",
            )


def _local_spacing(positions: Floats) -> Floats:
    """The side of a cube that holds one node, at the density around each node."""
    dimension = positions.shape[1] - 1
    blocks = nearby_blocks(positions, _NEIGHBOURHOOD)
    sizes = np.bincount(blocks)
    offsets = positions - (block_sums(blocks, positions) / sizes[:, None])[blocks]
    variance = block_sums(blocks, offsets**2).sum(axis=1) / np.maximum(sizes - 1, 1)
    spacing = np.sqrt(12 * variance / dimension) / sizes ** (1 / dimension)
    return np.where(sizes > 1, spacing, np.inf)[blocks]


def _log_shares(kappa: Floats, power: float, rng: np.random.Generator) -> Floats:
    """For each node, the logs of its two children's shares of z = κ^power.

    The one-sided stable law with the nodes' variance of ln z is fitted. Pairs are drawn from it,
    and given to the nodes in the order of their sums.
    """
    spread = power * np.log(kappa[kappa > 0]).std() if kappa.any() else 0.0
    alpha = min(1 / math.sqrt(1 + 6 * (spread / math.pi) ** 2), 1 - 1e-9)
    # Kanter's formula, in logarithms, because z overflows when β is large.
    angle = math.pi * (1 - rng.random((len(kappa), 2)))
    tilt = np.log(np.sin((1 - alpha) * angle) / rng.standard_exponential(angle.shape))
    log_z = np.log(np.sin(alpha * angle)) + ((1 - alpha) * tilt - np.log(np.sin(angle))) / alpha
    log_odds = np.empty(len(kappa))
    log_odds[np.argsort(kappa)] = np.subtract(*log_z.T)[np.argsort(np.logaddexp(*log_z.T))]
    return -np.logaddexp(0, np.column_stack([-log_odds, log_odds]))


def _children(
    parent: Network, splits: Array, spacing: Floats, power: float, rng: np.random.Generator
) -> Network:
    """The next layer's nodes. Their weighted mean position is exactly their parent's."""
    model, positions, kappa = parent.geometry()
    dimension = model.space.dimension
    log_shares = np.where(splits[:, None], _log_shares(kappa, power, rng), [0.0, -np.inf])
    born = np.column_stack([np.ones(parent.nodes, bool), splits])
    child_kappa = (kappa[:, None] * np.exp(log_shares / power))[born]
    model = rescaled(model, len(child_kappa) / parent.nodes, child_kappa)

    # Siblings are about as far apart as the nodes that `renormalise` would pair.
    apart = (2 * rng.standard_exponential(parent.nodes) / model.space.unit_ball) ** (1 / dimension)
    apart = np.minimum(apart * spacing / model.radius, 1.0)
    aside: Floats = rng.standard_normal(positions.shape)
    aside -= np.einsum("ij,ij->i", aside, positions)[:, None] * positions
    aside = model.space.as_positions(aside)
    sines = (apart[:, None] * np.exp(log_shares[:, ::-1]) * [1, -1])[born][:, None]
    positions, aside = (rows.repeat(1 + splits, axis=0) for rows in (positions, aside))
    positions = np.sqrt(1 - sines**2) * positions + sines * aside
    return Network(
        nodes=len(positions), positions=positions, latent_degrees=child_kappa, model=model
    )


def _child_edges(
    edges: Integers, children: Network, splits: Array, rng: np.random.Generator
) -> Integers:
    """Link siblings by their probability, and linked nodes' children given that some pair links."""
    eldest = np.cumsum(1 + splits) - 1 - splits
    siblings = eldest[splits, None] + np.arange(2)
    siblings = siblings[rng.random(len(siblings)) < children.pair_probabilities(*siblings.T)]
    pieces = np.array_split(edges, 1 + len(edges) // _EDGES_AT_ONCE)

    def passed_on(work: tuple[Integers, np.random.Generator]) -> Integers:
        (one, other), own = work[0].T, work[1]
        younger = np.array([[0, 0, 1, 1], [0, 1, 0, 1]])[..., None]
        born = (younger[0] <= splits[one]) & (younger[1] <= splits[other])
        first, second = eldest[one] + younger[0] * born, eldest[other] + younger[1] * born
        # The floor lets an edge that its model deems impossible pass on too.
        chances = np.maximum(children.pair_probabilities(first, second), 1e-200) * born
        linked = at_least_one(chances, own)
        return np.column_stack([first[linked], second[linked]])

    work = zip(pieces, rng.spawn(len(pieces)), strict=True)
    return np.concatenate([siblings, *thread_map(passed_on, work)])


def at_least_one(chances: Floats, rng: np.random.Generator) -> Array:
    """Independent trials down each column, given that one or more of the column's succeed."""
    with np.errstate(divide="ignore"):
        any_so_far = -np.expm1(np.cumsum(np.log1p(-chances), axis=0))
    first = np.sum(any_so_far < (1 - rng.random(chances.shape[1])) * any_so_far[-1], axis=0)
    row = np.arange(len(chances))[:, None]
    return (row == first) | ((row > first) & (rng.random(chances.shape) < chances))


def _inflated(network: Network, inflation: float, rng: np.random.Generator) -> Network:
    """Raise μ, and link each unlinked pair with probability (p' − p) / (1 − p)."""
    model, positions, kappa = network.geometry()
    raised = attrs.evolve(model, mu=model.mu * inflation)
    sampler = sampler_for(raised, positions, kappa)
    drawn = sampler.edges(raised, rng)
    before, after = sampler.weights(model, drawn), sampler.weights(raised, drawn)
    added = drawn[rng.random(len(drawn)) * after * (1 - before) < after - before]
    edges = distinct_edges(np.concatenate([network.edges, added]), network.nodes)
    return network.replace(edges=edges, model=raised)
