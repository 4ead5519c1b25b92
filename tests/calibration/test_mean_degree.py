import math

import attrs
import numpy as np
import pytest

from hypsim import Constant, Fermi, Given, Hyperbolic, InputError, Pareto, Simulation, Sphere
from hypsim.calibration.surveys import uniform_integral
from tests.sampling.cases import Additive, Gaussian, Opposite, network_of, positions

KERNELS = [
    Fermi(beta=math.inf),
    Fermi(beta_per_dimension=1.5),
    Fermi(beta=0.5),
    Hyperbolic(beta_per_dimension=3),
    Gaussian(),
    Additive(),
    Opposite(),
]


def expected_mean_degree(network):
    return network.probabilities().sum() / network.nodes


@pytest.mark.parametrize("kernel", KERNELS, ids=repr)
@pytest.mark.parametrize("arrangement", ["uniform", "clustered"])
@pytest.mark.parametrize(("count", "mean", "dimension"), [(60, 5, 1), (900, 8, 2), (900, 250, 3)])
def test_the_expected_mean_degree_is_within_one_percent(
    kernel, arrangement, count, mean, dimension
):
    network = network_of(kernel, dimension, arrangement, count, mean)
    assert expected_mean_degree(network) == pytest.approx(mean, rel=0.01)


@pytest.mark.parametrize("arrangement", ["uniform", "clustered", "one crowd"])
@pytest.mark.parametrize("dimension", [1, 2])
def test_large_graphs_are_within_one_percent(arrangement, dimension):
    """At a hard threshold the edges drawn are the edges expected."""
    count, rng = 100_000, np.random.default_rng(3)
    points = positions(arrangement.replace("one crowd", "uniform"), count, dimension, rng)
    if arrangement == "one crowd":
        points[:1200] = points[0]
    network = Simulation(
        nodes=count,
        space=Sphere(dimension=dimension),
        layout=None if arrangement == "uniform" else Given(positions=points),
        degrees=Pareto(mean=40, exponent=2.2),
        kernel=Fermi(beta=math.inf),
    ).sample(seed=1)
    assert 2 * len(network.edges) / count == pytest.approx(40, rel=0.01)


@pytest.mark.parametrize("beta_per_dimension", [0.4, 1.0, 2.0, math.inf])
@pytest.mark.parametrize("dimension", [1, 2, 5])
def test_the_uniform_integral_matches_the_sum_over_pairs(beta_per_dimension, dimension):
    network = network_of(
        Fermi(beta_per_dimension=beta_per_dimension), dimension, "uniform", 1200, 300
    )
    integral = uniform_integral(network.model, network.latent_degrees)
    edges = network.probabilities().sum() / 2
    assert integral.terms(network.model).sum() == pytest.approx(edges, rel=0.006)
    wrong = attrs.evolve(network.model, mu=1.05 * network.model.mu)
    assert integral.terms(wrong).sum() != pytest.approx(edges, rel=0.006)


def on_circle(angles, mean):
    return Simulation(
        nodes=len(angles),
        space=Sphere(),
        layout=Given(positions=angles),
        degrees=Constant(mean=mean),
        kernel=Fermi(beta=math.inf),
    )


def test_a_tiny_hard_threshold_graph_takes_the_nearest_value_and_says_so():
    network = on_circle([0, 0.1, 0.3, 0.7, 1.5], mean=1.3).sample(seed=1)
    assert len(network.edges) == 3
    assert "nearest attainable value, 1.2," in network.notes[0]


def test_a_lattice_takes_the_nearest_value_and_says_so():
    network = on_circle(np.arange(3000) * 2 * math.pi / 3000, mean=4.8).sample(seed=1)
    assert (network.degrees == 4).all()
    assert "nearest attainable value, 4," in network.notes[0]


@pytest.mark.parametrize("count", [50, 3000])
def test_coincident_nodes_are_refused_with_the_cause(count):
    with pytest.raises(InputError, match=r"degrees\.mean.*coincide"):
        on_circle(np.ones(count), mean=5).sample(seed=1)


def test_a_mean_that_the_kernel_cannot_reach_is_refused():
    with pytest.raises(InputError, match="as high as 280"):
        network_of(Additive(), 1, mean_degree=280)
