"""Sums over the pairs that are not linked, and the log-likelihood."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np

from hypsim.arrays import Array, Floats, Integers
from hypsim.compiled.embedding import are_linked
from hypsim.machine import thread_map
from hypsim.network import Network
from hypsim.sampling.sampler import sampler_for

Sum = TypeVar("Sum", float, Floats)

EXACT_UP_TO = 4000
_PAIRS_AT_ONCE = 2**16
_SAMPLED_PAIRS = 10**6


def linked(network: Network, pairs: Integers) -> Array:
    """Whether each pair is an edge."""

    def sorted_neighbours() -> Integers:
        rows = np.arange(network.nodes).repeat(network.degrees) << 32
        return np.sort(rows | network.adjacency[1]).astype(np.int32)

    neighbours = network.shared("sorted_neighbours", sorted_neighbours)
    return are_linked(network.adjacency[0], neighbours, pairs)


def sum_over_unlinked(
    network: Network, term: Callable[[Floats, Floats], Sum], rng: np.random.Generator
) -> Sum:
    """Sum `term(probabilities, how many pairs each stands for)` over the pairs with no edge.

    Above EXACT_UP_TO nodes the pairs are sampled in proportion to their probability. That is
    unbiased, and precise for terms that shrink with the probability.
    """
    model, positions, kappa = network.geometry()
    everyone = np.arange(network.nodes)
    if network.nodes > EXACT_UP_TO:
        boost = max(2.0, _SAMPLED_PAIRS / max(len(network.edges), network.nodes))
        pairs = sampler_for(model, positions, kappa).pairs(model, rng, boost)
        pairs = pairs[~linked(network, pairs)]
        chances = network.pair_probabilities(*pairs.T)
        return term(chances, 1 / np.minimum(boost * chances, 1.0))
    starts, neighbours = network.adjacency

    def exact(rows: Integers) -> Sum:
        first, last = rows[0], rows[-1] + 1
        wanted = rows[:, None] < everyone
        ends = neighbours[starts[first] : starts[last]]
        wanted[(rows - first).repeat(network.degrees[rows]), ends] = False
        chances = network.pair_probabilities(rows[:, None], everyone[first:])[wanted[:, first:]]
        return term(chances, np.ones(len(chances)))

    blocks = np.array_split(everyone, 1 + network.nodes**2 // _PAIRS_AT_ONCE)
    sums = thread_map(exact, blocks)
    return sum(sums, next(sums))


def log_likelihood(network: Network, rng: np.random.Generator) -> float:
    """Σ ln p over the edges, plus Σ ln(1 − p) over the other pairs."""

    def absent(chances: Floats, stands_for: Floats) -> float:
        with np.errstate(divide="ignore"):
            return float(np.sum(np.log1p(-chances) * stands_for))

    with np.errstate(divide="ignore"):
        present = float(np.log(network.pair_probabilities(*network.edges.T)).sum())
    return present + sum_over_unlinked(network, absent, rng)
