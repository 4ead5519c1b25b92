"""Exact sums over every pair, a strip of the matrix at a time."""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import TypeVar

import attrs
import numpy as np

from hypsim.arrays import Floats
from hypsim.calibration.partners import Rows
from hypsim.compiled.partners import EXACT, LONE
from hypsim.kernels.model import Model
from hypsim.machine import thread_map
from hypsim.spaces.base import Space

Result = TypeVar("Result")

_PAIRS_AT_ONCE = 2**14
_STRIPS_AT_ONCE = 64
_REMEMBER_UP_TO = 2000


@attrs.frozen(eq=False)
class AllPairs:
    """Quadratic time. The distances are kept only for a few nodes."""

    space: Space
    positions: Floats
    _known: dict[int, Floats] = attrs.field(init=False, factory=dict)

    def strips(
        self, model: Model, kappa: Floats, use: Callable[[slice, Floats], Result]
    ) -> Iterator[Result]:
        """Apply a function to each strip of the upper triangle, in order.

        It gets the strip's rows, and their probabilities from column `rows.start` on.
        """

        def strip(rows: slice) -> Result:
            weights = model.weights(self._distance(rows), kappa[rows, None], kappa[rows.start :])
            weights[:, : len(weights)] *= ~np.tri(len(weights), dtype=bool)
            return use(rows, weights)

        for first in range(0, len(self._rows), _STRIPS_AT_ONCE):
            yield from thread_map(strip, self._rows[first : first + _STRIPS_AT_ONCE])

    def degrees(self, model: Model, kappa: Floats) -> Floats:
        """Each node's expected degree."""
        degrees = np.zeros(len(kappa))
        for rows, across, down in self.strips(model, kappa, lambda r, p: (r, p.sum(1), p.sum(0))):
            degrees[rows] += across
            degrees[rows.start :] += down
        return degrees

    def thinned(self, model: Model, kappa: Floats, faint: Floats, cover: Floats) -> Iterator[Rows]:
        """Rows like those of `Partners.map`, for a kernel or a space that it cannot serve."""
        rng, everyone = np.random.default_rng(0), np.arange(len(kappa))
        for nodes in np.array_split(everyone, min(len(kappa), 1 + len(kappa) ** 2 // 2**16)):
            distance = self.space.distance(self._by_axis[nodes, None], self._by_axis)
            weights = model.weights(distance, kappa[nodes, None], kappa)
            level = faint[nodes]
            shares = np.minimum(weights / level[:, None] + cover[nodes, None] / len(kappa), 1.0)
            shares[np.arange(len(nodes)), nodes] = 0
            kept = rng.random(shares.shape) < shares
            ends, partners = np.cumsum(kept.sum(axis=1)), np.nonzero(kept)[1].astype(np.int32)
            kinds = np.where(shares[kept] < 1, LONE, EXACT).astype(np.int8)
            yield Rows(nodes, ends, level, partners, 1 / shares[kept], kinds, distance[kept])

    @cached_property
    def _by_axis(self) -> Floats:
        """The positions, stored so that NumPy's inner loops run over nodes and not over axes."""
        return np.asfortranarray(self.positions)

    @cached_property
    def _rows(self) -> list[slice]:
        count, start, rows = len(self.positions), 0, []
        while start < count:
            rows.append(slice(start, start := start + 1 + _PAIRS_AT_ONCE // (count - start)))
        return rows

    def _distance(self, rows: slice) -> Floats:
        if rows.start in self._known:
            return self._known[rows.start]
        distance = self.space.distance(self._by_axis[rows, None], self._by_axis[None, rows.start :])
        if len(self.positions) <= _REMEMBER_UP_TO:
            self._known[rows.start] = distance
        return distance
