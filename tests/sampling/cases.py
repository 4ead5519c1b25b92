"""Nodes, kernels and the dense twin that the sampler's tests share."""

import attrs
import numpy as np
from scipy import stats

from hypsim import ConnectionKernel, Model, Network, Sphere
from hypsim.calibration.mean_degree import solve_mu
from hypsim.sampling.sampler import sampler_for


@attrs.frozen(kw_only=True)
class Gaussian(ConnectionKernel):
    """A function of χ, written longhand."""

    monotone = True

    def weight(self, pairs):
        reach = (pairs.mu * pairs.kappa1 * pairs.kappa2) ** (1 / pairs.dimension)
        return np.exp(-((pairs.radius * pairs.distance / reach) ** 2))


@attrs.frozen(kw_only=True)
class Additive(ConnectionKernel):
    """Monotone, but no function of χ."""

    monotone = True

    def weight(self, pairs):
        reach = (pairs.mu * (pairs.kappa1 + pairs.kappa2)) ** (1 / pairs.dimension)
        return 0.8 / (1 + (pairs.radius * pairs.distance / reach) ** (2 * pairs.dimension))


@attrs.frozen(kw_only=True)
class Opposite(ConnectionKernel):
    """Rises with distance, and has no bound."""

    def weight(self, pairs):
        return -np.expm1(-pairs.mu * pairs.kappa1 * pairs.kappa2 * pairs.distance / 1000)


def positions(arrangement, count, dimension, rng):
    sphere = Sphere(dimension=dimension)
    if arrangement == "uniform":
        return sphere.sample(count, rng)
    if arrangement == "clustered":
        spread = np.array([1e-9, 1e-4, 0.05])[np.arange(count) % 3, None]
        centres = sphere.sample(3, rng)[np.arange(count) % 3]
        return sphere.as_positions(centres + spread * rng.normal(size=centres.shape))
    points = sphere.sample(count, rng)
    points[:40] = points[0]
    points[40:50] = -points[0]
    return points


def network_of(kernel, dimension, arrangement="uniform", count=300, mean_degree=12, seed=0):
    """Nodes with a model whose μ is solved for, and no edges."""
    rng = np.random.default_rng(seed)
    space = Sphere(dimension=dimension)
    points = positions(arrangement, count, dimension, rng)
    kappa = 3 * (1 + rng.pareto(1.4, count))
    model = Model(space=space, kernel=kernel, radius=space.radius(count), mu=0.03, kappa_min=3)
    if mean_degree:
        model, _ = solve_mu(sampler_for(model, points, kappa), model, mean_degree, rng)
    return Network(nodes=count, positions=points, latent_degrees=kappa, model=model)


def pair_counts(sampler, model, draws, boost=1.0):
    """How often each pair i < j is drawn, and each draw's size."""
    count = len(sampler.kappa)
    rng = np.random.default_rng(1)
    pieces = sampler.pieces(model, boost)
    counts, sizes = np.zeros(count * count), []
    for seeds in rng.integers(2**64, size=(draws, len(pieces)), dtype=np.uint64):
        drawn = [piece(seed, np.inf) for piece, seed in zip(pieces, seeds, strict=True)]
        pairs = np.sort(np.concatenate(drawn), axis=1)
        codes = pairs[:, 0] * count + pairs[:, 1]
        assert (pairs[:, 0] < pairs[:, 1]).all()
        assert len(np.unique(codes)) == len(codes)
        counts[codes] += 1
        sizes.append(len(codes))
    return counts.reshape(count, count)[np.triu_indices(count, 1)], np.array(sizes)


def fits(counts, draws, matrix):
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
    return tails.min(initial=1) > 1e-9 and np.abs(pooled).max() < 4.5
