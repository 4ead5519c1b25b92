import math

import attrs
import numpy as np
import pytest
from scipy.integrate import cumulative_trapezoid, quad

from hypsim import theory
from hypsim.degrees.ball import HyperbolicBall
from hypsim.degrees.distributions import Constant, Exponential, LogNormal, Pareto, Poisson
from hypsim.degrees.sequence import Sequence
from hypsim.errors import InputError
from hypsim.kernels.fermi import Fermi, Hyperbolic
from hypsim.kernels.model import Model
from hypsim.layouts.clusters import Clusters
from hypsim.observables.lengths import EdgeLengths
from hypsim.observables.theory import AngleDensity, EdgeAngleDensity, NearestNeighbours
from hypsim.simulation import Simulation
from hypsim.spaces.sphere import Sphere

DIMENSIONS = [1, 2, 3, 5]
DEGREES = [
    Pareto(mean=10),
    Constant(mean=10),
    Exponential(mean=10),
    LogNormal(mean=10),
    Poisson(mean=2),
    HyperbolicBall(mean=10, alpha=2),
    Sequence(values=[2, 30] * 500),
]


def model_of(dimension, ratio=3.5, nodes=1000):
    space = Sphere(dimension=dimension)
    kernel = Fermi(beta_per_dimension=ratio)
    return Model(space=space, kernel=kernel, radius=space.radius(nodes), mu=0.03)


def integral(density, eta):
    breaks = [point for point in eta * np.geomspace(1e-2, 1e4, 13) if point < math.pi]
    return quad(density, 0, math.pi, points=breaks or None, limit=300, epsabs=0, epsrel=1e-9)[0]


def largest_gap(values, grid, density):
    """The Kolmogorov–Smirnov distance of a sample from a density."""
    cumulative = cumulative_trapezoid(density, grid, initial=0)
    return np.abs(np.searchsorted(np.sort(values), grid) / len(values) - cumulative).max()


@pytest.mark.parametrize("dimension", [*DIMENSIONS, 30])
def test_uniform_angles_follow_eq_11(dimension):
    assert integral(lambda x: theory.angle_density(x, dimension), 1) == pytest.approx(1)
    space = Sphere(dimension=dimension)
    angles = space.distance(*space.sample(40_000, np.random.default_rng(0)).reshape(2, 20_000, -1))
    grid = np.linspace(0, math.pi, 2000)
    assert largest_gap(angles, grid, theory.angle_density(grid, dimension)) < 0.012
    assert largest_gap(angles, grid, theory.angle_density(grid, dimension + 2)) > 0.005


@pytest.mark.parametrize("dimension", DIMENSIONS)
@pytest.mark.parametrize("ratio", [0.5, 1, 3.5, 100, math.inf])
def test_the_integral_of_eq_16_matches_adaptive_quadrature(dimension, ratio):
    beta, etas = ratio * dimension, np.array([1e-6, 0.4, 5.0])
    for eta, chance in zip(etas, theory.pair_probability(etas, beta, dimension), strict=True):

        def linked(x, eta=eta):
            step = (
                x <= eta
                if math.isinf(beta)
                else 1 / (1 + math.exp(min(beta * math.log(x / eta), 700)))
            )
            return math.sin(x) ** (dimension - 1) * step

        total = math.sqrt(math.pi) * math.gamma(dimension / 2) / math.gamma(dimension / 2 + 0.5)
        assert chance == pytest.approx(integral(linked, eta) / total, rel=1e-4, abs=0)


@pytest.mark.parametrize("dimension", DIMENSIONS)
def test_pair_densities_integrate_to_one_and_meet_at_the_threshold(dimension):
    grid = np.linspace(0, math.pi, 20_001)
    densities = theory.pair_angle_density(grid, [[0.1], [1.0]], 3.5 * dimension, dimension)
    assert np.trapezoid(densities, grid) == pytest.approx([1, 1], rel=1e-6)
    assert integral(
        lambda x: theory.threshold_angle_density(x, 0.3, dimension), 0.3
    ) == pytest.approx(1)
    assert theory.threshold_angle_density(grid / 100, 0.01, dimension) == pytest.approx(
        theory.pair_angle_density(grid / 100, 0.01, math.inf, dimension), rel=1e-4
    )


@pytest.mark.parametrize("dimension", DIMENSIONS)
@pytest.mark.parametrize("ratio", [0.5, 1.5, 3.5])
def test_the_mode_is_where_the_density_peaks(dimension, ratio):
    etas, grid = np.array([0.05, 0.5, 3.0]), np.linspace(0, math.pi, 20_001)
    densities = theory.pair_angle_density(grid[:, None], etas, ratio * dimension, dimension)
    modes = theory.pair_angle_mode(etas, ratio * dimension, dimension)
    assert modes == pytest.approx(grid[densities.argmax(axis=0)], abs=grid[1])


@pytest.mark.parametrize("dimension", DIMENSIONS)
@pytest.mark.parametrize("beta", [7, math.inf])
def test_the_approximate_mode_holds_at_small_angles(dimension, beta):
    assert theory.approximate_angle_mode(1e-3, beta, dimension) == pytest.approx(
        theory.pair_angle_mode(1e-3, beta, dimension), rel=1e-5
    )


