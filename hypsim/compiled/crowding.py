"""The positions of geometric preferential attachment, in near-linear time.

Node t picks one of t uniform candidates by the weight w = Λ + the number of caps that cover it.
That is a race, in which a candidate's time U has the density w e^(−wU). Up to the time 1/W, where W
is the mean of w, this is a uniform time and a position drawn by w, kept with chance e^(−wU). So the
candidates can be made in order of time, and the first that is kept wins.
"""

from typing import NamedTuple

import numpy as np

from hypsim.arrays import Floats
from hypsim.compiled.jit import inline, jit


class Caps(NamedTuple):
    """When t is born, the cap around s holds the share `sizes[s] × shrink[t]` of the sphere."""

    sizes: Floats
    totals: Floats
    """The running sums of `sizes`."""
    shrink: Floats
    angles: Floats
    """The radii of the caps whose shares are the D-th powers of even steps from 0 to 1."""


@jit
def crowd(positions: Floats, caps: Caps, base: float, rng: np.random.Generator) -> None:
    """Move each node but the first to where it chooses to be. `base` is Λ."""
    axes = positions.shape[1]
    winner = np.empty(axes)
    for node in range(1, len(positions)):
        mean = base + caps.totals[node - 1] * caps.shrink[node]
        elapsed, left, won = 0.0, node + 1, False
        while left and not won:
            elapsed -= (1 - elapsed) * np.expm1(-rng.standard_exponential() / left)
            left -= 1
            level = (rng.random() * mean - base) / caps.shrink[node]
            owner = -1 if level < 0 else min(np.searchsorted(caps.totals, level), node - 1)
            _scatter(positions, caps, node, owner, rng)
            won = _waits(positions, caps, base, node, elapsed / mean, rng)
        if won:
            continue
        # All times passed 1/W, which is rare but for the first nodes. The race starts afresh.
        total = 0.0
        for _ in range(node + 1):
            _scatter(positions, caps, node, -1, rng)
            while not _waits(positions, caps, base, node, 1 / mean, rng):
                _scatter(positions, caps, node, -1, rng)
            weight = base
            for older in range(node):
                weight += _covers(positions, caps, node, older)
            total += weight
            if rng.random() * total <= weight:
                for axis in range(axes):
                    winner[axis] = positions[node, axis]
        for axis in range(axes):
            positions[node, axis] = winner[axis]


@inline
def _angle(caps: Caps, share: float, dimension: int) -> float:
    step = share ** (1 / dimension) * (len(caps.angles) - 1)
    below = int(step)
    return caps.angles[below] + (step - below) * (caps.angles[below + 1] - caps.angles[below])


@inline
def _covers(positions: Floats, caps: Caps, node: int, older: int) -> bool:
    axes, chord = positions.shape[1], 0.0
    for axis in range(axes):
        chord += (positions[node, axis] - positions[older, axis]) ** 2
    angle = _angle(caps, caps.sizes[older] * caps.shrink[node], axes - 1)
    return np.sqrt(chord) <= 2 * np.sin(angle / 2)


@jit
def _waits(
    positions: Floats, caps: Caps, base: float, node: int, time: float, rng: np.random.Generator
) -> bool:
    """True with chance e^(−w × time). Each cap rings at rate 1, and those that ring are tested."""
    ringing = rng.standard_exponential() / time - base
    while ringing < node:
        if ringing < 0 or _covers(positions, caps, node, int(ringing)):
            return False
        ringing += rng.standard_exponential() / time
    return True


@jit
def _scatter(
    positions: Floats, caps: Caps, node: int, owner: int, rng: np.random.Generator
) -> None:
    """Put a node uniformly in its owner's cap, or anywhere if the owner is −1."""
    axes, centre = positions.shape[1], max(owner, 0)
    along = square = 0.0
    for axis in range(axes):
        positions[node, axis] = rng.standard_normal()
        along += positions[node, axis] * positions[centre, axis] * (owner >= 0)
    for axis in range(axes):
        positions[node, axis] -= along * positions[centre, axis]
        square += positions[node, axis] ** 2
    angle = np.pi / 2
    if owner >= 0:
        angle = _angle(caps, rng.random() * caps.sizes[owner] * caps.shrink[node], axes - 1)
    across, along, length = np.sin(angle) / np.sqrt(square), np.cos(angle), 0.0
    for axis in range(axes):
        positions[node, axis] = across * positions[node, axis] + along * positions[centre, axis]
        length += positions[node, axis] ** 2
    for axis in range(axes):  # Rounding would otherwise build up along a chain of owners.
        positions[node, axis] /= np.sqrt(length)
