"""Nodes grouped into layers by latent degree, with a tree on each layer."""

import math

import attrs
import numpy as np

from hypsim.arrays import Floats, Integers
from hypsim.compiled.tree import Tree, build_tree
from hypsim.compiled.vectors import largest_square
from hypsim.spaces.base import Space

_MOST_LAYERS = 30


@attrs.frozen(eq=False)
class Layers:
    """Layer k is the tree's cell k. Hubs come first, and nodes with κ = 0 are in no layer."""

    tree: Tree
    kappa_ranges: Floats
    """Each layer's least and greatest κ."""

    def __len__(self) -> int:
        return len(self.kappa_ranges)

    def blocks(self, layer: int, size: int) -> Integers:
        """Cells of at most `size` points, or leaves, that together make up a layer."""
        tree = self.tree
        cells, done = np.array([layer]), []
        while len(cells):
            small = (tree.end[cells] - tree.start[cells] <= size) | (tree.child[cells] == 0)
            done.append(cells[small])
            cells = (tree.child[cells[~small], None] + np.arange(2)).ravel()
        cells = np.concatenate(done)
        return cells[np.argsort(tree.start[cells])]


def tree_coordinates(space: Space, positions: Floats) -> tuple[Floats, float] | None:
    """The space's coordinates, if it has any, and a squared chord that none exceeds."""
    coordinates = space.coordinates(positions)
    if coordinates is None:
        return None
    coordinates = np.require(coordinates, float, ["C", "W"])
    return coordinates, 4 * largest_square(coordinates) or 1.0


def build_layers(coordinates: Floats, kappa: Floats, ratio: float, scales: Floats) -> Layers:
    """Group nodes so that κ varies by `ratio` within a layer. Some κ must be positive."""
    active = kappa if kappa.min() > 0 else kappa[kappa > 0]
    least, greatest = float(active.min()), float(active.max())
    # The few nodes far below the bulk would each cost a layer, and so share the lowest one.
    floor = max(least, float(np.median(active[:: 1 + len(active) // 512])) / ratio)
    span = math.log(greatest / floor)
    step = max(math.log(ratio), span / _MOST_LAYERS)
    top = int(span / step)
    cuts = np.concatenate([[least], floor * np.exp(step * np.arange(1, top + 1)), [greatest]])
    layer_of = np.zeros(len(kappa), np.uint8)
    for cut in cuts[: top + 1]:
        layer_of += kappa < cut
    tree = build_tree(coordinates, layer_of, scales)
    roots = np.arange(np.argmax(tree.end == len(kappa)) + 1)
    present = top - layer_of[tree.order[tree.start[roots]]].astype(int)
    present = present[present >= 0]
    return Layers(tree, np.column_stack([cuts[present], np.minimum(cuts[present + 1], greatest)]))
