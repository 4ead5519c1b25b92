"""Exact preferential attachment, with a kernel as the weight f(θ)."""

import numpy as np

from hypsim.arrays import Floats, Integers
from hypsim.compiled.attachment import (
    FAILURES,
    FOUND,
    NODE,
    Attraction,
    Growth,
    attach,
    attach_by_degree,
    link_cells,
)
from hypsim.compiled.tree import LEAF, Tree, build_tree
from hypsim.kernels.model import Model, Pairs
from hypsim.sampling.bounds import SLACK, BoundTables, false_bound, layer_tables
from hypsim.sampling.layers import tree_coordinates

_NODES_AT_ONCE = 2**16  # Compiled code cannot be interrupted, so it works in short runs.
_DEEPER = 20  # Octaves added below the static sampler's table, to part near from coincident nodes.
_KAPPA = np.array(1.0)


def attach_nodes(
    model: Model,
    positions: Floats,
    fitness: Floats | None,
    targets: Integers,
    rng: np.random.Generator,
) -> None:
    """Fill in each node's row of older `targets`, in the order of drawing.

    The first m + 1 rows hold the first links. The others start as −1, and keep it for each link
    that finds no node in range.
    """
    seed = rng.integers(2**64, dtype=np.uint64)
    located = tree_coordinates(model.space, positions)
    attraction = located and _tabulate(model, located[1], len(positions))
    if not (located and attraction):
        _attach_directly(model, positions, fitness, targets, rng)
    elif fitness is None and _is_flat(attraction):
        attach_by_degree(targets, seed)
    else:
        tree = build_tree(located[0], np.zeros(len(positions), np.uint8), np.ones(len(positions)))
        growth = _start(tree, fitness, targets)
        while growth.cursor[NODE] < len(positions):
            stop = min(int(growth.cursor[NODE]) + _NODES_AT_ONCE, len(positions))
            count, level = attach(tree, attraction, growth, stop, seed)
            if count:
                _decide(model, positions, tree, growth, count, level, rng)


def _weights(model: Model, position: Floats, others: Floats) -> Floats:
    return model.weights(model.space.distance(position, others), _KAPPA, _KAPPA)


def _choose(weights: Floats, pulls: Floats, count: int, rng: np.random.Generator) -> Integers:
    """Up to `count` draws by weight × pull without replacement. Infinite weights come first."""
    times = np.log(rng.standard_exponential(len(pulls))) - np.log(pulls)
    with np.errstate(divide="ignore"):
        times -= np.minimum(np.log(weights), 1e4)
    first = np.argpartition(times, min(count, len(times)) - 1)[:count]
    return first[np.argsort(times[first])][: np.count_nonzero(weights)]


def _attach_directly(
    model: Model,
    positions: Floats,
    fitness: Floats | None,
    targets: Integers,
    rng: np.random.Generator,
) -> None:
    """Weigh every older node for each newborn, in quadratic time."""
    nodes, links = targets.shape
    degrees = np.full(nodes, links)
    for node in range(links + 1, nodes):
        pulls = np.maximum(degrees[:node], 1.0) * (1.0 if fitness is None else fitness[:node])
        chosen = _choose(_weights(model, positions[node], positions[:node]), pulls, links, rng)
        targets[node, : len(chosen)] = chosen
        degrees[chosen] += 1
        degrees[node] = len(chosen)


def _tabulate(model: Model, longest: float, nodes: int) -> Attraction | None:
    """Bounds so close that few draws fall between them, or None if the kernel has no bound."""
    probed = layer_tables(model, longest, np.ones((1, 2, 2)))
    if probed is None:
        return None
    bits = int(np.clip(nodes.bit_length() - 5, 52 - probed.shift, 10))
    finer = probed.shift - (52 - bits)
    first = max((probed.first << finer) - (_DEEPER << bits), 1)
    blank = np.empty((1, ((probed.first + probed.upper.shape[1]) << finer) - first))
    chords = np.sqrt(BoundTables(52 - bits, first, blank, blank).edges)
    distances = model.space.distance_range(chords[:-1] * (1 - SLACK), chords[1:] * (1 + SLACK))
    low, high = (Pairs(model, *np.broadcast_arrays(end, _KAPPA, _KAPPA)) for end in distances)
    upper = model.bounds(low, high)
    assert upper is not None
    farthest = model.weights(high.distance, _KAPPA, _KAPPA)
    if (excess := farthest > upper * (1 + SLACK) + 1e-300).any():
        raise false_bound(model, high.describe(int(excess.argmax())))
    lower = farthest if model.kernel.monotone else np.zeros_like(upper)
    coarser = max(bits - 4, 0)  # Cells need no close bound, and a small table stays in cache.
    envelope = np.maximum.accumulate(upper[::-1])[::-1][:: 1 << coarser].copy()
    singular = bool(np.isinf(model.weights(np.zeros(1), _KAPPA, _KAPPA)[0]))
    return Attraction(
        52 - bits, first, np.column_stack([lower, upper]), coarser, envelope, singular
    )


def _is_flat(attraction: Attraction) -> bool:
    return bool(0 < attraction.limits.min() == attraction.limits.max())


def _start(tree: Tree, fitness: Floats | None, targets: Integers) -> Growth:
    nodes, links = targets.shape
    point_of = np.empty(nodes, np.int32)
    point_of[tree.order] = np.arange(nodes, dtype=np.int32)
    first = targets[: links + 1]
    first[first >= 0] = point_of[first[first >= 0]]
    stats = np.zeros((nodes, 2))
    # No pull is below 1, so that no weight times a pull rounds to zero.
    stats[:, 0] = 1.0 if fitness is None else fitness[tree.order] / fitness.min()
    parent, leaf_of = np.zeros(len(tree.child), np.int32), np.empty(nodes, np.int32)
    link_cells(tree, parent, leaf_of)
    return Growth(
        cursor=np.zeros(4, np.int64),
        targets=targets,
        point_of=point_of,
        leaf_of=leaf_of,
        parent=parent,
        sums=np.zeros(len(parent)),
        pulls=np.zeros(nodes + LEAF),
        stats=stats,
        cover=np.empty(nodes + 1, np.int64),
        bounds=np.empty(nodes + 1),
        totals=np.empty(nodes + 1),
        queue=np.empty((2, len(parent) + 2), np.int64),
        queued=np.empty((len(parent), 2)),
    )


def _decide(
    model: Model,
    positions: Floats,
    tree: Tree,
    growth: Growth,
    count: int,
    level: float,
    rng: np.random.Generator,
) -> None:
    """Settle with the kernel itself what `attach` has handed back."""
    cursor, points = growth.cursor, ~growth.cover[:count]
    weights = _weights(model, positions[cursor[NODE]], positions[tree.order[points]])
    free = growth.targets[cursor[NODE], cursor[FOUND] :]
    if level < 0:
        chosen = _choose(weights, growth.pulls[points], len(free), rng)
        free[: len(chosen)] = points[chosen]
        cursor[FOUND] += len(free)
    elif level < weights[0]:
        free[0] = points[0]
        cursor[FOUND] += 1
        cursor[FAILURES] = 0
    else:
        cursor[FAILURES] += 1
