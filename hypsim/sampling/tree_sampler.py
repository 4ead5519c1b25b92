"""The near-linear sampler. docs/algorithms.md describes it."""

from collections.abc import Sequence
from functools import partial

import attrs
import numpy as np

from hypsim.arrays import Floats, Integers
from hypsim.compiled.vectors import largest_square
from hypsim.compiled.walk import ROW, Bounds, propose, settle
from hypsim.kernels.model import Model, Pairs, least_positive
from hypsim.sampling.base import Piece, Sampler, Stratum, TooManyPairs, draw_pieces
from hypsim.sampling.bounds import (
    BoundTables,
    false_bound,
    kappa_scales,
    layer_tables,
    scaled_table,
)
from hypsim.sampling.layers import Layers, build_layers

# One tight table makes up for wide layers. A table for each pair of layers needs narrow ones.
_SCALED_RATIO = 2.8
_TABLED_RATIO = 1.6
_PIECE_WORK = 2**15  # The sum of κ that one piece's nodes have, so that it stays in cache.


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
        coordinates = model.space.coordinates(positions)
        if coordinates is None or not kappa.any():
            return None
        coordinates = np.require(coordinates, float, ["C", "W"])
        longest = 4 * largest_square(coordinates) or 1.0
        graded = kappa if model.kernel.uses_kappa else np.ones(len(kappa))
        least = least_positive(graded)
        table = scaled_table(model, longest, least, float(graded.max()))
        if table is not None:
            scales = kappa_scales(model, graded, least)
            layers = build_layers(coordinates, graded, _SCALED_RATIO, scales)
            return cls(positions, kappa, layers, longest, True, (model, table))
        if layer_tables(model, longest, np.full((1, 2, 2), least)) is None:
            return None
        layers = build_layers(coordinates, graded, _TABLED_RATIO, np.ones(len(kappa)))
        return cls(positions, kappa, layers, longest, False)

    def pieces(self, model: Model, boost: float) -> Sequence[Piece]:
        sampler, tables = self._serving(model)
        bounds = tables.for_walk(boost)
        pieces = []
        for layer, (least, _) in enumerate(sampler.layers.kappa_ranges):
            typical = least / sampler.layers.kappa_ranges[-1, 1]
            for cell in sampler.layers.blocks(layer, int(_PIECE_WORK / max(4, 16 * typical))):
                sources = np.array([cell], np.int64)
                pieces.append(partial(sampler._draw, model, bounds, boost, layer, sources))
        return pieces

    def survey(
        self, model: Model, rng: np.random.Generator, share: float, limit: float
    ) -> list[Stratum]:
        """Take every so many nodes along each layer's curve, and a share of their pairs."""
        if share > 0.2:
            return super().survey(model, rng, share, limit)
        sampler, tables = self._serving(model)
        tree, ranges = sampler.layers.tree, sampler.layers.kappa_ranges
        pieces, settings = [], []
        for layer, (_, greatest) in enumerate(ranges):
            size = tree.end[layer] - tree.start[layer]
            stride = int(np.clip(ranges[-1, 1] / (greatest * share), 1, 1 + size // 64))
            bounds = tables.for_walk(share * stride)
            points = np.arange(tree.start[layer] + rng.integers(stride), tree.end[layer], stride)
            for some in np.array_split(~points, 1 + len(points) // 4096):
                pieces.append(partial(sampler._draw, model, bounds, share * stride, layer, some))
                settings.append((share * stride, stride))
        drawn = draw_pieces(pieces, rng, limit)
        return [Stratum(pairs, *setting) for pairs, setting in zip(drawn, settings, strict=True)]

    def is_scaled(self, model: Model) -> bool:
        return self._serving(model)[0].scaled

    def _serving(self, model: Model) -> tuple["TreeSampler", BoundTables]:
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
        return rebuilt._serving(model)

    def _draw(
        self,
        model: Model,
        bounds: Bounds,
        boost: float,
        layer: int,
        sources: Integers,
        seed: np.uint64,
        limit: float,
    ) -> Integers:
        tree, count = self.layers.tree, len(self.layers)
        roots = np.arange(layer, count)
        tables = 0 * roots if self.scaled else roots + layer * (2 * count - layer - 1) // 2
        targets = np.column_stack([roots, tables])
        origin = (0,) * (len(tree.points) - 1)
        room, filled = _PIECE_WORK, -1
        while filled < 0:
            if room > 64 * (limit + _PIECE_WORK):
                raise TooManyPairs
            rows = np.empty(room, ROW)
            filled, proposed = propose(tree, origin, bounds, sources, targets, seed, rows)
            room *= 4
        if proposed > 256 * (limit + _PIECE_WORK):
            raise TooManyPairs
        kept, doubted, tests = settle(tree, origin, bounds, rows, proposed, seed)
        chance = np.minimum(boost * self.weights(model, doubted), 1.0)
        if (excess := chance > tests[:, 1]).any():
            pairs = Pairs(model, self.distances(model, doubted), *self.kappa[doubted.T])
            raise false_bound(model, pairs.describe(int(excess.argmax())))
        return np.concatenate([kept, doubted.compress(tests[:, 0] < chance, axis=0)])
