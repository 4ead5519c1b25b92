"""Exact links for popularity × similarity optimisation."""

import math

import numpy as np

from hypsim.arrays import Floats, Integers
from hypsim.compiled.pso import Race, cell_spans, run_races
from hypsim.machine import thread_map
from hypsim.sampling.bounds import SLACK, BoundTables
from hypsim.sampling.layers import build_layers

_LAYER_RATIO = 16.0
_NODES_AT_ONCE = 2**13
_BITS = 6


def link_nearest(
    positions: Floats,
    radii: Floats,
    fading: float,
    cutoffs: Floats,
    temperature: float,
    targets: Integers,
    rng: np.random.Generator,
) -> None:
    """Fill in the rows of `targets` after the first m + 1, in the order of drawing.

    `radii` and `cutoffs` are each node's r and R at its birth. When t is born, s has drifted to
    `fading` × its own radius plus the rest × that of t.
    """
    nodes = len(positions)
    popularity = 1 / np.arange(1.0, nodes + 1)
    layers = build_layers(
        np.require(positions, float, ["C", "W"]), popularity, _LAYER_RATIO, np.ones(nodes)
    )
    tree = layers.tree
    radii = radii[tree.order]
    ages = np.exp(fading * radii)
    race = Race(
        float(temperature),
        ages,
        cell_spans(tree, ages),
        np.exp(radii),
        np.exp(cutoffs[tree.order]),
        *_rates(temperature or 1.0),
    )
    pieces = [
        (layer, np.arange(start, min(start + _NODES_AT_ONCE, tree.end[layer])))
        for layer in range(len(layers))
        for start in range(tree.start[layer], tree.end[layer], _NODES_AT_ONCE)
    ]
    seeds = rng.integers(2**64, size=len(pieces), dtype=np.uint64)
    list(
        thread_map(
            lambda at: run_races(tree, race, *pieces[at], seeds[at], targets), range(len(pieces))
        )
    )


def _rates(temperature: float) -> tuple[int, int, Floats]:
    """Bins of y in which y^(−1/2T) falls from 2^6, beyond any exponential draw, to 2^−40."""
    shift = 52 - _BITS
    below, above = (math.ceil(octaves * 2 * temperature * 2**_BITS) + 2 for octaves in (6, 40))
    first = (int(np.float64(1.0).view(np.int64)) >> shift) - below
    blank = np.empty((1, below + above))
    starts = BoundTables(shift, first, blank, blank).edges[:-1]
    with np.errstate(divide="ignore", over="ignore"):
        return shift, first, (starts * (1 - SLACK)) ** (-0.5 / temperature)
