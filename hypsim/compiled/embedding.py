"""The inner loops of the embedder. Graphs are compressed rows, and positions are unit vectors."""

import numpy as np

from hypsim.arrays import Floats, Integers
from hypsim.compiled.jit import fast_jit, inline, jit

_TINY = 1e-30


@inline
def _square(positions: Floats, one: int, other: int) -> float:
    total = 0.0
    for axis in range(positions.shape[1]):
        total += (positions[one, axis] - positions[other, axis]) ** 2
    return total


@jit
def merge_nodes(
    starts: Integers, neighbours: Integers, weights: Floats, volumes: Floats, order: Integers
) -> Integers:
    """Each node's group. In turn, each lone node joins the group most tied to it for its volume."""
    groups, volumes = np.arange(len(order)), volumes.copy()
    joined = np.zeros(len(order), np.bool_)
    ties = np.zeros(len(order))
    for node in order:
        if joined[node]:
            continue
        for edge in range(starts[node], starts[node + 1]):
            ties[groups[neighbours[edge]]] += weights[edge]
        best, most = node, 0.0
        for edge in range(starts[node], starts[node + 1]):
            group = groups[neighbours[edge]]
            if ties[group] > most * volumes[group]:
                best, most = group, ties[group] / volumes[group]
            ties[group] = 0.0
        groups[node], joined[best] = best, True
        volumes[best] += volumes[node]
    return groups


@fast_jit
def neighbour_centres(
    starts: Integers, neighbours: Integers, weights: Floats, slack: Floats, positions: Floats
) -> Floats:
    """For each node, the direction of a place that lowers its Σ weight × ln(chord² + slack).

    It is a mean of the neighbours in which distant ones count for little.
    """
    centres = np.zeros_like(positions)
    for node in range(len(positions)):
        for edge in range(starts[node], starts[node + 1]):
            other = np.uint32(neighbours[edge])
            pull = weights[edge] / (_square(positions, node, other) + slack[edge])
            for axis in range(positions.shape[1]):
                centres[node, axis] += pull * positions[other, axis]
    return centres


@jit
def are_linked(starts: Integers, neighbours: Integers, pairs: Integers) -> Integers:
    """Whether each pair is an edge. Each node's neighbours must be sorted."""
    linked = np.empty(len(pairs), np.bool_)
    for pair in range(len(pairs)):
        one, other = pairs[pair, 0], pairs[pair, 1]
        if starts[one + 1] - starts[one] > starts[other + 1] - starts[other]:
            one, other = other, one
        low, size = starts[one], starts[one + 1] - starts[one]
        while size > 1:
            half = size >> 1
            low += half * (neighbours[np.uint64(low + half)] <= other)
            size -= half
        linked[pair] = size > 0 and neighbours[low] == other
    return linked


@fast_jit
def squared_chords(positions: Floats, pairs: Integers) -> Floats:
    """Each pair's squared chord, which is kept above 0."""
    squares = np.empty(len(pairs))
    for pair in range(len(pairs)):
        one, other = np.uint64(pairs[pair, 0]), np.uint64(pairs[pair, 1])
        squares[pair] = _square(positions, one, other) + _TINY
    return squares


@fast_jit
def gather_pulls(
    positions: Floats,
    blur: Floats,
    pairs: Integers,
    angles: Floats,
    surprise: Floats,
    information: Floats,
) -> tuple[Floats, Floats, Floats]:
    """Each node's sums over its pairs: of surprise × ∇(−ln θ), surprise, and information.

    Only a pull's tangent part has a meaning. The nodes' `blur` is added to θ², which bounds it.
    """
    pulls = np.zeros_like(positions)
    surprises, informations = np.zeros(len(positions)), np.zeros(len(positions))
    for pair in range(len(pairs)):
        one, other = np.uint64(pairs[pair, 0]), np.uint64(pairs[pair, 1])
        angle, square = angles[pair], _square(positions, one, other)
        sine = np.sqrt((square + _TINY) * max(1 - square / 4, 1e-12))
        strength = surprise[pair] * angle / (sine * (angle**2 + blur[one] + blur[other]))
        for axis in range(positions.shape[1]):
            pull = strength * (positions[other, axis] - positions[one, axis])
            pulls[one, axis] += pull
            pulls[other, axis] -= pull
        surprises[one] += surprise[pair]
        surprises[other] += surprise[pair]
        informations[one] += information[pair]
        informations[other] += information[pair]
    return pulls, surprises, informations
