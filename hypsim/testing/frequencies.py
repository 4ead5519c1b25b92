"""Comparing how often a sampler draws each pair with the pair's probability."""

import numpy as np
from scipy import stats

from hypsim.arrays import Floats, Integers
from hypsim.kernels.model import Model
from hypsim.sampling.base import Sampler, draw_pieces


def pair_counts(
    sampler: Sampler, model: Model, draws: int, boost: float = 1.0
) -> tuple[Integers, Integers]:
    """How often each pair i < j is drawn, and each draw's size. The draws are seeded."""
    count, rng = len(sampler.kappa), np.random.default_rng(1)
    pieces = sampler.pieces(model, boost)
    counts, sizes = np.zeros(count * count, int), []
    for _ in range(draws):
        pairs = np.sort(np.concatenate(list(draw_pieces(pieces, rng, np.inf))), axis=1)
        codes = pairs[:, 0].astype(int) * count + pairs[:, 1]
        assert (pairs[:, 0] < pairs[:, 1]).all(), "a node was linked to itself"
        assert len(np.unique(codes)) == len(codes), "a pair was drawn twice"
        counts[codes] += 1
        sizes.append(len(codes))
    return counts.reshape(count, count)[np.triu_indices(count, 1)], np.array(sizes)


def fits(counts: Integers, draws: int, matrix: Floats) -> bool:
    """Whether counts are binomial with these probabilities: pair by pair, and pooled by size."""
    chances = matrix[np.triu_indices(len(matrix), 1)]
    mean, variance = draws * chances, draws * chances * (1 - chances)
    odd = np.abs(counts - mean) > 3 * np.sqrt(variance)
    tails = np.minimum(
        stats.binom.cdf(counts[odd], draws, chances[odd]),
        stats.binom.sf(counts[odd] - 1, draws, chances[odd]),
    )
    decade = np.floor(2 * np.log10(np.maximum(chances, 1e-8))).astype(int) + 16
    pooled = np.bincount(decade, counts - mean) / np.sqrt(np.bincount(decade, variance) + 1)
    return bool(tails.min(initial=1) > 1e-9 and np.abs(pooled).max() < 4.5)