@pytest.mark.parametrize(("dimension", "ratio"), [(1, 3.5), (3, 3.5), (2, 0.5)])
@pytest.mark.parametrize("exponent", [2.1, 3.5])
def test_eq_47_gives_eq_49_for_pareto_degrees(dimension, ratio, exponent):
    model, degrees = model_of(dimension, ratio), Pareto(mean=10, exponent=exponent)
    least = theory.eta(degrees.minimum, degrees.minimum, model)
    etas = least * np.geomspace(1.1, 30, 50)
    closed = theory.pareto_eta_density(etas, model, degrees)
    assert theory.eta_density(etas, model, degrees) == pytest.approx(closed, rel=1e-3)
    total = quad(lambda x: least * theory.pareto_eta_density(least * x, model, degrees), 1, np.inf)
    assert total[0] == pytest.approx(1)
    assert not theory.pareto_eta_density([0, least / 2], model, degrees).any()


@pytest.mark.parametrize("degrees", DEGREES, ids=lambda degrees: degrees.type_name())
def test_the_density_of_eta_matches_drawn_pairs(degrees):
    model, rng = model_of(2), np.random.default_rng(1)
    etas = theory.eta(*rng.choice(degrees.sample(10**5, rng, model), (2, 10**5)), model)
    grid = np.geomspace(1e-6, 1e3, 100_000)
    below = cumulative_trapezoid(theory.eta_density(grid, model, degrees), grid, initial=0)
    assert below[-1] == pytest.approx(np.mean(etas > 0), abs=1e-4 if etas.all() else 0.005)
    for cut in np.quantile(etas, [0.3, 0.6, 0.9]) * 1.02:
        drawn = np.mean((etas > 0) & (etas < cut))
        assert np.interp(cut, grid, below) == pytest.approx(drawn, abs=0.012)


@pytest.mark.parametrize(
    ("dimension", "ratio", "degrees"),
    [
        *((dimension, 3.5, Constant(mean=10)) for dimension in DIMENSIONS),
        (1, 3.5, Pareto(mean=10)),
        (2, 1.5, Pareto(mean=10)),
        (3, math.inf, LogNormal(mean=10)),
        (2, 0.5, Exponential(mean=10)),
        (5, 3.5, Poisson(mean=3)),
    ],
)
def test_edges_of_sampled_graphs_follow_eqs_24_and_50(dimension, ratio, degrees):
    model = model_of(dimension, ratio, 500)
    kernel, degrees = (
        attrs.evolve(model.kernel, mu=model.mu),
        attrs.evolve(degrees, calibrate="none"),
    )
    simulation = Simulation(nodes=500, space=model.space, degrees=degrees, kernel=kernel)
    networks = [simulation.sample(seed) for seed in range(100)]
    lengths = np.concatenate([model.space.distance(*n.positions[n.edges.T]) for n in networks])
    edges = np.array([len(network.edges) for network in networks])
    predicted = theory.marginal_probability(model, degrees) * 500 * 499 / 2
    assert edges.mean() == pytest.approx(predicted, abs=3.5 * edges.std() / 10)
    grid = np.append(0, np.geomspace(1e-4, math.pi, 1500))
    density = theory.edge_angle_density(grid, model, degrees)
    assert np.trapezoid(density, grid) == pytest.approx(1, abs=1e-3)
    allowed = 0.015 if isinstance(degrees, Pareto) else 0.006
    assert largest_gap(lengths, grid, density) < allowed
    if ratio > 1:
        wrong = theory.edge_angle_density(grid, attrs.evolve(model, mu=1.25 * model.mu), degrees)
        assert largest_gap(lengths, grid, wrong) > allowed


def test_nearest_neighbours_match_their_closed_forms():
    n = np.arange(4, 200)
    assert theory.nearest_neighbours(n, 1) == pytest.approx(2)
    assert theory.nearest_neighbours(n, 2) == pytest.approx(16 / n**2 - 24 / n + 8)
    dimensions = np.arange(1, 6)
    assert (
        pytest.approx(np.tile([0, 1, 2], (5, 1)))
        == theory.nearest_neighbours([[1], [2], [3]], dimensions).T
    )
    assert theory.nearest_neighbours(1e15, dimensions) == pytest.approx(
        theory.nearest_neighbours_limit(dimensions), rel=1e-4
    )
    radius = theory.cap_radius(50, 4)
    assert quad(theory.angle_density, 0, radius, (4,))[0] == pytest.approx(1 / 50)


def test_theory_observables_draw_no_network():
    observables = [AngleDensity(), NearestNeighbours()]
    columns, network = Simulation(space=Sphere(dimension=2), observables=observables).measure(1)
    assert network.nodes == 0
    assert columns["angle_density"].y == pytest.approx(np.sin(columns["angle_density"].x) / 2)
    assert columns["nearest_neighbours"].y[-1] == pytest.approx(8, rel=1e-4)


@pytest.mark.parametrize("beta", [1, 3])
def test_the_predicted_edge_angles_use_the_solved_mu(beta):
    columns, _ = Simulation(
        nodes=3000,
        space=Sphere(dimension=2),
        degrees=Exponential(mean=200),
        kernel=Fermi(beta=beta),
        observables=[EdgeAngleDensity(), EdgeLengths()],
    ).measure(1)
    curve = columns["edge_angle_density"]
    assert np.trapezoid(curve.x * curve.y, curve.x) == pytest.approx(
        columns["edge_lengths.mean"], rel=0.015
    )


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"kernel": Hyperbolic(beta=3)}, "'fermi' on a sphere"),
        ({"layout": Clusters(count=2)}, "uniform"),
    ],
)
def test_theory_is_refused_where_it_does_not_hold(changes, message):
    parts = {"nodes": 100, "space": Sphere(), "degrees": Pareto(mean=4), "kernel": Fermi(beta=3)}
    with pytest.raises(InputError, match=message):
        Simulation(**parts | changes, observables=[EdgeAngleDensity(), EdgeLengths()])
