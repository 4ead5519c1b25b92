"""Moving nodes to distant neighbours, which no gradient step would reach."""

import numpy as np

from hypsim.arrays import Array, Floats, Integers
from hypsim.compiled.vectors import normalise
from hypsim.embedding.evidence import Evidence, Points, draw_pairs
from hypsim.embedding.likelihood import linked
from hypsim.network import Network

_SHARE = 0.5  # Each jump is judged as if no other node moved.
_MARGIN = 1.0  # The least gain in log-likelihood, since the estimate of it is noisy.
_DAMPING = 2.0


def better_places(
    network: Network, points: Points, boost: float, rng: np.random.Generator
) -> tuple[Integers, Floats, Floats]:
    """Nodes that are likelier beside a random neighbour, with their positions and reach there.

    Each candidate gets a ghost at its new place, so one draw of pairs weighs both places.
    """
    nodes, (starts, neighbours) = network.nodes, network.adjacency
    movers = np.flatnonzero(rng.random(nodes) < _SHARE)
    hosts = neighbours[starts[movers] + rng.integers(network.degrees[movers])]
    scatter = 0.5 * np.exp(np.minimum(points.reach[movers] + points.reach[hosts], 0.0))
    places = points.positions[hosts]
    places = normalise(places + scatter[:, None] * rng.standard_normal(places.shape))
    owners = np.concatenate([np.arange(nodes), movers])
    both = Points(np.concatenate([points.positions, places]), points.reach[owners], points.beta)

    # A ghost is always the second of its pair, and meets only real nodes other than its owner.
    ghosts = np.zeros(nodes, int)
    ghosts[movers] = np.arange(nodes, len(owners))
    far_ends = ghosts.repeat(network.degrees)
    ghost_edges = np.column_stack([neighbours, far_ends]).compress(far_ends > 0, axis=0)
    one, other = draw_pairs(both, boost, rng).T
    pairs = np.column_stack([np.minimum(one, other), np.maximum(one, other)])
    owned = owners.take(pairs)
    counted = (pairs[:, 0] < nodes) & (owned[:, 0] != owned[:, 1]) & ~linked(network, owned)
    edges = np.concatenate([network.edges, ghost_edges])
    evidence = Evidence.of(both, edges, pairs.compress(counted, axis=0), boost)
    first, second = evidence.pairs.T.copy()

    def totals(terms: Floats) -> Array:
        as_first = np.bincount(first, terms * (second < nodes), len(owners))
        return as_first + np.bincount(second, terms, len(owners))

    # A denser place calls for less reach, so compare the places after a Newton step in that.
    surprise, information = map(totals, evidence.slopes())
    information += _DAMPING
    step = np.clip(surprise / information, -1, 1)
    loss = totals(evidence.losses()) - step * (surprise - step * information / 2)
    better = loss[movers] - loss[nodes:] > _MARGIN
    reach = (both.reach + step / points.beta)[nodes:]
    return movers[better], places[better], reach[better]
