"""The sampler that visits every pair: for tiny graphs, and for kernels with no bound."""

from collections.abc import Sequence
from functools import partial

import attrs
import numpy as np

from hypsim.arrays import Integers
from hypsim.kernels.model import Model
from hypsim.sampling.base import Piece, Sampler, Stratum, draw_pieces

_PAIRS_AT_ONCE = 2**15


@attrs.frozen(eq=False)
class AllPairsSampler(Sampler):
    """Quadratic time, and memory only for the edges."""

    def pieces(
        self, model: Model, boost: float, stride: int = 1, start: int = 0
    ) -> Sequence[Piece]:
        sources = np.arange(start, len(self.kappa), stride)
        step = 1 + _PAIRS_AT_ONCE // len(self.kappa)
        return [
            partial(self._draw, model, boost, sources[first : first + step])
            for first in range(0, len(sources), step)
        ]

    def survey(
        self, model: Model, rng: np.random.Generator, share: float, limit: float
    ) -> list[Stratum]:
        # Skipping rows saves time, but hubs would make it noisy.
        alike = self.kappa.max() <= 4 * self.kappa.mean()
        stride = max(int(0.25 / share), 1) if alike else 1
        pieces = self.pieces(model, share * stride, stride, int(rng.integers(stride)))
        pairs = np.concatenate([np.empty((0, 2), int), *draw_pieces(pieces, rng, limit)])
        return [Stratum(pairs, share * stride, stride)]

    def _draw(
        self, model: Model, boost: float, sources: Integers, seed: np.uint64, limit: float
    ) -> Integers:
        later = slice(sources[0] + 1, None)
        distance = model.space.distance(self.positions[sources, None], self.positions[None, later])
        weights = model.weights(distance, self.kappa[sources, None], self.kappa[later])
        rows, columns = np.nonzero(
            np.random.default_rng(seed).random(weights.shape) < boost * weights
        )
        pairs = np.column_stack([sources[rows], columns + later.start])
        return pairs[pairs[:, 0] < pairs[:, 1]]
