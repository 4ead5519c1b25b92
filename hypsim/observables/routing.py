"""Greedy routing in hyperbolic space."""

import math

import attrs
import numpy as np

from hypsim.arrays import Floats, Integers
from hypsim.compiled.routing import FAILED, greedy_hops, shortest_hops
from hypsim.component import whole
from hypsim.errors import InputError
from hypsim.machine import thread_map
from hypsim.network import Network
from hypsim.observables.base import Observable
from hypsim.parts import Parts
from hypsim.spaces.sphere import Sphere

_EXACT_UP_TO = 1000
_DEFAULT_PAIRS = 10_000
_PAIRS_AT_ONCE = 2**17
_SAMPLED_PIECES = 8
_SEARCH_BUDGET = 2e4  # Edges followed for each sampled pair. A lattice would need all of them.


@attrs.frozen(kw_only=True)
class GreedyRouting(Observable):
    """The share of ordered pairs that greedy routing delivers, and the routes' `stretch`.

    Each hop goes to the neighbour nearest to the target in hyperbolic space. A route fails when
    it comes back to a node, so pairs in different components fail. The stretch is the mean, over
    delivered pairs, of the hops taken over the fewest possible.

    pairs: how many random pairs to route. With N(N−1) or more, every pair is routed once and the
        result is exact. By default it is exact up to 1,000 nodes, and takes 10,000 pairs above.
    """

    requires = ("edges", "positions", "radii")

    pairs: int | None = attrs.field(default=None, validator=whole(at_least=1))

    def check(self, parts: Parts) -> None:
        _require_sphere(parts.given.get("space"))

    def measure(self, network: Network, rng: np.random.Generator) -> dict[str, float]:
        nodes, places, (starts, neighbours) = network.nodes, _places(network), network.adjacency
        if nodes < 2:
            return {"": math.nan, "stretch": math.nan}
        count = self.pairs or (nodes**2 if nodes <= _EXACT_UP_TO else _DEFAULT_PAIRS)
        count = min(count, nodes * (nodes - 1))

        def route(targets: Integers, shifts: Integers, patience: float, budget: float) -> Floats:
            pairs = np.column_stack([(targets + shifts) % nodes, targets])
            hops = greedy_hops(starts, neighbours, places, pairs)
            arrived = hops != FAILED
            fewest = shortest_hops(starts, neighbours, pairs[arrived], patience, budget)
            stretches = hops[arrived][: len(fewest)] / fewest
            return np.array([arrived.sum(), stretches.sum(), len(stretches)])

        def every_source(targets: Integers) -> Floats:
            shifts = np.tile(np.arange(1, nodes), len(targets))
            return route(targets.repeat(nodes - 1), shifts, math.inf, math.inf)

        def sampled(piece: tuple[np.random.Generator, int]) -> Floats:
            own, size = piece
            targets, shifts = own.integers(nodes, size=size), own.integers(1, nodes, size)
            return route(targets, shifts, 1.0, _SEARCH_BUDGET * size)

        pieces = 1 + count // _PAIRS_AT_ONCE
        if count == nodes * (nodes - 1):
            totals = thread_map(every_source, np.array_split(np.arange(nodes), pieces))
        else:
            pieces = max(pieces, _SAMPLED_PIECES)
            sizes = [(count + piece) // pieces for piece in range(pieces)]
            totals = thread_map(sampled, zip(rng.spawn(pieces), sizes, strict=True))
        delivered, stretch, measured = np.sum(list(totals), axis=0)
        return {"": delivered / count, "stretch": stretch / measured if measured else math.nan}


def _require_sphere(space: object) -> None:
    if not isinstance(space, Sphere | None):
        raise InputError("needs positions on a sphere. Add the transform 'embed'.")


def _places(network: Network) -> Floats:
    model, given = network.model, network.parts.given
    _require_sphere(model.space if model else given.get("space"))
    if network.positions is None:
        raise InputError("needs positions. Add the transform 'embed'.")
    kernel = model.kernel if model else given.get("kernel")
    radii = network.radii * (kernel.zeta if kernel else 1.0)
    return np.column_stack([network.positions, radii, np.exp(-2 * radii)])
