"""What the exact samplers share."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import attrs
import numpy as np

from hypsim.arrays import Floats, Integers
from hypsim.errors import InputError
from hypsim.kernels.model import Model
from hypsim.machine import memory, thread_map

Piece = Callable[[np.uint64, float], Integers]
"""A fixed share of the pairs. From a seed and a limit on their number, it draws its own."""


class TooManyPairs(Exception):
    """A draw passed its limit."""


class Stratum(NamedTuple):
    """Pairs that were drawn with probability min(1, boost × p), from one in `stride` of the nodes.

    So each stands for stride / min(1, boost × p) pairs. The first column is the sampled node.
    """

    pairs: Integers
    boost: float
    stride: int


@attrs.frozen(eq=False)
class Sampler(ABC):
    """Draws each pair of fixed nodes independently, under any μ. Threads change no result."""

    positions: Floats
    kappa: Floats

    @abstractmethod
    def pieces(self, model: Model, boost: float) -> Sequence[Piece]:
        """Cover every pair once, to be drawn with probability min(1, boost × p)."""

    def survey(
        self, model: Model, rng: np.random.Generator, share: float, limit: float
    ) -> list[Stratum]:
        """A weighted sample with about `share` times as many pairs as a graph has edges."""
        return [Stratum(self.pairs(model, rng, share, limit), share, 1)]

    def is_scaled(self, model: Model) -> bool:
        """Whether the kernel is known to depend on these nodes through χ alone."""
        return False

    def distances(self, model: Model, pairs: Integers) -> Floats:
        """The distance of each pair of nodes."""
        ends = (self.positions.take(pairs[:, side], axis=0) for side in range(2))
        return model.space.distance(*ends)

    def weights(self, model: Model, pairs: Integers) -> Floats:
        """The probability of each pair of nodes."""
        return model.weights(self.distances(model, pairs), *self.kappa.take(pairs.T))

    def pairs(
        self, model: Model, rng: np.random.Generator, boost: float = 1.0, limit: float = np.inf
    ) -> Integers:
        """Draw each pair with probability min(1, boost × p), or raise TooManyPairs."""
        # Room that stays unused costs no memory. Keeping the pieces to join them would.
        likely = min(0.6 * min(boost, 4) * self.kappa.sum(), len(self.kappa) ** 2 / 2, limit, 2**28)
        pairs, filled = np.empty((int(likely), 2), np.int64), 0
        for piece in draw_pieces(self.pieces(model, boost), rng, limit):
            if filled + len(piece) > len(pairs):
                pairs, full = np.empty((2 * filled + len(piece), 2), np.int64), pairs
                pairs[:filled] = full[:filled]
                del full
            pairs[filled : filled + len(piece)] = piece
            filled += len(piece)
        pairs.resize((filled, 2), refcheck=False)
        return pairs

    def edges(self, model: Model, rng: np.random.Generator) -> Integers:
        """Draw a graph."""
        limit = memory() / 48
        try:
            return self.pairs(model, rng, limit=limit)
        except TooManyPairs:
            raise InputError(
                f"the graph has over {limit:,.0f} edges, which will not fit in memory. Lower "
                'kernel.mu or nodes, or set degrees.calibrate = "mean".'
            ) from None


def draw_pieces(
    pieces: Sequence[Piece], rng: np.random.Generator, limit: float
) -> Iterator[Integers]:
    """Draw the pieces in order, each from its own seed."""
    seeds = rng.integers(2**64, size=len(pieces), dtype=np.uint64)
    total = 0
    for pairs in thread_map(lambda index: pieces[index](seeds[index], limit), range(len(pieces))):
        total += len(pairs)
        if total > limit:
            raise TooManyPairs
        yield pairs
