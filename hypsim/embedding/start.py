"""First positions, which keep communities together and cover the sphere evenly.

The coarsest communities are placed by a Laplacian eigenmap. Each finer level starts at its
parents' places. Its nodes then move to shorten their edges, and are spread out again, in turns.
"""

from functools import cache

import numpy as np

from hypsim.arrays import Floats
from hypsim.compiled.embedding import neighbour_centres, squared_chords
from hypsim.compiled.vectors import normalise
from hypsim.embedding.communities import Level
from hypsim.machine import thread_map
from hypsim.network import Network
from hypsim.spaces.sphere import Sphere

_ROUNDS = 30
_CROWD = 4.0  # With less slack than this many nodes' room, nodes cling to one neighbour and tear.
_FIRST_SLACK = 10.0  # Early rounds see only long edges, and so mend the large scales first.
_MOST_TRIES = 8
_EDGES_FOR_TRIES = 200_000


def first_positions(network: Network, space: Sphere, rng: np.random.Generator) -> Floats:
    """The best of a few independent tries. The network must be connected."""
    finest = Level.of(network)
    slack = _slack(finest, space)
    ends = np.column_stack([finest.rows, finest.neighbours])
    tries = int(np.clip(_EDGES_FOR_TRIES // len(network.edges), 1, _MOST_TRIES))
    return min(
        thread_map(lambda own: _place(finest, space, own), rng.spawn(tries)),
        key=lambda tried: np.sum(finest.weights * np.log(squared_chords(tried, ends) + slack)),
    )


def _place(level: Level, space: Sphere, rng: np.random.Generator) -> Floats:
    few = 40 * 2 ** min(space.dimension, 3)
    # A level needs an eigenvector for each axis, besides the constant one.
    if len(level) > few and (groups := level.groups(rng)).max() > space.dimension + 2:
        positions = _place(level.merged(groups), space, rng)[groups]
    else:
        positions = _spread(_eigenmap(level, space, few, rng), level.members, rng)
    sizes = _sizes(level, space)[:, None]
    slack = _slack(level, space) * _CROWD ** (2 / space.dimension)
    for turn in range(_ROUNDS):
        early = 1 - turn / _ROUNDS
        loose = slack * _FIRST_SLACK**early
        centres = neighbour_centres(level.starts, level.neighbours, level.weights, loose, positions)
        # If all went the whole way at once, neighbours would only trade places.
        share = rng.random((len(level), 1)) * 2**early
        positions += share * (normalise(centres) - positions)
        positions += 0.05 * sizes * rng.standard_normal(positions.shape)
        positions = _spread(positions, level.members, rng)
    return positions


def _sizes(level: Level, space: Sphere) -> Floats:
    """The radius of each node's share of the sphere, by volume."""
    return (level.volumes / level.volumes.sum() * space.volume / space.unit_ball) ** (
        1 / space.dimension
    )


def _slack(level: Level, space: Sphere) -> Floats:
    """For each edge, the squared length below which it gains little by shrinking."""
    squares = _sizes(level, space) ** 2
    return squares[level.rows] + squares[level.neighbours]


def _eigenmap(level: Level, space: Sphere, few: int, rng: np.random.Generator) -> Floats:
    if len(level) > 4 * few:  # So many nodes hang on so few hubs that they have no other order.
        return space.sample(len(level), rng)
    laplacian = np.diag(np.bincount(level.rows, level.weights))
    laplacian[level.rows, level.neighbours] = -level.weights
    scale = level.volumes[:, None] ** -0.5
    vectors = np.linalg.eigh(scale * laplacian * scale.T)[1]
    return vectors[:, 1 : space.dimension + 2] + 1e-9 * space.sample(len(level), rng)


def _spread(vectors: Floats, members: Floats, rng: np.random.Generator) -> Floats:
    """Unit vectors in the same order, moved towards a uniform density of members.

    On the circle that is exact. Above it, the heights along a random set of axes get the
    distribution that a uniform density gives them.
    """

    def quantiles(values: Floats) -> Floats:
        order = np.argsort(values)
        below = np.empty(len(values))
        below[order] = np.cumsum(members[order])
        return (below - members / 2) / members.sum()

    axes = vectors.shape[1]
    if axes == 2:
        angles = 2 * np.pi * quantiles(np.arctan2(vectors[:, 1], vectors[:, 0]))
        return np.column_stack([np.cos(angles), np.sin(angles)])
    frame = np.linalg.qr(rng.standard_normal((axes, axes)))[0]
    heights = [np.interp(quantiles(row), *_heights(axes)) for row in normalise(vectors @ frame).T]
    return normalise(np.column_stack(heights) @ frame.T + 1e-12)


@cache
def _heights(axes: int) -> tuple[Floats, Floats]:
    """Quantiles of one coordinate of a uniform unit vector, and their values."""
    angles = np.linspace(0, np.pi, 513)
    density = np.sin((angles[1:] + angles[:-1]) / 2) ** (axes - 2)
    return np.append(0, np.cumsum(density) / density.sum()), -np.cos(angles)
