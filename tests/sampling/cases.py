"""The nodes and kernels that the sampler's tests share."""

import attrs
import numpy as np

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
