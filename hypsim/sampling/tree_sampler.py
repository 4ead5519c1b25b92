"""The near-linear sampler. docs/algorithms.md describes it."""

from collections.abc import Sequence
from functools import cached_property, partial

import attrs
import numpy as np

from hypsim.arrays import Floats, Integers
from hypsim.compiled.walk import ROW, Bounds, is_deep, propose, settle
from hypsim.kernels.model import Model, Pairs, least_positive
from hypsim.sampling.base import Piece, Sampler, Stratum, TooManyPairs, draw_pieces
from hypsim.sampling.bounds import (
    BoundTables,
    false_bound,
    kappa_scales,
    layer_tables,
    scaled_table,
)
from hypsim.sampling.layers import Layers, build_layers, tree_coordinates

_TABLED_RATIO = 1.6  # A table for each pair of layers is tight only if they are narrow.
_PIECE_NODES = 2**13  # Few enough for a piece's proposals to stay in cache.
_FIRST_ROOM = 2**17


def _scaled_ratio(table: BoundTables, nodes: int, axes: int) -> float:
    """How much κ may vary within a layer. Fewer layers mean fewer walks, but looser boxes."""
    if is_deep(nodes, axes):
        return 2.0
    return 6.0 if axes == 2 and np.isin(table.lower, [0, 1]).all() else 2.8


@attrs.frozen(eq=False)
class TreeSampler(Sampler):
    """Exact for any kernel with a bound, in any space with coordinates."""

    layers: Layers
    longest: float
    """No squared chord is longer."""
    scaled: bool
    """Whether the tree holds the scales that `scaled_table` needs."""
    _tabulated: tuple[Model, BoundTables] | None = None

    @classmethod
    def build(cls, model: Model, positions: Floats, kappa: Floats) -> "TreeSampler | None":
        """A sampler, or None if the space has no coordinates or the kernel no bound."""
        located = tree_coordinates(model.space, positions)
        if located is None or not kappa.any():
            return None
        coordinates, longest = located
        graded = kappa if model.kernel.uses_kappa else np.ones(len(kappa))
        least = least_positive(graded)
        table = scaled_table(model, longest, least, float(graded.max()))
        if table is not None:
            scales = kappa_scales(model, graded, least)
            layers = build_layers(
                coordinates, graded, _scaled_ratio(table, *coordinates.shape), scales
            )
            return cls(positions, kappa, layers, longest, True, (model, table))
        if layer_tables(model, longest, np.full((1, 2, 2), least)) is None:
            return None
        layers = build_layers(coordinates, graded, _TABLED_RATIO, np.ones(len(kappa)))
        return cls(positions, kappa, layers, longest, False)

    @cached_property
    def table_of(self) -> Integers:
        """For each pair of layers, the row of the tables that bounds it."""
        rows = np.zeros((len(self.layers),) * 2, np.int64)
        if not self.scaled:
            both = np.triu_indices(len(rows))
            rows[both] = rows.T[both] = np.arange(len(both[0]))
        return rows

    def pieces(self, model: Model, boost: float) -> Sequence[Piece]:
        sampler, tables = self.serving(model)
        bounds = tables.for_walk(boost)
        return [
            partial(sampler._draw, model, bounds, boost, layer, cell, 1, 0)
            for layer, cell in sampler._blocks(_PIECE_NODES)
        ]

    def survey(
        self, model: Model, rng: np.random.Generator, share: float, limit: float
    ) -> list[Stratum]:
        """Take every so many nodes along each layer's curve, and a share of their pairs."""
        if share > 0.2:
            return super().survey(model, rng, share, limit)
        sampler, tables = self.serving(model)
        tree, greatest = sampler.layers.tree, sampler.layers.kappa_ranges[:, 1]
        sizes = tree.end[: len(greatest)] - tree.start[: len(greatest)]
        # A hub stands for many edges, so more of the hubs are taken, with fewer of their pairs.
        strides = (
            np.clip(greatest[-1] / (greatest * share), 1, 1 + sizes // 64).astype(int).tolist()
        )
        phases = rng.integers(strides).tolist()
        bounds = {stride: tables.for_walk(share * stride) for stride in set(strides)}
        pieces, settings = [], []
        for layer, cell in sampler._blocks(_PIECE_NODES * min(0.25 / share, 16)):
            stride = strides[layer]
            draw = partial(sampler._draw, model, bounds[stride], share * stride)
            pieces.append(partial(draw, layer, cell, stride, phases[layer]))
            settings.append((share * stride, stride))
        drawn = draw_pieces(pieces, rng, limit)
        return [Stratum(pairs, *setting) for pairs, setting in zip(drawn, settings, strict=True)]

    def _blocks(self, nodes: float) -> list[tuple[int, int]]:
        """(layer, cell) for cells with about as many edges as this many average nodes have."""
        heavy = np.maximum(2 * self.layers.kappa_ranges[:, 0] / self.kappa.mean(), 0.5)
        return [
            (layer, cell)
            for layer in range(len(self.layers))
            for cell in self.layers.blocks(layer, int(nodes / heavy[layer])).tolist()
        ]

    def is_scaled(self, model: Model) -> bool:
        return self.serving(model)[0].scaled

    def serving(self, model: Model) -> tuple["TreeSampler", BoundTables]:
        """This model's tables, and a sampler on these nodes that can use them."""
        if self._tabulated and self._tabulated[0] is model:
            return self, self._tabulated[1]
        ranges = self.layers.kappa_ranges
        if self.scaled:
            tables = scaled_table(model, self.longest, ranges.min(), ranges.max())
        else:
            both = ranges[np.column_stack(np.triu_indices(len(ranges)))]
            tables = layer_tables(model, self.longest, both)
        if tables is not None:
            return self, tables
        # The kernel looked like a function of χ only under the μ that this was built with.
        rebuilt = self.build(model, self.positions, self.kappa)
        assert rebuilt is not None
        return rebuilt.serving(model)

    def _draw(
        self,
        model: Model,
        bounds: Bounds,
        boost: float,
        layer: int,
        cell: int,
        stride: int,
        phase: int,
        seed: np.uint64,
        limit: float,
    ) -> Integers:
        tree = self.layers.tree
        targets = np.column_stack([np.arange(len(self.layers)), self.table_of[layer]])[layer:]
        origin = (0,) * (len(tree.points) - 1)
        room, filled = _FIRST_ROOM, -1
        while filled < 0:
            if room > 64 * (limit + _FIRST_ROOM):
                raise TooManyPairs
            rows = np.empty(room, ROW)
            filled, proposed = propose(
                tree, origin, bounds, cell, stride, phase, targets, seed, rows
            )
            room *= 4
        if proposed > 256 * (limit + _FIRST_ROOM):
            raise TooManyPairs
        kept, sure, doubted, tests = settle(tree, origin, bounds, rows[:filled], proposed, seed)
        chance = np.minimum(boost * self.weights(model, doubted), 1.0)
        if (excess := chance > tests[:, 1]).any():
            pairs = Pairs(model, self.distances(model, doubted), *self.kappa[doubted.T])
            raise false_bound(model, pairs.describe(int(excess.argmax())))
        linked = doubted.compress(tests[:, 0] < chance, axis=0)
        kept[sure : sure + len(linked)] = linked
        return kept[: sure + len(linked)]
